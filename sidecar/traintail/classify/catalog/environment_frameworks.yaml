# What training and inference frameworks need of their installation.
rules:
  - id: model_architecture_unsupported
    title: Model architecture not supported by the installed version
    category: environment
    severity: error
    blame: environment
    exception_patterns:
      - 'Model architectures? .* (are not supported for now|was supported in vLLM until|is not supported in-tree)|has no (vLLM|SG[Ll]ang) implementation and the Transformers|Transformers implementation of \S+ is not compatible with (vLLM|SGLang)'
      - 'Could not (import module ''\w+''\. Are this object''s requirements|find \w+ neither in <module)'
    advice: >-
      Check that `architectures` in the model's `config.json` is on the framework's list of supported models. Install
      a release of the framework and of Transformers that has it, or the plugin that the message names.
    examples:
      - 'ValueError: Model architectures [''AcmeForCausalLM''] are not supported for now. Supported architectures: [''LlamaForCausalLM'']'
      - 'ValueError: Could not find AcmeForCausalLM neither in <module ''transformers.models.acme''> nor in <module ''transformers''>!'

  - id: cuda_ipc_denied
    title: Processes may not share GPU memory
    category: environment
    severity: error
    blame: environment
    exception_patterns:
      - 'pidfd_getfd: Operation not permitted|does not support the pidfd_\w+ syscall'
    advice: >-
      Set `expandable_segments:False` in PYTORCH_CUDA_ALLOC_CONF for the processes that share tensors, or give the
      container the SYS_PTRACE capability. Sharing an expandable segment needs the `pidfd_getfd` system call.
    examples:
      - 'RuntimeError: pidfd_getfd: Operation not permitted'

  - id: remote_code_not_trusted
    title: Repository needs trust_remote_code=True
    category: code
    severity: error
    blame: code
    exception_patterns:
      - 'contains custom code which must be executed|requires you to execute the (configuration|modeling|tokenizer|dataset) (file|script)'
    advice: >-
      Read the repository's code, and pass `trust_remote_code=True` if you trust it, with `revision` pinned to that
      commit. A batch job cannot answer the prompt that asks for permission.
    examples:
      - 'ValueError: The repository acme/base contains custom code which must be executed to correctly load the model.'

  - id: dataset_script_unsupported
    title: Dataset scripts are no longer supported
    category: environment
    severity: error
    blame: environment
    exception_patterns:
      - 'Dataset scripts are no longer supported'
    advice: >-
      Load a Parquet or JSON copy of the dataset, or run `pip install "datasets<4"`. Version 4 of Datasets stopped
      running loading scripts.
    examples:
      - 'RuntimeError: Dataset scripts are no longer supported, but found corpus.py'

  - id: fused_kernel_missing
    title: Fused kernel or attention backend is not available
    category: environment
    severity: error
    blame: environment
    exception_patterns:
      - 'custom CUDA extension \w+ module is not found|(apply_rope_fusion|fused permutation) is not available|requires FusedAdam from TransformerEngine|Grouped GEMM is not available|Apex must (currently )?be installed'
      - 'Flash Attention \d is not available on CPU'
    advice: >-
      Install the package that provides the kernel, such as Apex with its CUDA extensions, Transformer Engine or
      FlashAttention, in a build for this PyTorch and GPU. Otherwise turn the feature off, as with
      `--no-gradient-accumulation-fusion` or `--no-rope-fusion` in Megatron.
    examples:
      - 'RuntimeError: ColumnParallelLinear was called with gradient_accumulation_fusion set to True but the custom CUDA extension fused_weight_gradient_mlp_cuda module is not found.'
      - 'ValueError: Flash Attention 2 is not available on CPU.'

  - id: feature_needs_newer_gpu
    title: Kernel or quantization not supported on this GPU
    category: environment
    severity: error
    blame: environment
    exception_patterns:
      - 'is not supported for the current GPU\. Minimum capability|FlashInfer requires GPUs with sm\d+|Flash Attention \d requires compute capability|Unsupported compute capability for|no compute capabilities remaining after filtering|type fp8\w+ not supported in this architecture'
    advice: >-
      Run the job on a GPU with the compute capability that the feature needs, or choose another data type,
      quantization or attention backend. `nvidia-smi --query-gpu=name,compute_cap --format=csv` shows what the node
      has.
    examples:
      - 'ValueError: The quantization method fp8 is not supported for the current GPU. Minimum capability: 80. Current capability: 70.'

  - id: jit_build_failed
    title: Just-in-time build of a framework extension failed
    category: environment
    severity: error
    blame: environment
    priority: -1
    patterns:
      - 'Failed to compile the C\+\+ dataset helper functions|Making C\+\+ dataset helpers module failed'
    exception_patterns:
      - 'Could not find nvcc and default cuda_home|nvcc not found (at ''|and PyTorch)|Ninja build failed|MissingJITCacheError|ROCM_HOME environment variable is not set'
      - 'The current installed version of \S+ \(\S+\) is (less|greater) than the (minimum|maximum) required version by CUDA'
    advice: >-
      Check `nvcc --version` and `c++ --version` inside the job, load a toolkit and a compiler that fit the framework,
      and set `CUDA_HOME`. The compiler's first error, if there is one, says what it lacked. Build once on one rank
      before starting many.
    examples:
      - 'Making C++ dataset helpers module failed, exiting.'
      - 'RuntimeError: Could not find nvcc and default cuda_home=''/usr/local/cuda'' doesn''t exist'
      - 'RuntimeError: The current installed version of g++ (13.2.0) is greater than the maximum required version by CUDA 11.8.'

  - id: package_install_failed
    title: pip could not install a package
    category: environment
    severity: error
    blame: environment
    retry: once
    priority: -1
    exception_patterns:
      - 'No matching distribution found for |Could not find a version that satisfies the requirement|Failed building wheel for '
    advice: >-
      Install the packages before the job is queued, from a machine that reaches the package index. Check that the
      version exists for this Python and platform, and that the requirements do not conflict. Build an extension that
      imports PyTorch with `--no-build-isolation`.
    examples:
      - 'ERROR: No matching distribution found for torch==9.9'
      - 'ERROR: Failed building wheel for flash-attn'
