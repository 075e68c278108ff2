rules:
  - id: gpu_busy
    title: CUDA device busy or unavailable
    category: cuda
    severity: error
    blame: infrastructure
    retry: retry_elsewhere
    traits: [owner_acts]
    exception_patterns:
      - 'CUDA-capable device(?:s are|\(s\) is/are) busy or unavailable|cudaErrorDevicesUnavailable|CUDA_ERROR_DEVICE_UNAVAILABLE|exclusive-thread device already in use'
    advice: >-
      Run `nvidia-smi` on the node to see which process holds the GPU, and check that the ranks do not all open GPU 0. In
      exclusive mode a GPU takes one process only. If nothing holds it, it needs a reset.
    examples:
      - 'RuntimeError: CUDA error: CUDA-capable device(s) is/are busy or unavailable'
      - 'RuntimeError: CUDA error: all CUDA-capable devices are busy or unavailable'

  - id: cuda_used_after_fork
    title: Cannot re-initialize CUDA in forked subprocess
    category: code
    severity: error
    blame: code
    exception_patterns:
      - 'Cannot re-initialize CUDA in forked subprocess|CUDA has been initialized before the `notebook_launcher`'
    advice: >-
      Start child processes with multiprocessing.set_start_method("spawn"), or make no CUDA call before the fork. A CUDA context
      does not survive fork, so keep DataLoader workers on the CPU too.
    examples:
      - "RuntimeError: Cannot re-initialize CUDA in forked subprocess. To use CUDA with multiprocessing, you must use the 'spawn' start method"

  - id: gpu_fabric_not_ready
    title: 'CUDA error 802: system not yet initialized'
    category: environment
    severity: error
    blame: infrastructure
    priority: 2
    exception_patterns:
      - 'system not yet initialized|CUDA_ERROR_SYSTEM_NOT_READY|cudaErrorSystemNotReady'
    advice: >-
      Run `systemctl status nvidia-fabricmanager` on this node, and start it in the same version as the driver. On NVSwitch
      machines CUDA cannot start until the fabric manager has set up the links.
    examples:
      - 'RuntimeError: Unexpected error from cudaGetDeviceCount(). Error 802: system not yet initialized'

  - id: pinned_memory_allocation_failed
    title: Cannot allocate pinned host memory
    category: host_memory
    severity: error
    blame: code
    priority: 2
    exception_patterns:
      - '(?:cudaHostAlloc|cudaMallocHost|cudaHostRegister|hipHostMalloc).{0,80}(?:out of memory|cudaErrorMemoryAllocation|hipErrorOutOfMemory)'
      - 'bytes on host: CUDA_ERROR_OUT_OF_MEMORY|(?i:(?:could not|failed to|unable to) allocate pinned (?:host )?memory)'
    advice: >-
      Pin less memory: set pin_memory=False, or offload less to the CPU. CUDA calls this out of memory, but it is page-locked host
      RAM that ran short. If the job needs it, ask for more RAM and check `ulimit -l`.
    examples:
      - 'RuntimeError: cudaHostAlloc failed: out of memory'
      - '2025-03-04 10:00:00.120001: E xla/stream_executor/cuda/cuda_driver.cc:900] failed to alloc 17179869184 bytes on host: CUDA_ERROR_OUT_OF_MEMORY: out of memory'
