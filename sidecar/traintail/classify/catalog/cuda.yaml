rules:
  - id: cuda_device_side_assert
    title: CUDA device-side assert triggered
    category: cuda
    severity: error
    blame: code
    patterns:
      - '(?:: |_ASSERT: |cudaErrorAssert: )device-side assert triggered'
      - ', thread: \[\d+, ?\d+, ?\d+\] Assertion .* failed'
      - 'Device-side assertion .* failed'
      - '\.(?:cu|h):\d+ Assertion `.*` failed\. \w'
    exception_patterns:
      - 'device-side assert triggered|CUDA_ERROR_ASSERT\b|cudaErrorAssert\b'
    advice: >-
      Rerun with CUDA_LAUNCH_BLOCKING=1, or on the CPU, to get the traceback of the call that failed. Then check its inputs: the
      usual cause is a token id, class label or index outside the table that it addresses.
    examples:
      - 'RuntimeError: CUDA error: device-side assert triggered'
      - '../aten/src/ATen/native/cuda/Loss.cu:250: nll_loss_forward_reduce_cuda_kernel_2d: block: [0,0,0], thread: [3,0,0] Assertion `t >= 0 && t < n_classes` failed.'
      - "Indexing.hip:1290: indexSelectLargeIndex: Device-side assertion `srcIndex < srcSelectDimSize' failed."
      - 'Error: /paddle/paddle/phi/kernels/funcs/gather.cu.h:60 Assertion `index_value >= 0` failed. The index is out of bounds'
    counterexamples:
      - 'Compile with `TORCH_USE_CUDA_DSA` to enable device-side assertions.'

  - id: cuda_illegal_memory_access
    title: Illegal memory access on the GPU
    category: cuda
    severity: error
    blame: code
    retry: once
    patterns:
      - 'an illegal memory access was encountered'
      - 'CUDA_ERROR_(?:ILLEGAL_ADDRESS|MISALIGNED_ADDRESS)'
      - 'CUDA error: misaligned address'
      - 'Memory access fault by GPU node-\d'
      - 'HSA_STATUS_ERROR_MEMORY_(?:APERTURE_VIOLATION|FAULT)'
      - 'Segmentation fault from GPU at 0x'
    exception_patterns:
      - '(?i)illegal memory access|(?:cuda|hip).*misaligned address|(?:cuda|hip)ErrorIllegalAddress|operation not supported on global/shared address space'
    advice: >-
      Rerun with CUDA_LAUNCH_BLOCKING=1 (AMD_SERIALIZE_KERNEL=3 on ROCm) to find the kernel that read or wrote outside its memory.
      Check its indices, and whether a tensor has more than 2^31 elements. If only one GPU ever does this, look in that node's
      kernel log.
    examples:
      - 'RuntimeError: CUDA error: an illegal memory access was encountered'
      - 'Error polling for event status: failed to query event: CUDA_ERROR_ILLEGAL_ADDRESS'
      - 'RuntimeError: CUDA error: misaligned address'
      - 'Memory access fault by GPU node-4 (Agent handle: 0x55d0c0de1000) on address 0x7f0000200000. Reason: Page not present or supervisor privilege.'
      - 'Callback: Queue 0x7f0000100000 aborting with error : HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION: code: 0x29'
      - 'Segmentation fault from GPU at 0xff00000000200000, ctx_id: 1 (CCS) type: 0 (NotPresent), level: 1 (PDE), access: 0 (Read), banned: 1, aborting.'

  - id: cuda_launch_failure
    title: GPU kernel launch failure
    category: cuda
    severity: error
    blame: unknown
    retry: retry
    patterns:
      - 'unspecified launch failure'
      - 'an illegal instruction was encountered'
      - 'the launch timed out and was terminated'
      - 'CUDA_ERROR_(?:LAUNCH_FAILED|LAUNCH_TIMEOUT|ILLEGAL_INSTRUCTION|HARDWARE_STACK_ERROR|INVALID_PC)'
      - 'HSA_STATUS_ERROR_(?:EXCEPTION|ILLEGAL_INSTRUCTION|INVALID_PACKET_FORMAT)'
      - 'Unexpected Event status: \d'
    exception_patterns:
      - '(?:cuda|hip)ErrorLaunch(?:Failure|Timeout)'
    advice: >-
      Check `dmesg` on the node for Xid or amdgpu errors, then rerun on another GPU. A fault that recurs at the same step is a bug
      in a kernel, which CUDA_LAUNCH_BLOCKING=1 helps to find, and one that follows the GPU is the hardware's. A launch timeout
      usually means that the GPU also drives a display.
    examples:
      - 'RuntimeError: CUDA error: unspecified launch failure'
      - 'RuntimeError: CUDA error: an illegal instruction was encountered'
      - 'RuntimeError: CUDA error: the launch timed out and was terminated'
      - 'failed to synchronize the stop event: CUDA_ERROR_LAUNCH_FAILED'
      - 'Callback: Queue 0x7f0000100000 aborting with error : HSA_STATUS_ERROR_EXCEPTION: An HSAIL operation resulted in a hardware exception. code: 0x1016'
      - '2020-05-01 10:00:00.120001: F tensorflow/core/common_runtime/gpu/gpu_event_mgr.cc:273] Unexpected Event status: 1'
      - 'RuntimeError: cudaErrorLaunchFailure'

  - id: cuda_invalid_launch
    title: Invalid GPU kernel launch configuration
    category: cuda
    severity: error
    blame: code
    patterns:
      - 'too many resources requested for launch'
    exception_patterns:
      - '(?i)invalid configuration argument|CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES|(?:cuda|hip)ErrorInvalidConfiguration|too many blocks in cooperative launch'
    advice: >-
      Rerun with CUDA_LAUNCH_BLOCKING=1 and print the shapes at the failing call, looking for an empty tensor or a batch dimension
      above 65,535. The kernel's grid or block is beyond the GPU's limits. In a kernel of your own, use fewer threads per block.
    examples:
      - 'RuntimeError: CUDA error: too many resources requested for launch'
      - 'RuntimeError: CUDA error: invalid configuration argument'

  - id: cublas_error
    title: cuBLAS or rocBLAS error
    category: cuda
    severity: error
    blame: unknown
    patterns:
      - 'CUDA error: CUBLAS_STATUS_[A-Z_]+'
      - 'failed to (?:create cublas handle|run cuBLAS routine)'
    exception_patterns:
      - '(?:CUBLAS|HIPBLAS)_STATUS_[A-Z_]+|rocblas_status_\w+'
      - '(?i)\bcublas(?:Lt)? (?:runtime )?error|cublasLt ran into an error|\bBlas x?[SDH]?GEM[MV]\w* launch failed|rocBLAS error'
      - 'Attempting to perform BLAS operation using StreamExecutor without BLAS support|(?i:No blas support (?:for|in) stream)|Failed to initialize BLAS support'
      - '(?i)cuBlas(?:Lt)? call failed|failed to create cublas|cublas\w* ?(?:\w+ ){0,2}failed'
      - 'Unable to find suitable cuBLAS (?:grouped )?GEMM algorithm'
    advice: >-
      Rerun with CUDA_LAUNCH_BLOCKING=1 and watch the GPU's free memory, since this often follows a full GPU or an earlier
      out-of-range index. If it is neither, remove any second CUDA or ROCm version from LD_LIBRARY_PATH.
    examples:
      - 'RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling `cublasSgemm( handle, opa, opb, m, n, k)`'
      - '2021-03-02 10:00:00.120001: E tensorflow/stream_executor/cuda/cuda_blas.cc:226] failed to create cublas handle: CUBLAS_STATUS_NOT_INITIALIZED'
      - 'tensorflow.python.framework.errors_impl.InternalError: Blas GEMM launch failed : a.shape=(16, 20), b.shape=(20, 8), m=16, n=8, k=20'
      - 'tensorflow.python.framework.errors_impl.InternalError: Attempting to perform BLAS operation using StreamExecutor without BLAS support'
      - 'tensorflow.python.framework.errors_impl.InternalError: cuda_solvers.cc:803: cuBlas call failed status = 13'
      - 'RuntimeError: cublaslt_gemm.cu:412 in function cublas_gemm: Assertion failed: status != CUBLAS_SUCCESS. Unable to find suitable cuBLAS GEMM algorithm'

  - id: cudnn_no_algorithm
    title: No valid cuDNN or autotuner algorithm found
    category: cuda
    severity: error
    blame: unknown
    retry: stop
    exception_patterns:
      - 'Unable to find a valid cuDNN algorithm|(?:GET|FIND) was unable to find an engine|no valid convolution algorithms available'
      - 'Failed to get convolution algorithm|No algorithm (?:without scratch )?worked!|Failed to determine best cudnn convolution algorithm'
      - '(?i)failed to find any (?:forward|backward \w+) convolution algorithm|No (?:valid )?execution plans? (?:support|built)|No valid engine configs'
      - 'No reference output found!|Autotuning failed for HLO|[Aa]utotuner (?:could not|failed to) (?:find|compile)|All algorithms tried for .* failed'
    advice: >-
      Try a smaller batch, since the usual cause is that no GPU memory is left for an algorithm's workspace. If that fails too,
      check that LD_LIBRARY_PATH holds no other cuDNN than the framework's, and that it supports this GPU and data type.
    examples:
      - 'RuntimeError: Unable to find a valid cuDNN algorithm to run convolution'
      - 'tensorflow.python.framework.errors_impl.UnknownError: Failed to get convolution algorithm. This is probably because cuDNN failed to initialize'
      - 'RuntimeError: cuDNN Frontend error: [cudnn_frontend] Error: No execution plans support the graph.'
      - 'jax.errors.JaxRuntimeError: INTERNAL: No reference output found!'

  - id: cudnn_error
    title: cuDNN or MIOpen error
    category: cuda
    severity: error
    blame: unknown
    priority: -1
    patterns:
      - 'cuDNN error: CUDNN_STATUS_[A-Z_]+'
      - '(?i)could not create cudnn handle'
    exception_patterns:
      - 'CUDNN_STATUS_[A-Z_]+|miopenStatus[A-Z]\w+'
      - '(?i)\bcuDNN (?:Frontend |Backend )?(?:error|launch failure|failure)|MIOpen Error|cudnn \w+ (?:launch )?failed'
      - 'Failed to call (?:Then|Do)Rnn\w+|Fail to find the dnn implementation|DNN library (?:initialization failed|is not found)|No DNN (?:support for|in) stream|dnn_support != nullptr'
    advice: >-
      Try a smaller batch to rule out a full GPU, then remove any second cuDNN or MIOpen from LD_LIBRARY_PATH. For NOT_SUPPORTED,
      make the input contiguous or smaller.
    examples:
      - 'RuntimeError: cuDNN error: CUDNN_STATUS_EXECUTION_FAILED'
      - '2021-03-02 10:00:00.120001: E tensorflow/stream_executor/cuda/cuda_dnn.cc:329] Could not create cudnn handle: CUDNN_STATUS_INTERNAL_ERROR'
      - 'RuntimeError: miopenStatusUnknownError'
      - 'tensorflow.python.framework.errors_impl.InternalError: Failed to call ThenRnnBackward with model config: [rnn_mode: 2]'

  - id: cuda_math_library_error
    title: cuFFT, cuSOLVER, cuSPARSE or cuRAND error
    category: cuda
    severity: error
    blame: unknown
    exception_patterns:
      - '(?:CUSOLVER|CUSPARSE|CURAND|CUTENSOR|HIPSOLVER|HIPSPARSE)_STATUS_[A-Z_]+|\b(?:CU|HIP)FFT_[A-Z_]+'
      - '(?i)\bcu(?:solver|sparse|fft|rand) (?:internal )?error|(?:cu|gpu)solverDn\w+.{0,30} failed|Failed to create cuSolverDN instance|cusolver\w+ failed|Failed to (?:make|create) cuFFT'
    advice: >-
      Check the call's input for NaN and Inf, and that the GPU has free memory for a workspace. If it fails on any input, install
      a build of the framework whose CUDA version supports this GPU.
    examples:
      - 'RuntimeError: cusolver error: CUSOLVER_STATUS_INTERNAL_ERROR, when calling `cusolverDnCreate(handle)`'
      - 'RuntimeError: cuFFT error: CUFFT_INTERNAL_ERROR'

  - id: cuda_graph_capture_failed
    title: CUDA graph capture failed
    category: cuda
    severity: error
    blame: code
    exception_patterns:
      - 'operation not permitted when stream is capturing|operation failed due to a previous error during capture|operation would make the legacy stream depend'
      - 'CUDA_ERROR_STREAM_CAPTURE_\w+|(?:cuda|hip)ErrorStreamCapture\w+|Capture cuda graph failed|Failed to (?:capture|instantiate) (?:gpu|CUDA) graph'
    unless: ['(?i)out of memory']
    advice: >-
      Turn CUDA graphs off (--enforce-eager in vLLM, no mode="reduce-overhead" in torch.compile) to see whether another error lies
      beneath. If none does, move whatever synchronises with the host, such as .item(), out of the captured region.
    examples:
      - 'RuntimeError: CUDA error: operation not permitted when stream is capturing'
      - 'Exception: Capture cuda graph failed: invalid argument'

  - id: triton_out_of_resources
    title: GPU kernel out of resources (shared memory)
    category: cuda
    severity: error
    blame: code
    priority: 1
    patterns:
      - 'OutOfResources: out of resource: '
    exception_patterns:
      - 'out of resource: (?:shared memory|threads|tensor memory|\w+), Required: ?\d+|No valid triton configs|uses too much shared data|Shared memory size limit exceeded'
    unless:
    advice: >-
      Lower the kernel's block sizes or num_stages, or choose another attention backend. Its tile needs more shared memory or
      threads than this GPU model has, so a smaller batch does not help.
    examples:
      - 'triton.runtime.errors.OutOfResources: out of resource: shared memory, Required: 131072, Hardware limit: 101376. Reducing block sizes or `num_stages` may help.'

  - id: gpu_kernel_compile_failed
    title: Triton, NVRTC or XLA kernel compilation failed
    category: cuda
    severity: error
    blame: unknown
    retry: stop
    priority: -1
    exception_patterns:
      - 'triton\.compiler\.(?:errors\.)?CompilationError|PassManager::run failed|Internal Triton PTX codegen error|\bPTXASError\b'
      - 'NVRTC_ERROR_COMPILATION|a PTX JIT compilation failed|CUDA_ERROR_INVALID_PTX|ptxas exited with non-zero error code|Mosaic failed to compile TPU kernel'
      - 'NVRTC Error: |HIPRTC_ERROR_COMPILATION|XLA:TPU compile permanent error|`ptxas` failed with error code|MosaicError\b'
    advice: >-
      Read the compiler's text after this message, which names the operation that it could not build. Then check that Triton,
      ptxas or libtpu is the version that the framework pins, and that it supports this device.
    examples:
      - 'RuntimeError: PassManager::run failed'
      - 'RuntimeError: CUDA error: a PTX JIT compilation failed'
      - 'jax.errors.JaxRuntimeError: INTERNAL: XLA:TPU compile permanent error. Unsupported layout'

  - id: cuda_runtime_error
    title: CUDA or HIP runtime error
    category: cuda
    severity: error
    blame: unknown
    priority: -2
    patterns:
      - '^CUDA error (?:\(\S+:\d+\):|at \S+:\d+|in \w+|calling )'
      - '^CUDA [Ee]rror: [a-z]'
      - 'CUDA kernel failed ?: \w'
      - 'GPUassert: \w'
      - '\] (?:CUresult|cudaError) error: \d'
      - '^Failed: (?:Cuda|CUDA) error \S+:\d+ '
    exception_patterns:
      - '\b(?:CUDA|Cuda|cuda|HIP|ROCm)(?: [Rr]untime| [Dd]river| kernel)? (?:[Ee]rror|ERROR|failure|failed)(?: ?[:(]| \d| at | in | with )'
      - 'Triton Error \[(?:CUDA|HIP)\]|\bCUDA_ERROR_[A-Z_]+|\b(?:cuda|hip)Error[A-Z]\w+|^torch\.AcceleratorError|THCudaCheck FAIL'
      - 'Check failed: .{0,40}cudaSuccess|Failed to launch (?:CUDA|ROCm|gpu) kernel|GpuLaunchKernel\(|(?i:cutlass).{0,40}(?:Error Internal|failed)|stream did not block host until done|InternalError: Failed to create session'
      - 'CUDA (?:call|driver call) failed|Failed to initialize the TMA descriptor|\bHSA_STATUS_ERROR_[A-Z_]+'
    advice: >-
      Rerun with CUDA_LAUNCH_BLOCKING=1 (AMD_SERIALIZE_KERNEL=3 on ROCm) to find the call, since an earlier kernel may have left
      the error. If it happens on only one node, check `nvidia-smi` and `dmesg` there.
    examples:
      - 'CUDA error (hopper/flash_fwd_launch_template.h:188): invalid argument'
      - 'GPUassert: invalid argument kernels/scan.cu 120'
      - 'RuntimeError: CUDA error: invalid argument'
      - 'RuntimeError: Triton Error [CUDA]: context is destroyed'
      - 'jaxlib.xla_extension.XlaRuntimeError: INTERNAL: Failed to launch CUDA kernel: fusion_12 with block dimensions: 128x1x1'
      - 'CUDA Error: unknown error'
      - 'CUDA kernel failed : invalid argument'
      - '[torch_memory_saver.cpp] cudaError error: 4 (driver shutting down)  file=csrc/core.cpp func=pause line=120'
      - 'Failed: Cuda error csrc/custom_all_reduce.cuh:450 ''invalid argument'''
      - 'Error: Failed to initialize the TMA descriptor 1'
    counterexamples:
      - 'CUDA kernel errors might be asynchronously reported at some other API call, so the stacktrace below might be incorrect.'

  - id: gpu_algorithm_fallback
    title: cuDNN skipped an algorithm
    category: cuda
    severity: notice
    blame: environment
    patterns:
      - 'Plan failed with (?:a cudnnException|an OutOfMemoryError|a CuDNNError)'
      - 'Failed to allocate memory for convolution redzone checking'
      - 'None of the algorithms provided by cuDNN (?:frontend )?heuristics worked'
    advice: >-
      No action is needed. One candidate algorithm or self-check could not run, and the library went on without it. More free GPU
      memory or a newer framework often silences it.
    examples:
      - 'model.py:40: UserWarning: Plan failed with a cudnnException: CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR: cudnnFinalize Descriptor Failed cudnn_status: CUDNN_STATUS_NOT_SUPPORTED'
      - 'Failed to allocate memory for convolution redzone checking; skipping this check.'
      - 'None of the algorithms provided by cuDNN frontend heuristics worked; trying fallback algorithms.'
    counterexamples:
      - 'torch._inductor.exc.InductorError: RuntimeError: No valid triton configs. OutOfResources: out of resource: shared memory, Required: 131072'
