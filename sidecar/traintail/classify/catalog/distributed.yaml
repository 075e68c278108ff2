rules:
  - id: collective_timeout
    title: Collective operation timed out
    category: distributed
    severity: error
    blame: unknown
    role: symptom
    traits: [peer_timeout]
    patterns:
      - '[Cc]aught collective operation timeout'
      - 'Timed out waiting \d+ms for (?:recv|send) operation'
      - 'watchdog got stuck for \d+ seconds'
      - 'Heartbeat monitor timed out!'
      - 'Termination timeout for .* of \d+ seconds exceeded'
      - 'BaseCollectiveExecutor::StartAbort (?:DEADLINE_EXCEEDED|Deadline exceeded)'
      - '(?:The wait execution of the Notify register|Getting socket) times out'
    exception_patterns:
      - 'failed to pass monitoredBarrier|Timed out waiting for barrier|Barrier timed out|Application timeout caused pair closure'
      - 'WorkNCCL\(.*(?:timed out in blocking wait|before timing out)|NCCL (?:timeout|operation timed out)|(?i:collective (?:op(?:eration)? )?(?:has )?time(?:d )?out)'
      - 'stalled for longer than \d+ seconds|DeepEP.{0,20} timeout|RPC call to \w+ timed out|RPC ran for more than set timeout'
      - 'timed out in monitoredBarrier after|successfully reached monitoredBarrier, but received errors|Timed out waiting on barrier on rank'
      - 'Shutdown barrier (?:in coordination service )?has failed|\bNCCLHangError\b|\bRayChannelTimeoutError\b'
    advice: >-
      Find the rank that logged no timeout, and read its log or run `py-spy dump --pid PID` on it. This rank only waited for
      a peer that died, is stuck or took another branch. Raise the timeout only if one rank does long work alone.
    examples:
      - '[Rank 2] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=900, OpType=ALLREDUCE, NumelIn=1, NumelOut=1, Timeout(ms)=600000) ran for 600012 milliseconds before timing out.'
      - 'RuntimeError: [../third_party/gloo/gloo/transport/tcp/unbound_buffer.cc:81] Timed out waiting 1800000ms for recv operation to complete'
      - "[PG ID 0 PG GUID 0(default_pg) Rank 1] ProcessGroupNCCL's watchdog got stuck for 480 seconds without making progress in monitoring enqueued collectives."
      - '[Rank 1] Heartbeat monitor timed out! Process will be terminated after dumping debug info.'
      - 'Termination timeout for `all reduce` of 40 seconds exceeded. Exiting to ensure a consistent program state.'
      - 'jaxlib.xla_extension.XlaRuntimeError: DEADLINE_EXCEEDED: Barrier timed out. Barrier_id: sync0'
      - 'RuntimeError: [Rank 1] Work WorkNCCL(SeqNum=4, OpType=BROADCAST) timed out in blocking wait.'
      - 'TimeoutError: RPC call to execute_model timed out.'
      - 'BaseCollectiveExecutor::StartAbort DEADLINE_EXCEEDED: Deadline Exceeded'
      - 'EI0006: Getting socket times out. Reason: Remote Rank did not send the data in time.'
      - 'RuntimeError: [Rank 0]: Rank 0 timed out in monitoredBarrier after 30000 ms.'
      - 'jax.errors.JaxRuntimeError: INTERNAL: Shutdown barrier has failed.'
      - 'ray.exceptions.RayChannelTimeoutError: System error: Timed out waiting for object available to read.'

  - id: peer_connection_lost
    title: Connection to a peer rank lost
    category: distributed
    severity: error
    blame: unknown
    role: symptom
    traits: [peer_lost]
    patterns:
      - 'Connection closed by peer \['
      - 'remote process exited or there was a network error'
      - 'Terminating process because the (?:JAX distributed|coordinator|coordination)'
      - 'Horovod has been shut down\. This (?:was|has been) ca'
    exception_patterns:
      - 'gloo/transport/\S+ .*(?:Connection reset by peer|Connection closed|Broken pipe|Read error|Socket (?:unexpectedly )?closed|Read timeout)'
      - 'ncclRemoteError|Connection closed by remote peer|Socket recv failed while polling|socketProgress\w*: .*Connection reset by peer'
      - 'HorovodInternalError: Connection (?:closed|reset)|heartbeat timeout\. This indicates|tasks are unhealthy \(stopped sending heartbeats\)|Failed to send RPC to coordination service'
      - 'Collective ops is aborted by|\bUnavailable(?:Error)?: .*(?:Socket closed|Connection reset by peer)|EOF: end of file \(this error originated at tensorpipe'
      - '(?:Unavailable|DeadlineExceeded|Aborted)Error.*GRPC error information from remote target /job:|cluster check (?:alive|health) failed|Task /job:\S+ is unhealthy|TPU worker .{0,30}(?:restarted|is not reachable)'
      - '[sS]ocketProgress\w*: Call to .{0,100}(?:Connection reset by peer|Broken pipe)'
      - 'Polled an error from coordination service|unexpectedly tried to connect with a different incarnation'
    advice: >-
      Find the first error in the other ranks' logs, since this rank only saw a peer go away. If there is none, look for an
      OOM kill, an eviction or a lost node at that time.
    examples:
      - 'RuntimeError: [../third_party/gloo/gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.8]:40112'
      - 'torch.distributed.DistBackendError: NCCL error: remote process exited or there was a network error, NCCL version 2.21.5'
      - 'Terminating process because the JAX distributed service detected fatal errors. This most likely indicates that another task died'
      - 'RuntimeError: [../third_party/gloo/gloo/transport/tcp/pair.cc:525] Read error [10.0.0.8]:40112: Connection reset by peer'
      - 'RuntimeError: ncclRemoteError: A call failed possibly due to a network error or a remote process exiting prematurely.'
      - 'horovod.common.exceptions.HorovodInternalError: Horovod has been shut down. This was caused by an exception on one of the ranks'
      - 'tensorflow.python.framework.errors_impl.UnavailableError: Socket closed'
      - 'AbortedError (see above for traceback): Horovod has been shut down. This was caused by an exception on one of the ranks'
      - 'jaxlib.xla_extension.XlaRuntimeError: UNAVAILABLE: Failed to send RPC to coordination service.'
      - 'tensorflow.python.framework.errors_impl.UnavailableError: cluster check alive failed, /job:worker/replica:0/task:1 is down'
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN ncclOsSocketProgressOpt: Call to recv from 10.0.0.8<40112> failed : Connection reset by peer'
      - 'jax.errors.JaxRuntimeError: ABORTED: /job:jax_worker/replica:0/task:3 unexpectedly tried to connect with a different incarnation. It has likely restarted.'

  - id: communicator_aborted
    title: Process group aborted after an earlier failure
    category: distributed
    severity: error
    blame: unknown
    role: symptom
    priority: -2
    patterns:
      - 'NCCL communicator was aborted on rank'
      - '(?:Received|Observed) (?:a |flight recorder )?(?:global )?dump signal (?:due to|from)'
    exception_patterns:
      - '(?:NCCL|Process group) watchdog thread terminated with exception|DeadLock detected from rank'
    advice: >-
      Look for the first error or timeout before this message, in every rank's log. The process group was torn down because
      an operation had already failed here or on another rank.
    examples:
      - 'RuntimeError: NCCL communicator was aborted on rank 3.'
      - '[PG ID 0 PG GUID 0(default_pg) Rank 3] Received a dump signal due to a collective timeout from rank 5 and we will try our best to dump the debug info.'
      - 'pytorch_lightning.utilities.exceptions.DeadlockDetectedException: DeadLock detected from rank: 1'

  - id: collective_counts
    title: NCCL watchdog's last enqueued and completed work
    category: distributed
    severity: error
    blame: unknown
    role: symptom
    priority: -2
    patterns:
      - ', last enqueued NCCL work: -?\d+, last completed'
      - 'PG status: last enqueued work: '
    advice: >-
      Compare the last enqueued work of all ranks in the process group. A rank that has enqueued less than the others never
      reached the collective, so read its log first.
    examples:
      - '[PG 1 Rank 3] Exception (either an error or timeout) detected by watchdog at work: 90, last enqueued NCCL work: 92, last completed NCCL work: 89.'
      - '[PG ID 0 PG GUID 0(default_pg) Rank 3]  failure detected by watchdog at work sequence id: 90 PG status: last enqueued work: 92, last completed work: 89'

  - id: watchdog_teardown
    title: NCCL watchdog is taking the process down
    category: distributed
    severity: error
    blame: unknown
    role: wrapper
    patterns:
      - 'Some NCCL operations have failed or timed out'
      - 'To avoid data inconsistency, we are taking the entire process down'
    advice: >-
      Read the watchdog's message just before this one, which names the collective that failed or timed out. The watchdog
      ends the process so that it does not go on with incomplete data.
    examples:
      - 'Some NCCL operations have failed or timed out. Due to the asynchronous nature of CUDA kernels, subsequent GPU operations might run on corrupted/incomplete data.'
      - '[Rank 3] To avoid data inconsistency, we are taking the entire process down.'

  - id: straggler_detected
    title: A rank is slower than the others
    category: performance
    severity: warning
    blame: unknown
    traits: [straggler]
    patterns:
      - 'STRAGGLER DETECTION WARNING: .{0,80}ranks: .(?:StragglerId\(rank=)?(?P<rank>\d+)(?:, node=.(?P<node>[\w.-]+))?'
      - '(?i)straggler (?:detected|found)[^\d]{0,20}rank[ :=]{0,2}(?P<rank>\d+)'
      - '(?i)rank (?P<rank>\d+) is (?:a|the) straggler'
    unless: ['(?i)\bno straggler']
    advice: >-
      Compare that GPU's clocks and temperature with the others' (`nvidia-smi -q -d CLOCK,TEMPERATURE`), and check that
      its rank gets no more data than they do. Every rank waits for the slowest.
    examples:
      - "STRAGGLER DETECTION WARNING: Some GPUs have worse relative performance. Affected ranks: {StragglerId(rank=11, node='gpu-2')}"
      - 'STRAGGLER DETECTION WARNING: Some GPUs performance dropped. Affected ranks: [5, 6]'
      - 'Straggler detected: rank 3 took 4.1 s'
      - 'rank 3 is a straggler'
    counterexamples:
      - 'No straggler detected on rank 0'

  - id: collective_stalled
    title: Ranks are waiting for a straggler
    category: distributed
    severity: warning
    blame: unknown
    role: symptom
    patterns:
      - 'are waiting for remainder of ranks for more than'
      - 'Waiting in store based barrier to initialize process group'
      - 'This thread has been waiting for .* and may be stuck'
      - 'No available (?:shared memory broadcast )?block found in \d+ second'
    advice: >-
      Run `py-spy dump --pid PID` on the missing ranks if this keeps repeating. They have not reached the collective yet,
      which is normal for a short time during start-up or compilation.
    examples:
      - 'One or more tensors were submitted to be reduced, gathered or broadcasted by subset of ranks and are waiting for remainder of ranks for more than 60 seconds.'
      - 'Waiting in store based barrier to initialize process group for rank: 0, key: store_based_barrier_key:1 (world_size=8, worker_count=6, timeout=0:30:00)'
      - 'This thread has been waiting for `initialize clique` for 10 seconds and may be stuck.'
      - 'No available shared memory broadcast block found in 60 seconds.'

  - id: collective_mismatch
    title: Collective or model mismatch between ranks
    category: distributed
    severity: error
    blame: code
    priority: 1
    patterns:
      - 'Message truncated ?: receiv(?:ing|ed) \d+ bytes instead of'
    exception_patterns:
      - 'Detected mismatch between collectives on ranks|op\.preamble\.length <= op\.nbytes|Mismatched (?i:allreduce|allgather|broadcast|collective operations|data types: One rank)'
      - 'DDP expects same model across all ranks|appears not to match (?:sizes|strides) of the same param in process 0'
      - 'Forward order differs across ranks|disagreement between rank0 and rank\d+|Detected a disagreement on list length|MPI_ERR_TRUNCATE'
      - 'Shape mismatch in the collective instance|sync_global_devices name mismatch|Tensors must have (?:the )?same \w+ (?:across|on all) ranks'
      - 'NCCL WARN .{0,100}(?:collective mismatch error|message truncated : receiving)'
    advice: >-
      Make every rank build the same model and issue the same collectives, in the same order and with the same sizes. In
      PyTorch, rerun with TORCH_DISTRIBUTED_DEBUG=DETAIL to find the first difference.
    examples:
      - 'gpu7:41:90 [0] transport/net_socket.cc:490 NCCL WARN NET/Socket : Message truncated : receiving 1048576 bytes instead of 65536'
      - 'RuntimeError: Detected mismatch between collectives on ranks. Rank 1 is running collective: CollectiveFingerPrint(OpType=BARRIER)'
      - 'RuntimeError: DDP expects same model across all ranks, but Rank 0 has 291 params, while rank 1 has inconsistent 0 params.'
      - 'RuntimeError: Forward order differs across ranks: rank 0 is all-gathering 1 parameters while rank 2 is all-gathering 2 parameters'
      - 'AssertionError: sync_global_devices name mismatch (''save_checkpoint'')'
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN NET/Socket : peer 10.0.0.8<40112> message truncated : receiving 1048576 bytes instead of 65536.'

  - id: ddp_unused_parameters
    title: DDP found unused parameters
    category: distributed
    severity: error
    blame: code
    exception_patterns:
      - 'Expected to have finished reduction in the prior iteration|has parameters that were not used in producing (?:the )?loss|Your training graph has changed in this iteration'
    advice: >-
      Rerun with TORCH_DISTRIBUTED_DEBUG=DETAIL to list the parameters that got no gradient, and freeze or remove them. If
      the parameters in use change from step to step, pass find_unused_parameters=True and leave static_graph off.
    examples:
      - 'RuntimeError: Expected to have finished reduction in the prior iteration before starting a new one.'
      - 'RuntimeError: It looks like your LightningModule has parameters that were not used in producing the loss returned by training_step.'

  - id: ddp_gradient_reduced_twice
    title: Parameter marked ready or reduced twice
    category: distributed
    severity: error
    blame: code
    exception_patterns:
      - 'Expected to mark a variable ready only once|has been marked as ready twice|has already been reduced\. Gradient computed twice'
    advice: >-
      Pass use_reentrant=False to activation checkpointing, if the job uses it. One parameter got two gradients in one step,
      so also look for a second backward pass or a parameter used outside forward(). With DDP, static_graph=True allows this
      if the graph never changes.
    examples:
      - 'RuntimeError: Expected to mark a variable ready only once. This error is caused by one of the following reasons'
      - 'AssertionError: The parameter 12 has already been reduced. Gradient computed twice for this partition.'

  - id: parallel_wrapper_misuse
    title: Model is incompatible with DDP, FSDP, ZeRO or the strategy
    category: distributed
    severity: error
    blame: code
    exception_patterns:
      - 'DistributedDataParallel(?:''s input module must be| is not needed when| device_ids and output_device arguments only work)|Modules with uninitialized parameters can''t be used with `DistributedDataParallel'
      - 'SyncBatchNorm (?:layers only work with|is only supported within)|Inconsistent compute device and `device_id`|Non-root FSDP instance''s `_is_root`'
      - 'Cannot partition a param in flight|still have inflight params|tracing error at step \d+|ZeroParamStatus\.(?:NOT_AVAILABLE|INFLIGHT)|no_sync context manager is incompatible with gradient partitioning'
      - 'You can''t train a model that has been loaded with `device_map=.auto.` in any distributed mode'
      - 'is not compatible with an interactive environment|Lightning can.t create new processes if CUDA is already initialized|`merge_call` called while defining a new graph|Mixing different tf\.distribute\.Strategy objects|was not created in the distribution strategy scope'
      - 'Encountered gradient which is undefined, but still allreduced by DDP|`DTensor` parameters, which is incompatible with DDP|ZeRO-2 and ZeRO-3 are incompatible with pipeline|Cannot free a ZeRO-3 parameter while'
    advice: >-
      Check the call that wraps the model (DDP, FSDP, deepspeed.initialize or the strategy's scope) against the requirement
      in the message. Wrap once, in a process that the launcher started, with the model on this rank's device. Then call the
      outermost wrapper, and run the same modules on every rank.
    examples:
      - "ValueError: DistributedDataParallel's input module must be on the same type of devices, but input module parameters locate in {'cuda', 'cpu'}."
      - 'ValueError: SyncBatchNorm layers only work with GPU modules'
      - 'RuntimeError: still have inflight params [12, 13]'
      - "ValueError: You can't train a model that has been loaded with `device_map='auto'` in any distributed mode."
      - 'RuntimeError: `merge_call` called while defining a new graph or a tf.function.'
      - 'AssertionError: ZeRO-2 and ZeRO-3 are incompatible with pipeline parallelism'

  - id: process_group_misuse
    title: Process group not initialized or used incorrectly
    category: distributed
    severity: error
    blame: code
    exception_patterns:
      - 'Default process group (?:has not been|is not) initialized|trying to initialize the default process group twice|Horovod has not been initialized'
      - '(?:Global|Group) rank \d+ is not part of group|The given group does not exist|Invalid process group specified|is not registered, please create group|new group''s (?:world size|rank) should be'
      - '(?:model|data|context|expert|pipeline_model)[ _]parallel group (?:with context parallel combined )?is (?:not|already) initialized|DeepSpeed backend not set'
      - 'No backend type associated with device type|Tensors must be CUDA and dense|ProcessGroup(?:Gloo|NCCL|MPI)(?:::\w+:| does not support)|Backend \w+ does not support \w+'
      - 'jax\.distributed\.initialize(?:\(\))? (?:must be called before|should only be called once)|Collective ops must be configured at program startup|Invalid rank \d+, rank should be in'
      - '(?i)(?:parallel|embedding|amax reduction|optimizer instance) group(?:-gloo)?(?: with [\w ]{1,30})? is not initialized'
      - 'is not initialized in the world group map|Could not resolve the process group registered under|No backend for the parent process group|No device associated with the default pg|DeviceMesh process groups not initialized|Distributed JAX not initialized'
    advice: >-
      Initialize the distributed runtime once in every process, before any other use of it, as with init_process_group()
      under torchrun. If it is initialized, check that the call's group contains this rank and that its backend supports the
      operation and the tensor's device.
    examples:
      - 'ValueError: Default process group has not been initialized, please make sure to call init_process_group.'
      - 'ValueError: Global rank 4 is not part of group <torch.distributed.distributed_c10d.ProcessGroup object at 0x7f0000001000>'
      - 'AssertionError: tensor model parallel group is not initialized'
      - 'RuntimeError: No backend type associated with device type cpu'
      - 'RuntimeError: Collective ops must be configured at program startup'
      - 'AssertionError: Expert data parallel group-gloo is not initialized'
      - 'RuntimeError: Could not resolve the process group registered under the name 12'

  - id: parallel_layout_mismatch
    title: Parallelism sizes do not match the world size
    category: distributed
    severity: error
    blame: code
    exception_patterns:
      - '(?i)world[ _]size ?(?:\(\d+\)|\d+)? (?:is not|must be|should be) (?:divisible by|equal to)|Invalid parallel dims|Mesh should not be bigger than default world size'
      - 'You set `(?:devices|num_nodes)=\d+` in Lightning, but the number of|does not match the world size|Number of devices \d+ must (?:equal|be >=) the product of mesh_shape'
      - '(?i)world[ _]size \(\d+\) (?:not divisible by|is less than \w+_parallel_size)|must divide distributed world size|must not exceed the world size|Pipeline group size \d+ cannot be larger than number of stages'
      - 'ParallelismConfig total_size \(\d+\) does not match|DeviceMesh only support homogeneous hardware|Number of slices \d+ must equal the product of dcn_mesh_shape|Number of devices per slice \d+ does not match the product'
    advice: >-
      Change the parallel sizes or the job's node and task counts so that they agree. The data, tensor, pipeline and context
      parallel sizes, or the mesh's dimensions, must multiply to the number of devices in the job.
    examples:
      - 'AssertionError: world size (12) is not divisible by total_model_size (8)'
      - 'ValueError: You set `devices=4` in Lightning, but the number of tasks per node configured in SLURM `--ntasks-per-node=1` does not match.'
      - 'RuntimeError: num_stages (3) must divide distributed world size (8)'
      - 'ValueError: ParallelismConfig total_size (4) does not match num_processes (8).'

  - id: process_group_not_destroyed
    title: destroy_process_group() was not called before exit
    category: distributed
    severity: notice
    blame: code
    patterns:
      - 'destroy_process_group\(\) was not called before program exit'
      - 'process group has NOT been destroyed before we destruct'
    advice: >-
      No action is needed. Call torch.distributed.destroy_process_group() at the end of the script to silence it. After a
      crash it is only a side effect.
    examples:
      - 'Warning: WARNING: destroy_process_group() was not called before program exit, which can leak resources.'
      - 'Warning: WARNING: process group has NOT been destroyed before we destruct ProcessGroupNCCL.'

  - id: collective_device_guessed
    title: NCCL guessed the device for this rank
    category: distributed
    severity: notice
    blame: code
    patterns:
      - 'using GPU \d+ (?:to perform barrier )?as devices? used by this process (?:are|is) currently unknown'
      - 'Guessing device ID based on global rank'
    advice: >-
      No action is needed. Pass device_id to init_process_group() to silence it. The guess is only wrong, and can then hang
      the job, if ranks are not assigned to GPUs in order.
    examples:
      - '[PG ID 0 PG GUID 0 Rank 1]  using GPU 1 to perform barrier as devices used by this process are currently unknown.'
      - 'Warning: Guessing device ID based on global rank. This can cause a hang if rank to GPU mapping is heterogeneous.'
