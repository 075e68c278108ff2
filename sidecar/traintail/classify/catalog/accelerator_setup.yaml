rules:
  - id: accelerator_busy
    title: Cannot acquire the TPU, Neuron, Gaudi or Ascend device
    category: environment
    severity: error
    blame: environment
    retry: once
    priority: 1
    patterns:
      - 'Couldn''t open iommu group'
    exception_patterns:
      - 'NeuronCore\(s\) not available|Neuron Cores? not available|Neuron [Rr]untime (?:could not be initialized|initialization failed)|nrt_init +Failed to initialize devices'
      - 'Device acquire failed|error code is 507033'
      - 'open\(/dev/(?:vfio/|accel)\d+\): Device or resource busy|libtpu\.so is already in use|libtpu multi-process lockfile'
    unless:
      - 'TPU initialization failed|Unable to initialize backend'
    advice: >-
      List what holds the devices (`neuron-ls`, `hl-smi`, `npu-smi info`, or `lsof /dev/vfio/*` on a TPU), and end what an earlier
      run of yours left. Then check that the job starts no more processes than it has devices, and that its container has them
      mounted.
    examples:
      - '2025-Mar-04 10:00:00.120001  4100:4100  ERROR  NRT:nrt_allocate_neuron_cores  NeuronCore(s) not available - Requested:2 Available:0'
      - 'RuntimeError: The PyTorch Neuron Runtime could not be initialized.'
      - 'RuntimeError: synStatus=8 [Device not found] Device acquire failed.'
      - 'RuntimeError: Initialize: NPU function error: c10_npu::SetDevice(device_id), error code is 507033'
      - 'RuntimeError: FAILED_PRECONDITION: open(/dev/vfio/0): Device or resource busy; Couldn''t open iommu group /dev/vfio/0'

  - id: tpu_slice_not_formed
    title: TPU hosts failed to connect (SliceBuilder)
    category: distributed
    severity: error
    blame: unknown
    retry: retry
    priority: 2
    exception_patterns:
      - 'Failed to establish SliceBuilder grpc channel'
    advice: >-
      Start the same command on every host of the slice at once (--worker=all), and check that none of them failed earlier. The
      TPU runtime waits for all hosts, so check TPU_WORKER_HOSTNAMES and the firewall next.
    examples:
      - 'RuntimeError: Unable to initialize backend ''tpu'': UNKNOWN: TPU initialization failed: Failed to establish SliceBuilder grpc channel to 10.0.0.8:8471.'

  - id: operator_unsupported_on_device
    title: Operator not implemented for this accelerator
    category: environment
    severity: error
    blame: environment
    exception_patterns:
      - 'is not currently (?:implemented|supported) (?:for|on) the (?:MPS|XPU|NPU) (?:device|backend)|with arguments from the ''(?:Sparse|Autograd)?(?:MPS|XPU|HPU|XLA|npu|PrivateUse1)'' backend'
      - '(?:is|are) not supported on (?:the )?MPS'
    advice: >-
      Upgrade PyTorch and the device's plug-in, or move that operation's tensors to the CPU. On Apple silicon,
      PYTORCH_ENABLE_MPS_FALLBACK=1 does so for most operators, at some cost in speed.
    examples:
      - 'NotImplementedError: The operator ''aten::linalg_eig'' is not currently implemented for the MPS device.'
      - 'NotImplementedError: Could not run ''aten::_ctc_loss'' with arguments from the ''XPU'' backend.'
      - 'RuntimeError: Conv3D is not supported on MPS'

  - id: attention_backend_unavailable
    title: No attention backend supports these inputs
    category: environment
    severity: error
    blame: environment
    exception_patterns:
      - 'No dot product attention (?:backend is available|support for)|No fused attention backend supports'
      - 'No available kernel\. +Aborting execution|No viable backend for scaled_dot_product_attention|No valid attention backend found'
      - 'FlashAttention (?:forward |backward )?only supports head dim|[Hh]ead size \d+ is not supported by'
    advice: >-
      Rerun with NVTE_DEBUG=1 NVTE_DEBUG_LEVEL=2 for Transformer Engine, or read the warnings above for PyTorch and vLLM, to see
      why each backend was ruled out. Then install the flash-attn or cuDNN version that it needs, or stop forcing one backend.
    examples:
      - 'ValueError: No dot product attention backend is available for the provided inputs.'
      - 'RuntimeError: FlashAttention forward only supports head dimension at most 256'
      - 'RuntimeError: No available kernel. Aborting execution.'
      - 'ValueError: No valid attention backend found for cuda with head_size=80'
