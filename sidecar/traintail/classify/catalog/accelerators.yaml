rules:
  - id: accelerator_runtime_error
    title: Runtime error on TPU, Neuron, NPU, HPU, XPU or MPS
    category: cuda
    severity: error
    blame: unknown
    priority: -1
    patterns:
      - 'command buffer exited with error status'
      - 'failed assertion `(?:\[MPS|-\[(?:_?MTL|IOGPU|AGX)|Error: MLIR pass manager)'
      - 'due to out-of-bound access\.'
    exception_patterns:
      - '(?i)(?:Core|Program|Accelerator device) halted (?:unexpectedly|prematurely)|Program or fatal error occurred; computation may be invalid'
      - 'ACL stream synchronize failed|NPU (?:function )?error|call aclnn\w+ failed|aicore (?:error|exception)|Native API failed|UR_RESULT_ERROR_\w+|synStatus[= ]\d|\[METAL\] Command buffer execution failed'
      - 'Nrt::\w+ failed|Failure: NRT_[A-Z_]+ in nrt_|\bnrt_(?:load|execute)\w* status=\d|Inference completed with err|(?:inference|execution) timeout \(\d+ ms\) on|Failed to execute (?:the )?model .{0,200}status'
      - 'The Inner error is reported as above|OPS function error|CANN Inner Error|\bE[EZ]9999: |ERR\d{5} (?:PTA|OPS) call acl api failed|(?:aicore|aicpu|vector core) execution (?:is abnormal|times out)'
      - 'FATAL ERROR :: MODULE:PT_[A-Z]+|\bZE_RESULT_ERROR_\w+|program continuator has halted|kIOGPUCommandBufferCallbackError[A-Z]'
    unless:
      - 'working operator name is Hccl|function error: Hccl|NRT_EXEC_HW_ERR_COLLECTIVES'
      - 'NON-FATAL, Ignoring'
    advice: >-
      Read the runtime's first error above this one, since operations run asynchronously and the traceback may point past the
      fault. Run the same step on the CPU to rule out a bad index, or with ASCEND_LAUNCH_BLOCKING=1 on Ascend. If the program
      works on another device, have this one checked.
    examples:
      - 'Error: command buffer exited with error status.'
      - 'jaxlib.xla_extension.XlaRuntimeError: INTERNAL: Core halted unexpectedly: No error message available'
      - 'RuntimeError: ACL stream synchronize failed, error code:507015'
      - 'MPSNDArray.mm:782: failed assertion `[MPSNDArray, initWithBuffer:descriptor:] Error: buffer is not large enough. Must be 4096 bytes'
      - '2025-Mar-04 10:00:00.120001  4100:4100  ERROR  TDRV:exec_process_custom_notification  nd0:nc0: failed to run scatter/gather (indirect memory copy), due to out-of-bound access.'
      - 'RuntimeError: INTERNAL: Nrt::Execute failed on NeuronCores 0-0(2): nrt_execute status=1'
      - 'RuntimeError: The Inner error is reported as above. The process exits for this inner error, and the current working operator name is aclnnMatmul.'
      - 'RuntimeError: [Rank:2] FATAL ERROR :: MODULE:PT_BRIDGE Exception in Launch thread...'
      - 'jax.errors.JaxRuntimeError: FAILED_PRECONDITION: The program continuator has halted unexpectedly.'

  - id: neuron_compile_failed
    title: Neuron compiler (neuronx-cc) failed
    category: cuda
    severity: error
    blame: unknown
    retry: stop
    patterns:
      - 'An Internal Compiler Error has occurred'
      - '\[[A-Z]{3}\d{3}\] +Unhandled exception with message'
      - 'neuronx-cc terminated abnormally'
    exception_patterns:
      - '\[NCC_[EI][A-Z]{3}\d{3}\]|neuronx?-cc failed with|RunNeuronCCImpl: error condition|Failed compilation with \[.neuronx-cc|Got a cached failed neff'
    unless:
      - '\[Errno \d+\]'
    advice: >-
      Look up the code in brackets in the Neuron compiler's error codes, and read log-neuron-cc.txt for the operator. For an
      internal error, try another Neuron SDK release. Failures are cached, so add --retry_failed_compilation to NEURON_CC_FLAGS
      before you rerun.
    examples:
      - '2025-03-04T10:00:00Z ERROR 4100 [neuronxcc.driver.CommandDriver]:  An Internal Compiler Error has occurred'
      - '[NLA001]  Unhandled exception with message: === BIR error ==='
      - '[F134] neuronx-cc terminated abnormally'
      - 'RuntimeError: [NCC_EVRF001] Operator triangular-solve is not supported.'
      - 'RuntimeError: neuronx-cc failed with 70'
      - 'RuntimeError: Bad StatusOr access: INTERNAL: RunNeuronCCImpl: error condition error != 0: <class ''subprocess.CalledProcessError''>'
      - 'RuntimeError: Failed compilation with [''neuronx-cc'', ''compile'', ''--target=trn1'']'

  - id: neuron_compiler_killed
    title: Neuron compiler ran out of host memory
    category: host_memory
    severity: error
    blame: code
    priority: 1
    patterns:
      - 'neuronx-cc was forcibly killed'
    advice: >-
      Compile on a host with more RAM, add swap, or run fewer compilations at once. A smaller batch or sequence length also
      shrinks the graph. It is the host that ran short, not the accelerator.
    examples:
      - '[F137] neuronx-cc was forcibly killed - This most commonly occurs due to insufficient system memory.'

  - id: accelerator_hardware_error
    title: Neuron or Ascend hardware error
    category: hardware
    severity: error
    blame: infrastructure
    priority: 1
    patterns:
      - 'NEURON_HW_ERR=[A-Z]'
    exception_patterns:
      - 'NRT_EXEC_HW_ERR_(?:HBM_UE|NC_UE|REPAIRABLE_HBM_UE|DMA_ABORT)'
      - '\bUCE ERROR|HCCS LINK ERROR|execute failed, reason=\[?(?:(?:suspect )?device mem|(?:device network )?link) error'
    unless:
      - 'NEURON_HW_ERR=\w*COLLECTIVES'
    advice: >-
      Take the node out of service and resume from the last checkpoint elsewhere, since the device reported a fault of its memory,
      engines or links. Do what the action field says on Neuron, and check `npu-smi info -t health` on Ascend.
    examples:
      - '2025-Mar-04 10:00:00.120001  4100:4100  ERROR  TDRV:exec_request_process_errors  NEURON_HW_ERR=SRAM_UNCORRECTABLE_ERROR hostname=trn7 nd-id=0 nc-id=0 action=TERMINATE_INSTANCE'
      - '2025-Mar-04 10:00:00.120001  4100:4100  ERROR  NRT:nrt_infodump  Failure: NRT_EXEC_HW_ERR_HBM_UE in nrt_execute()'
      - 'RuntimeError: NPU function error: UCE ERROR, error code is 507053'
      - 'RuntimeError: rtStreamSynchronize execute failed, reason=[device mem error]'

  - id: accelerator_collective_failed
    title: HCCL, oneCCL or Neuron collective failed
    category: distributed
    severity: error
    blame: unknown
    retry: retry
    priority: -1
    patterns:
      - '\|CCL_ERROR\| .{0,120}(?:comm_create error|KVS get error)'
    exception_patterns:
      - 'oneCCL: \S+ .{0,60}EXCEPTION'
      - 'Failed to initialize the HCCP process|Transport init error\. Reason|Communication_Error_[A-Z]\w+|working operator name is Hccl|\bhccl[A-Z]\w+ (?:call )?returned (?:with an )?error'
      - 'failed neuron\w+ request to NCCL|NRT_EXEC_HW_ERR_COLLECTIVES|missing collectives status on model'
    unless:
      - 'function error: Hccl|HCCL error'
    advice: >-
      Look for an earlier error on another rank, since one failed rank breaks the collective for all. If it fails at start, end
      what an earlier run left on the devices, and check that the hosts reach each other on the library's interface
      (HCCL_SOCKET_IFNAME, FI_PROVIDER, NEURON_RT_ROOT_COMM_ID).
    examples:
      - '2025:03:04-10:00:00:(4100) |CCL_ERROR| atl_mpi_comm.cpp:94 init_transport: comm_create error'
      - 'RuntimeError: oneCCL: comm_selector.cpp:57 create_comm_impl: EXCEPTION: ze_data was not initialized'
      - 'RuntimeError: EJ0001: [PID: 4100] Failed to initialize the HCCP process.'
      - 'RuntimeError: hcclGroupEnd call returned error'
      - 'RuntimeError: The Inner error is reported as above. The process exits for this inner error, and the current working operator name is HcclAllreduce.'
      - '2025-Mar-04 10:00:00.120001  4100:4100  ERROR  ENC:ncclInitGlobalComm  failed neuronInitGlobalComm request to NCCL'
      - '2025-Mar-04 10:00:00.120001  4100:4100  ERROR  NRT:nrt_infodump  Failure: NRT_EXEC_HW_ERR_COLLECTIVES in nrt_execute()'
    counterexamples:
      - '2025:03:04-10:00:00:(4100) |CCL_ERROR| internal_kvs_server.cpp:70 put: read/write error: Bad file descriptor'
      - 'RuntimeError: The current working operator name is HcclAllreduce. EI0006: Getting socket times out.'

  - id: tpu_launch_mismatch
    title: TPU hosts launched different programs
    category: distributed
    severity: error
    blame: code
    priority: 1
    patterns:
      - 'unexpected peer shows up in the launch group'
    advice: >-
      Make every host run the same jitted programs in the same order: look for a branch on jax.process_index(), uneven numbers of
      batches, or JAX calls from a second thread. To compare what the hosts compiled, set XLA_FLAGS=--xla_dump_to=DIR on each.
    examples:
      - 'jax.errors.JaxRuntimeError: INTERNAL: Core halted unexpectedly: scheckne: An unexpected peer shows up in the launch group with a different launch id than the current group leader.'

  - id: miopen_cache_failed
    title: MIOpen cannot open or lock its cache database
    category: cuda
    severity: error
    blame: environment
    retry: once
    priority: 1
    patterns:
      - 'MIOpen Error: .{0,160}(?:while accessing SQLite database|open database file|Db lock has failed|Database is locked)'
    advice: >-
      Point MIOPEN_USER_DB_PATH and MIOPEN_CUSTOM_CACHE_DIR at a writable folder on a local disk, one for each job. By default
      MIOpen keeps its databases in the home folder, where locks fail on a network file system.
    examples:
      - 'MIOpen Error: /src/MIOpen/src/sqlite_db.cpp:209: Internal error while accessing SQLite database: locking protocol'
