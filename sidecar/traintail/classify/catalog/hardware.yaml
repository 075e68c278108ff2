rules:
  - id: gpu_ecc_error
    title: Uncorrectable ECC error
    category: hardware
    severity: fatal
    blame: infrastructure
    priority: 2
    patterns:
      - 'uncorrectable ECC error encountered'
      - 'CUDA_ERROR_ECC_UNCORRECTABLE'
    exception_patterns:
      - '(?i)uncorrectable (?:ECC|HBM)|ECC ?uncorrectable|(?:double|multi)[- ]bit ECC|hipErrorECCNotCorrectable|HBM ECC error'
    advice: >-
      Drain the node and resume from the last checkpoint elsewhere, since the device's memory returned corrupt data. Reset the
      device so that it retires the bad row (`nvidia-smi -r` on NVIDIA), and replace it if the error recurs.
    examples:
      - 'RuntimeError: CUDA error: uncorrectable ECC error encountered'
      - 'failed to synchronize the stream: CUDA_ERROR_ECC_UNCORRECTABLE'
      - 'cupy_backends.cuda.api.runtime.CUDARuntimeError: cudaErrorECCUncorrectable'
    counterexamples:
      - '| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |'

  - id: nvlink_error
    title: NVLink error
    category: hardware
    severity: fatal
    blame: infrastructure
    priority: 2
    patterns:
      - 'uncorrectable NVLink error detected'
      - 'Invalid access of peer GPU memory over nvlink or a hardware error'
    exception_patterns:
      - 'CUDA_ERROR_NVLINK_UNCORRECTABLE|cudaErrorNvlinkUncorrectable|CUDA_ERROR_CONTAINED'
    advice: >-
      Drain the node, then check `nvidia-smi nvlink -e` and look in `dmesg` for Xid 74 or SXid lines. The first GPU to report is
      the likeliest culprit. If the links are clean, suspect a kernel that accessed a peer's memory wrongly.
    examples:
      - 'RuntimeError: CUDA error: uncorrectable NVLink error detected during the execution'
      - 'RuntimeError: CUDA error: Invalid access of peer GPU memory over nvlink or a hardware error'
      - 'RuntimeError: CUDA driver error: CUDA_ERROR_NVLINK_UNCORRECTABLE'

  - id: gpu_lost
    title: GPU is lost or needs a reset
    category: hardware
    severity: error
    blame: infrastructure
    priority: 1
    patterns:
      - 'Unable to determine the device handle for (?:GPU|gpu)'
      - '(?:failed|Error): GPU is lost'
      - 'Reboot the system to recover this GPU'
      - 'nvmlDeviceGetHandleBy\w+\(.{0,20}\) failed: Unknown Error'
    exception_patterns:
      - 'GPU is lost|NVMLError_(?:GpuIsLost|ResetRequired)|GPU requires reset|fallen off the bus|(?:UR_RESULT|ZE_RESULT|VK)_ERROR_DEVICE_LOST'
    advice: >-
      Drain and reboot the node, since the driver cannot reach one of its GPUs. If it recurs, check that GPU's power, cooling and
      PCIe seating.
    examples:
      - 'Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error'
      - 'gpu7:41:41 [0] misc/nvmlwrap.cc:181 NCCL WARN nvmlDeviceGetHandleByPciBusId() failed: GPU is lost'
      - 'GPU is lost.  Reboot the system to recover this GPU'
      - 'gpu7:41:41 [0] misc/nvmlwrap.cc:143 NCCL WARN nvmlDeviceGetHandleByIndex(5) failed: Unknown Error'
      - 'RuntimeError: NVML call failed, GPU requires reset'

  - id: gpu_hang
    title: ROCm HW Exception (GPU hang)
    category: hardware
    severity: fatal
    blame: infrastructure
    patterns:
      - 'HW Exception by GPU node-\d'
    advice: >-
      Look for amdgpu resets and ECC errors in the node's `dmesg`, and resume on another node. If every node fails at the same
      step, suspect a kernel or the driver instead of the GPU.
    examples:
      - 'HW Exception by GPU node-3 (Agent handle: 0x55d0c0de1000) reason :GPU Hang'

  - id: infiniband_completion_error
    title: InfiniBand, RoCE or EFA completion error
    category: hardware
    severity: error
    blame: infrastructure
    retry: retry
    priority: 1
    patterns:
      - 'Got completion (?:from peer .{0,120})?with (?:error|status)[ =]'
      - 'NET/OFI Request (?:\S+ )?completed with error'
      - 'Transport retry count exceeded on \w'
      - 'error polling (?:LP|HP) CQ with status'
      - 'The InfiniBand retry count between two MPI processes has been'
      - 'mlx5: \S+ got completion with error'
    exception_patterns:
      - 'IBV_WC_(?:RETRY_EXC|RNR_RETRY_EXC|FATAL)_ERR|(?i:transport retry counter exceeded)'
    advice: >-
      Check first whether the peer that the message names had died, since the adapter then gives up too. If not, check both ports'
      error counters, cables and switch. For a failure right after start, check NCCL_IB_HCA, NCCL_IB_GID_INDEX and PCIe ACS
      instead.
    examples:
      - 'gpu7:41:90 [4] transport/net_ib.cc:1295 NCCL WARN NET/IB : Got completion from peer 10.0.0.8<40112> with error 12, opcode 0, len 0, vendor err 129 (Recv)'
      - 'gpu7:41:90 [4] transport/net_ib.cc:2453 NCCL WARN NET/IB: Got completion from peer 10.0.0.8<40112> with status=12 opcode=0 len=0 vendor err 129 (Send)'
      - 'gpu7:41:90 [4] ofi_process_cq:1250 NCCL WARN NET/OFI Request completed with error. RC: 5. Error: Unresponsive receiver'
      - '[gpu7:4100:0:4100] ib_mlx5_log.c:171  Transport retry count exceeded on mlx5_0:1/IB (synd 0x15 vend 0x81 hw_synd 0/0)'
      - 'from gpu7 to: gpu8 error polling LP CQ with status RETRY EXCEEDED ERROR status number 12'
      - 'The InfiniBand retry count between two MPI processes has been'
      - 'mlx5: gpu7: got completion with error:'
      - 'RuntimeError: RDMA write failed: IBV_WC_RETRY_EXC_ERR'
      - |-
        Traceback (most recent call last):
          File "/workspace/train.py", line 40, in <module>
            dist.barrier()
        torch.distributed.DistBackendError: NCCL error: remote process exited or there was a network error, NCCL version 2.21.5
        ncclRemoteError: A call failed possibly due to a network error or a remote process exiting prematurely.
        Last error:
        NET/IB : Got completion from peer 10.0.0.8<40112> with status=12 opcode=0 len=0 vendor err 129 (Recv)

  - id: infiniband_port_event
    title: InfiniBand port error or fatal async event
    category: hardware
    severity: error
    blame: infrastructure
    priority: 1
    patterns:
      - 'Got (?:non-fatal )?async (?:error )?event ?.{0,40}(?:port error|catastrophic error)'
      - 'async fatal event(?: on (?:QP|CQ)|:)'
      - 'communicator encountered a fatal error \(detected in'
      - 'IB Async event on \S+ .{0,20}(?:port error|port \d+ is down|IBV_EVENT_PORT_ERR|fatal)'
    advice: >-
      Run `ibstat` on this node, and check the cable and the switch port. A job can ride out a short flap, but a link or adapter
      that keeps failing needs repair.
    examples:
      - 'gpu7:41:90 [0] transport/net_ib.cc:115 NCCL WARN NET/IB : mlx5_2:1 Got async event : port error'
      - 'gpu7:41:90 [0] transport/net_ib.cc:185 NCCL WARN NET/IB : mlx5_2:1 async fatal event on QP (0x7f0000001000): local access violation work queue error'
      - 'gpu7:41:90 [0] transport/net_ib.cc:150 NCCL WARN communicator encountered a fatal error (detected in ncclIbTest)'
      - '[1700000000.120001] [gpu7:4100:a] ib_device.c:466  UCX  WARN  IB Async event on mlx5_2: port error on port 1'

  - id: tpu_interconnect_failure
    title: TPU chip or ICI link failure
    category: hardware
    severity: error
    blame: infrastructure
    exception_patterns:
      - 'SLICE_FAILURE_\w*(?:CHIP|ICI)\w*|\bICI (?:link )?(?:failure|error|is down)|TPU (?:chip|device|worker) .{0,30}is (?:in an )?unhealthy'
    advice: >-
      Recreate the slice and resume from the last checkpoint. The TPU runtime reported a faulty chip or link, which no change to
      the job can mend.
    examples:
      - 'jaxlib.xla_extension.XlaRuntimeError: INTERNAL: Session master detected a slice failure: SLICE_FAILURE_CHIP_DRIVER_ERROR'
