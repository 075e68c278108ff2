rules:
  - id: gpu_not_visible
    title: No GPU or accelerator available
    category: environment
    severity: error
    blame: environment
    retry: once
    priority: 1
    exception_patterns:
      - 'No (CUDA|HIP) GPUs are available|Found no NVIDIA driver'
      - 'no (CUDA|ROCm)-capable device is detected|CUDA_ERROR_NO_DEVICE|cudaErrorNoDevice'
      - 'No supported gpu backend found|no GPUs found|No GPUs? (is |are |was |were )?(available|found|detected)'
      - '(CUDA|GPU)Accelerator`? can ?not run on your system'
      - "Unable to initialize backend '|No visible GPU devices|no platforms that are instances of gpu"
      - 'Attempting to deserialize object on (a )?CUDA device'
      - "(?i)\\b(cuda|gpu) (is )?(not available|unavailable)|Invalid CUDA 'device="
      - 'CUDA (unknown error - this may be due to|driver initialization failed)'
      - 'NVMLError_(DriverNotLoaded|LibraryNotFound)|NVML Shared Library Not Found'
      - 'Failed to infer device type|cannot find any torch accelerator|no GPU resources available'
      - 'but available devices are|All available devices \[|Could not satisfy explicit device specification'
      - '0 active drivers \(\[\]\)'
      - 'TPU initialization failed|TPU is already in use|Requested backend \w+, but it failed to initialize|No \w+ device found\.'
      - 'No (?:XPU|NPU|HPU|TPU|[Nn]euron|Habana) devices? (?:are |is |were )?(?:available|found)|\b(?:MPS|XPU|NPU|HPU) (?:backend |device )?is not available|(?:MPS|TPU|XLA|HPU)Accelerator`? can ?not run on your system'
      - 'No accelerator (?:found|\(CUDA)|hipErrorNoDevice|No device of requested type available|The MPS backend is supported on (?i:macOS)|Unable to open /dev/kfd|Failed to get global TPU topology'
    advice: >-
      Run `nvidia-smi`, or the vendor's equivalent, inside the job to see whether it has a device. If it has none, ask for one
      (--gres=gpu, nvidia.com/gpu, --gpus). Otherwise check CUDA_VISIBLE_DEVICES or its equivalent, and that no other process
      holds a TPU.
    examples:
      - 'RuntimeError: No CUDA GPUs are available'
      - 'RuntimeError: CUDA error: no CUDA-capable device is detected'
      - 'ValueError: ProcessGroupNCCL is only supported with GPUs, no GPUs found!'
      - 'lightning.fabric.utilities.exceptions.MisconfigurationException: `CUDAAccelerator` can not run on your system'
      - "RuntimeError: Unable to initialize backend 'cuda': FAILED_PRECONDITION: No visible GPU devices."
      - 'RuntimeError: Attempting to deserialize object on a CUDA device but torch.cuda.is_available() is False.'
      - 'AssertionError: CUDA unavailable, invalid device 0 requested'
      - 'RuntimeError: CUDA unknown error - this may be due to an incorrectly set up environment'
      - 'pynvml.NVMLError_LibraryNotFound: NVML Shared Library Not Found'
      - 'RuntimeError: Failed to infer device type'
      - 'InvalidArgumentError: Cannot assign a device for operation conv1: Operation was explicitly assigned to /device:GPU:0 but available devices are [ /device:CPU:0 ].'
      - 'RuntimeError: 0 active drivers ([]). There should only be one.'
      - 'RuntimeError: TPU initialization failed: open(/dev/accel0): Operation not permitted'
      - 'RuntimeError: No XPU devices are available.'
      - 'RuntimeError: No accelerator (CUDA, XPU, HPU) is available.'

  - id: too_few_gpus
    title: Invalid device ordinal, or too few GPUs
    category: environment
    severity: error
    blame: environment
    priority: 1
    exception_patterns:
      - 'invalid device ordinal|Invalid device id|device >= 0 && device < num_gpus'
      - 'You requested gpus?: .* But your machine only has|You requested GPUs: '
      - '(?i)\b\d+ GPUs?,? but (only|found|got|has) |only \d+ GPUs? (are |is )?available'
      - 'number of required GPUs exceeds|Total available GPUs \S+ is less than|larger than the number of available GPUs'
      - "visible_device_list' listed an invalid"
      - 'error code is 107001|Number of devices \d+ must (?:be >=|equal) the product of mesh_shape|device index is out of range|[Ww]orld size \(\d+\) is larger than the number of available'
    advice: >-
      Set the processes per node (--nproc-per-node) and the parallel sizes to the number of GPUs that the job was given. Device
      indices count from 0 within CUDA_VISIBLE_DEVICES, whatever the GPUs' own numbers are.
    examples:
      - 'RuntimeError: CUDA error: invalid device ordinal'
      - 'lightning.fabric.utilities.exceptions.MisconfigurationException: You requested gpu: [0, 1] But your machine only has: [0]'
      - 'AssertionError: need 4 GPUs, but only 2 GPUs available'
      - 'ValueError: Total available GPUs 4 is less than total desired GPUs 8'
      - "InvalidArgumentError: 'visible_device_list' listed an invalid GPU id '2' but visible device count is 2"
      - 'ValueError: Number of devices 4 must be >= the product of mesh_shape (2, 4)'

  - id: gpu_driver_mismatch
    title: GPU driver version mismatch
    category: environment
    severity: error
    blame: environment
    priority: 2
    patterns:
      - 'Possibly insufficient driver version'
      - 'The NVIDIA driver on your system is too old'
      - 'Failed to initialize NVML: Driver/library version mismatch'
    exception_patterns:
      - 'driver version is insufficient for CUDA runtime|cudaErrorInsufficientDriver'
      - 'forward compatibility was attempted|unsupported display driver / cuda driver combination'
      - 'Unexpected error from (cuda|hip)GetDeviceCount\(\).* Error (3|34|35|100|101|304|80[34]):'
      - 'Driver/library version mismatch|CUDA driver is a stub library'
      - 'PTX was compiled with an unsupported toolchain|UNSUPPORTED_PTX_VERSION|Unsupported \.version \d'
      - 'not implemented for CUDA below version|requires a newer (CUDA )?driver|API call is not supported in the installed CUDA driver'
      - 'runtime requires Neuron Driver version|Unable to determine Neuron Driver version|Could not find CUDA driver entry point|nvidia-container-cli: requirement error'
    advice: >-
      Compare the driver's version (`nvidia-smi` on NVIDIA) with what the framework's build needs, and install a build for that
      driver or have the driver updated. "Driver/library version mismatch" means that it was upgraded without a reboot. In a
      container, also check LD_LIBRARY_PATH for a compat or stubs folder.
    examples:
      - 'E tensorflow/stream_executor/cuda/cuda_dnn.cc:398] Possibly insufficient driver version: 450.80.2'
      - 'RuntimeError: The NVIDIA driver on your system is too old (found version 11060).'
      - 'Failed to initialize NVML: Driver/library version mismatch'
      - 'InternalError: cudaGetDevice() failed. Status: CUDA driver version is insufficient for CUDA runtime version'
      - 'RuntimeError: Unexpected error from cudaGetDeviceCount(). Did you run some cuda functions before calling NumCudaDevices() that might have already set an error? Error 804: forward compatibility was attempted on non supported HW'
      - 'pynvml.NVMLError_LibRmVersionMismatch: Driver/library version mismatch'
      - 'RuntimeError: CUDA error: the provided PTX was compiled with an unsupported toolchain.'
      - 'jaxlib.xla_extension.XlaRuntimeError: UNIMPLEMENTED: StreamBeginCaptureToGraph is not implemented for CUDA below version 12.3.'
      - '2025-Mar-04 10:00:00.120001  4100:4100  ERROR  NRT:nrt_init  This runtime requires Neuron Driver version 2.0 or greater.'

  - id: gpu_architecture_unsupported
    title: Unsupported GPU architecture or compute capability
    category: environment
    severity: error
    blame: environment
    priority: 2
    patterns:
      - 'is not compatible with the current PyTorch installation'
      - 'no kernel image is available for execution'
      - 'Unsupported gpu architecture'
      - 'hipErrorNoBinaryForGpu'
      - 'rocBLAS error: Cannot read .*TensileLibrary'
    exception_patterns:
      - 'invalid device function|CUDA_ERROR_NO_BINARY_FOR_GPU|device kernel image is invalid|Unknown CUDA arch'
      - 'only supports? Ampere|requires? Ampere|only supported on GPUs with compute capability'
      - "(?i)(doesn't|does not) support (bf16|bfloat16)|compute capability \\S+ or higher required|requires \\.target sm_\\d+"
      - 'too old to be supported by the triton GPU compiler'
      - 'requires (?:a GPU with )?compute capability|Unsupported compute capability|is not defined for option .gpu-name|HSA_STATUS_ERROR_INVALID_ISA|does not support comm\+GEMM overlap'
    advice: >-
      Install a build for this GPU, or compile one with TORCH_CUDA_ARCH_LIST (PYTORCH_ROCM_ARCH on ROCm) set to its architecture.
      If a feature such as bf16, FP8 or FlashAttention needs a newer GPU, turn it off or ask for that GPU.
    examples:
      - 'NVIDIA H100 with CUDA capability sm_90 is not compatible with the current PyTorch installation.'
      - 'RuntimeError: CUDA error: no kernel image is available for execution on the device'
      - "nvcc fatal   : Unsupported gpu architecture 'compute_90'"
      - '"hipErrorNoBinaryForGpu: Unable to find code object for all current devices!"'
      - 'RuntimeError: HIP error: invalid device function'
      - 'RuntimeError: FlashAttention only supports Ampere GPUs or newer.'
      - "ValueError: Your setup doesn't support bf16/gpu."
      - 'RuntimeError: Found Tesla P100 which is too old to be supported by the triton GPU compiler'
      - 'rocBLAS error: Cannot read /opt/rocm/lib/rocblas/library/TensileLibrary.dat: No such file or directory for GPU arch : gfx1103'
      - 'AssertionError: FP8 block scaled GEMM requires compute capability 9.0 or higher and CUDA >= 12.9.'

  - id: built_without_feature
    title: Package built without GPU or backend support
    category: environment
    severity: error
    blame: environment
    priority: 1
    exception_patterns:
      - '(?i)not (compiled|built|linked) with (support for )?(CUDA|GPU|cuDNN|NCCL|MPI|ROCm)|compiled without (CUDA|GPU)'
      - "Distributed package doesn't have \\w+ built in"
      - "module 'torch\\._C' has no attribute '_cuda_"
      - "Could not run 'torchvision::\\w+' with arguments from the 'CUDA' backend"
      - 'Cannot use GPU in CPU-only|Compile with USE_CUDA=1|installed CPU version PaddlePaddle'
      - 'CUDA Setup failed despite (GPU|CUDA) being available'
      - 'Extension horovod\.\w+ has not been built'
      - 'No operator found for `memory_efficient_attention'
      - '(?i)not (?:compiled|built|linked) with (?:support for )?(?:XPU|MPS|NPU|HPU|XLA)\b'
      - 'This flash attention build does not support|could not find the shared object file for the|Found empty `transformer-engine` meta package'
    advice: >-
      Reinstall the package that the message names from the build that matches the cluster's accelerator and its CUDA or ROCm
      version. The installed one is CPU-only, or was compiled without this backend or feature.
    examples:
      - 'AssertionError: Torch not compiled with CUDA enabled'
      - "RuntimeError: Distributed package doesn't have NCCL built in"
      - "AttributeError: module 'torch._C' has no attribute '_cuda_setDevice'"
      - "NotImplementedError: Could not run 'torchvision::nms' with arguments from the 'CUDA' backend."
      - 'mxnet.base.MXNetError: Compile with USE_CUDA=1 to enable GPU usage'
      - 'RuntimeError: CUDA Setup failed despite GPU being available.'
      - 'ImportError: Extension horovod.torch has not been built'
      - 'NotImplementedError: No operator found for `memory_efficient_attention_forward` with inputs:'
      - 'AssertionError: Torch not compiled with XPU enabled'
      - 'RuntimeError: This flash attention build does not support backward.'

  - id: cuda_library_mismatch
    title: CUDA or cuDNN version mismatch
    category: environment
    severity: error
    blame: environment
    priority: 1
    patterns:
      - 'Loaded runtime CuDNN library: \S+ .*but source was compiled with'
    exception_patterns:
      - 'cuDNN version (incompatibility|mismatch)'
      - 'detected CUDA version \(\S+\) mismatches|Installed CUDA version \S+ does not match'
      - 'compiled with different CUDA (major )?versions|being compiled with a version of Cuda that does not match'
      - 'Outdated cu\w+ installation found|Unable to load cu[A-Z]+\. Is it installed'
      - '(?:CublasLt|Cuda) version \S+ or higher required|Multiple libcudart libraries found'
    advice: >-
      Unload the system's CUDA or cuDNN module and clear it from LD_LIBRARY_PATH, so that the framework loads its own libraries.
      To build an extension, point CUDA_HOME at the version in torch.version.cuda. If the message asks for a newer library,
      upgrade that.
    examples:
      - 'Loaded runtime CuDNN library: 8.1.0 but source was compiled with: 8.6.0.'
      - 'RuntimeError: cuDNN version incompatibility: PyTorch was compiled against (8, 9, 2) but found runtime version (8, 5, 0).'
      - 'deepspeed.ops.op_builder.builder.CUDAMismatchException: Installed CUDA version 11.8 does not match the version torch was compiled with 12.1'
      - 'RuntimeError: Detected that PyTorch and torchvision were compiled with different CUDA major versions.'
      - 'RuntimeError: Unable to load cuSPARSE. Is it installed?'
      - 'AssertionError: CublasLt version 12.8.0 or higher required for MXFP8 execution.'

  - id: toolchain_missing
    title: Compiler, header or CUDA toolkit missing or unsupported
    category: environment
    severity: error
    blame: environment
    priority: 1
    patterns:
      - 'fatal error: \S+\.h(pp)?: No such file or directory'
      - 'unsupported GNU version'
      - 'ld: cannot find -l'
    exception_patterns:
      - 'CUDA_HOME (environment variable is not set|does not exist)'
      - 'Ninja is required to load|Failed to find C compiler|No working C\+\+ compiler|InvalidCxxCompiler'
      - "libdevice not found|Couldn't (find|invoke) (a suitable version of )?ptxas|Failed to launch ptxas"
      - 'Cannot find a working triton installation'
      - 'nvrtc: error: (failed to open|invalid value for --gpu-architecture)'
    advice: >-
      Load the CUDA and compiler modules and set CUDA_HOME, or use a devel image. Kernels are compiled when the job starts, and
      the message names the compiler, header or library that this node lacks.
    examples:
      - 'main.c:5:10: fatal error: Python.h: No such file or directory'
      - '#error -- unsupported GNU version! gcc versions later than 11 are not supported!'
      - '/usr/bin/ld: cannot find -lcurand: No such file or directory'
      - 'OSError: CUDA_HOME environment variable is not set. Please set it to your CUDA install root.'
      - 'RuntimeError: Ninja is required to load C++ extensions'
      - 'InternalError: libdevice not found at ./libdevice.10.bc'
      - 'RuntimeError: Cannot find a working triton installation.'
      - 'RuntimeError: nvrtc: error: failed to open libnvrtc-builtins.so.12.1.'
    counterexamples:
      - '/opt/conda/compiler_compat/ld: cannot find -laio: No such file or directory'
    unless: ['-l(aio|cufile)\b|libaio\.h']

  - id: extension_build_failed
    title: Error building a C++ or CUDA extension
    category: environment
    severity: error
    blame: environment
    patterns:
      - 'ninja: build stopped: subcommand failed'
    exception_patterns:
      - 'Error building extension|Error compiling objects for extension'
      - "Command '\\['(\\S*/)?(ninja|gcc|g\\+\\+|cc|c\\+\\+|nvcc)', .*returned non-zero"
      - 'Unable to JIT load the \w+ op'
      - 'CppCompileError|distutils\.errors\.CompileError'
      - "object has no attribute 'ds_opt_adam'"
    advice: >-
      Read the compiler's first error above this one, and match nvcc and gcc to the framework's build. Delete the extension's
      cache (~/.cache/torch_extensions, or TORCH_EXTENSIONS_DIR) before you retry.
    examples:
      - 'ninja: build stopped: subcommand failed.'
      - "RuntimeError: Error building extension 'fused_adam'"
      - "subprocess.CalledProcessError: Command '['ninja', '-v']' returned non-zero exit status 1."
      - 'RuntimeError: Unable to JIT load the async_io op due to it not being compatible due to hardware/software issue.'
      - 'torch._inductor.exc.CppCompileError: C++ compile error'
      - "AttributeError: 'DeepSpeedCPUAdam' object has no attribute 'ds_opt_adam'"
