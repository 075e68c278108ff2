# Packages, libraries and programs that are missing or do not fit together.
rules:
  - id: module_not_found
    title: Python module not found
    category: environment
    severity: error
    blame: environment
    priority: -1
    patterns:
      - '^\S*python[\d.]*(\.exe)?: (No module named|Error while finding module specification)'
    exception_patterns:
      - 'No module named '
      - 'No package metadata was found for|PackageNotFoundError|DistributionNotFound'
      - 'requires the \S+ library but it was not found'
      - 'requires the following packages that were not found'
      - 'Missing optional dependency'
      - '(?i)\b(please|you (need to|must|should)|try|run|with|using|via):? [`"'']?pip3? install '
      - '(?i)^\w*(Error|Exception): .*(\b(is|seems to be|are) not installed|please install )'
      - 'The remote function failed to import on the worker|actor with name \w+ failed to import on the worker'
      - '(?i)\b(make sure|ensure) (that )?(you have )?`?[\w-]+`? (is )?installed|You need to have sentencepiece( or tiktoken)? installed|with minimum required version \S+ is not installed|module is required for .* but was not found|^\w*Error: .*\brequires? (the )?`?[\w-]+`? (package )?to be installed'
    advice: >-
      Run `which python` and `python -m pip list` inside the job, then activate the right environment or install the
      package there. For a module of your own project, add the project's root to `PYTHONPATH`.
    examples:
      - '/usr/bin/python3: No module named torch.distributed.run'
      - "ModuleNotFoundError: No module named 'einops'"
      - 'importlib.metadata.PackageNotFoundError: No package metadata was found for bitsandbytes'
      - 'ImportError: LlamaTokenizer requires the SentencePiece library but it was not found in your environment.'
      - 'ImportError: This modeling file requires the following packages that were not found in your environment: timm.'
      - "ImportError: Missing optional dependency 'openpyxl'."
      - 'RuntimeError: WandbCallback requires wandb to be installed. Run `pip install wandb`.'
      - 'ValueError: DeepSpeed is not installed'
      - 'RuntimeError: The remote function failed to import on the worker.'
      - 'ValueError: Cannot instantiate this tokenizer from a slow version. If it''s based on sentencepiece, make sure you have sentencepiece installed.'

  - id: import_name_missing
    title: Cannot import name, or missing attribute in a package
    category: environment
    severity: error
    blame: environment
    exception_patterns:
      - 'cannot import name '
      - "module '(torch|tensorflow|keras|tf_keras|numpy|jax|jaxlib|flax|scipy|PIL|cv2|collections|distutils|pkgutil|lib|pyarrow|triton|ml_dtypes|google\\.protobuf|torchvision|torchaudio|transformers|huggingface_hub|paddle)(\\.[\\w.]+)?' has no attribute"
      - 'was removed in (the )?NumPy \d'
      - 'module ''(vllm|sglang|trl|peft|accelerate|deepspeed|diffusers|bitsandbytes|torchao|transformer_engine\w*|flash_attn\w*|flashinfer|xformers|cutlass|megatron\.core|ray|orbax|optax|tensorstore|tokenizers|fsspec)(\.[\w.]+)?'' has no attribute'
      - '''\w+Cache'' object has no attribute ''(get_max_length|get_usable_length|seen_tokens|key_cache|(from|to)_legacy_cache)''|has no attribute ''?all_special_tokens_extended|\bjax\.[\w.]+ was (deprecated in JAX \S+ and )?removed in JAX'
    advice: >-
      Compare `python -m pip show PACKAGE` with the version that the project pins, and install that version. The name
      usually belongs to an older or a newer release. If the versions agree, look for a circular import or a local
      file with the package's name.
    examples:
      - "ImportError: cannot import name 'cached_download' from 'huggingface_hub'"
      - "AttributeError: module 'tensorflow' has no attribute 'placeholder'"
      - 'AttributeError: `np.Inf` was removed in the NumPy 2.0 release. Use `np.inf` instead.'
      - 'AttributeError: module ''orbax.checkpoint'' has no attribute ''args'''
      - 'AttributeError: ''DynamicCache'' object has no attribute ''get_usable_length'''
    counterexamples:
      - "AttributeError: module 'utils' has no attribute 'seed'"

  - id: package_version_mismatch
    title: Incompatible package version
    category: environment
    severity: error
    blame: environment
    exception_patterns:
      - 'is required for a normal functioning of this module'
      - 'VersionConflict|IncompatibleVersion|protobuf\.runtime_version\.VersionError'
      - 'Descriptors can ?not be created directly'
      - 'jaxlib (is )?version \S+ (is newer than|but this version of jax requires)'
      - '(?i)\brequires (the latest version of |`?(py)?(torch|tensorflow|transformers|accelerate|python|deepspeed|numpy|keras|peft)`? ?(version )?(>|\d))'
      - 'MMCV==\S+ is used but incompatible'
      - 'but Transformers does not recognize this architecture'
      - 'version of Keras is Keras 3, but this is not yet supported'
      - 'we now require users to upgrade torch'
      - '`rope_scaling` must be a dictionary with'
      - 'Tokenizer class \w+ does not exist or is not currently imported'
      - 'Failed to import (transformers|diffusers|trl)\.[\w.]+ because of the following error .*: \S'
      - '(?i)\b(requires?|needs?|only|upgrade to|must have) `?((py)?torch(ao|vision)?|transformers|accelerate|deepspeed|peft|trl|vllm|sglang|triton|jax|TE|transformer.?engine|flash.?att(n|ention)|flashinfer|bitsandbytes|nvidia-resiliency-ext)`?( with)? ?(version )?>=? ?v?\d'
      - '(?i)\b((py)?torch(ao|vision)?|transformers|accelerate|deepspeed|peft|trl|vllm|sglang|triton|jax|TE|transformer.?engine|flash.?att(n|ention)|flashinfer|bitsandbytes|nvidia-resiliency-ext) (version )?>=? ?v?\d\S* is required|Must have at least \w+ version \d|Minimum required \S+ package version is|FlashAttention (minimum|maximum) version \S+ is|Transformer Engine v\S+ does not support|please update TE version'
      - 'which is less than the minimum required version|version \(\S+\) does not match flashinfer\S* version|version mismatch! DeepSpeed ops were compiled|v(llm|LLM) version \S+ (not supported|support has been removed)|Found an incompatible version of |Requires Flash-Attention version'
      - 'is already used by a Transformers (config|model)|Unknown quantization (type, got|method: )|data did not match any variant of untagged enum'
      - 'Feature type ''\w+'' not found\. Available|Invalid pattern: ''\*\*'' can only be an entire path component|Loading a dataset cached in a LocalFileSystem is not supported|Unsupported streaming data version|Unable to avoid copy while creating an array as requested'
      - 'unknown vhlo (type|attribute) code|Failed to (deserialize|parse) StableHLO|Mismatched PJRT plugin|PJRT API version'
    advice: >-
      Install the version that the message or the project's requirements ask for, then run `python -m pip check`. If
      the model or dataset is newer than the library that reads it, upgrade that library. Rebuild the environment from
      pinned requirements if more conflicts follow.
    examples:
      - 'ImportError: tokenizers>=0.19,<0.20 is required for a normal functioning of this module, but found tokenizers==0.15.2.'
      - "pkg_resources.VersionConflict: (six 1.10.0, Requirement.parse('six>=1.12'))"
      - 'TypeError: Descriptors cannot be created directly.'
      - 'RuntimeError: jaxlib version 0.4.30 is newer than and incompatible with jax version 0.4.20.'
      - 'ImportError: Using the `Trainer` with `PyTorch` requires `accelerate>=0.26.0`'
      - 'AssertionError: MMCV==2.2.0 is used but incompatible. Please install mmcv>=2.0.0rc4, <2.2.0.'
      - 'ValueError: The checkpoint you are trying to load has model type `qwen3` but Transformers does not recognize this architecture.'
      - 'ValueError: Your currently installed version of Keras is Keras 3, but this is not yet supported in Transformers.'
      - 'ValueError: Due to a serious vulnerability issue in `torch.load`, even with `weights_only=True`, we now require users to upgrade torch to at least v2.6'
      - 'ValueError: `rope_scaling` must be a dictionary with two fields, `type` and `factor`'
      - 'ValueError: Tokenizer class Qwen2Tokenizer does not exist or is not currently imported.'
      - 'RuntimeError: Failed to import transformers.trainer because of the following error (look up to see its traceback): bad marshal data'
      - 'ValueError: Only transformer-engine>=1.11.0 supports FP8 grouped gemm, but your version is 1.9.0.'
      - 'AssertionError: TE version >= 2.10.0 is required for delay_wgrad_compute with partial cuda graph'
      - 'Exception: sgl-kernel is installed with version 0.1.0, which is less than the minimum required version 0.3.0.'
      - 'Exception: data did not match any variant of untagged enum ModelWrapper at line 1000 column 3'
      - 'ValueError: Feature type ''List'' not found. Available feature types: [''Value'', ''ClassLabel'']'
      - 'XlaRuntimeError: INVALID_ARGUMENT: Failed to deserialize StableHLO'

  - id: binary_incompatible
    title: Undefined symbol or binary incompatibility
    category: environment
    severity: error
    blame: environment
    priority: 1
    patterns:
      - '^\S+: symbol lookup error: '
      - '^\S+: \S+: version .(GLIBC|GLIBCXX|CXXABI)_[\d.]+. not found'
      - 'cannot execute binary file'
    exception_patterns:
      - 'undefined symbol|Symbol not found: '
      - 'version .\w+_[\d.]+. not found'
      - 'symbol \S+,? version \S+ not defined in file'
      - 'size changed, may indicate binary incompatibility'
      - 'multiarray failed to import|_ARRAY_API not found|Numpy is not available|compiled against (API|ABI) version'
      - "operator torchvision::\\w+ does not exist|Couldn't load custom C\\+\\+ ops"
      - 'invalid ELF header|wrong ELF class|Exec format error|cannot allocate memory in static TLS block'
      - "library was compiled to use \\S+ instructions, but these aren't available|built using AVX instructions"
      - 'A module that was compiled using NumPy 1\.x|compiled for Python \S+, but the interpreter version|does not define module export function'
      - '''_OpNamespace'' ''(_\w*C\w*|sgl_kernel)'' object has no attribute|Could not load any common_ops library|Could not load this library: \S*lib(torchaudio|torchtext)'
    advice: >-
      Reinstall the package that fails from a build for this node's framework, Python, C library and CPU. To compile
      it there, use `pip install --force-reinstall --no-deps --no-cache-dir --no-build-isolation --no-binary PACKAGE
      PACKAGE`. Also check that `LD_LIBRARY_PATH` does not put another version of a library first.
    examples:
      - 'python: symbol lookup error: /opt/lib/libcudnn_ops.so.9: undefined symbol: cudnnGetLibConfig'
      - "python: /lib64/libm.so.6: version `GLIBC_2.29' not found (required by python)"
      - 'run.sh: line 4: ./train: cannot execute binary file: Exec format error'
      - 'ImportError: /opt/venv/flash_attn_2_cuda.so: undefined symbol: _ZN3c104cuda9SetDeviceEi'
      - "ImportError: /lib64/libstdc++.so.6: version `GLIBCXX_3.4.29' not found"
      - 'OSError: libcublas.so.11: symbol cublasLtGetStatusString version libcublasLt.so.11 not defined in file libcublasLt.so.11'
      - 'ValueError: numpy.dtype size changed, may indicate binary incompatibility. Expected 96 from C header, got 88 from PyObject'
      - 'RuntimeError: Numpy is not available'
      - 'RuntimeError: operator torchvision::nms does not exist'
      - 'ImportError: /usr/lib/libgomp.so.1: cannot allocate memory in static TLS block'
      - "2020-01-01 10:00:00.000000: F tensorflow/core/platform/cpu_feature_guard.cc:37] The TensorFlow library was compiled to use AVX instructions, but these aren't available on your machine."
      - 'ImportError: A module that was compiled using NumPy 1.x cannot be run in NumPy 2.0.1 as it may crash.'
      - 'AttributeError: ''_OpNamespace'' ''_C'' object has no attribute ''rms_norm'''

  - id: shared_library_missing
    title: Cannot load shared library
    category: environment
    severity: error
    blame: environment
    patterns:
      - 'error while loading shared libraries: '
      - '^Could not (load|locate) (library )?\S*(cudnn|zlibwapi|cublas)\S*\. (Error|Please)'
      - '^Unable to load any of \{libcudnn'
      - '^(Intel )?(one)?MKL FATAL ERROR: Cannot load'
    exception_patterns:
      - 'cannot open shared object file'
      - 'DLL load failed|Library not loaded: |\[WinError 12[67]\]'
      - 'Failed to load the native TensorFlow runtime'
      - '(?i)lib[\w.*\[\]-]+\.so\S* (is )?(not|cannot( be)?) found|cannot load MPI library|Could not load libtorchcodec'
      - 'dynamic library \(\S+\) that Paddle depends on is not configured|Cannot load cudnn shared library'
    advice: >-
      Load the module or install the package that provides the library, and add its folder to `LD_LIBRARY_PATH` inside
      the job. Run `ldd` on the program or extension on a compute node to see everything that it lacks.
    examples:
      - 'python: error while loading shared libraries: libpython3.11.so.1.0: cannot open shared object file: No such file or directory'
      - 'Could not load library libcudnn_cnn_infer.so.8. Error: libnvrtc.so: cannot open shared object file: No such file or directory'
      - 'Unable to load any of {libcudnn_ops.so.9.1.0, libcudnn_ops.so.9, libcudnn_ops.so}'
      - 'Intel MKL FATAL ERROR: Cannot load libmkl_avx2.so or libmkl_def.so.'
      - 'ImportError: libGL.so.1: cannot open shared object file: No such file or directory'
      - 'ImportError: DLL load failed while importing _C: The specified module could not be found.'
      - 'ImportError: Failed to load the native TensorFlow runtime.'
      - 'AssertionError: libcuda.so cannot found!'
      - 'RuntimeError: (PreconditionNotMet) Cannot load cudnn shared library. Cannot invoke method cudnnGetVersion.'

  - id: threading_runtime_conflict
    title: OpenMP runtime conflict
    category: environment
    severity: error
    blame: environment
    patterns:
      - 'OMP: Error #15: Initializing'
      - 'MKL_THREADING_LAYER=INTEL is incompatible with'
    advice: >-
      Set `MKL_THREADING_LAYER=GNU` in the job's environment. If two OpenMP runtimes are still loaded, install NumPy
      and the framework from one source, either pip or conda.
    examples:
      - 'OMP: Error #15: Initializing libiomp5.so, but found libomp.so already initialized.'
      - 'Error: mkl-service + Intel(R) MKL: MKL_THREADING_LAYER=INTEL is incompatible with libgomp.so.1 library.'

  - id: program_not_found
    title: Command, interpreter or script not found
    category: environment
    severity: error
    blame: environment
    priority: 1
    patterns:
      - '[ /](python[\d.]*|torchrun|deepspeed|accelerate|mpirun|mpiexec|horovodrun|srun|llamafactory-cli|vllm|ray|trl|axolotl|swift|tune|composer|uv|fairseq-train): (command not found|No such file or directory|not found)$'
      - 'error: execve\(\): '
      - ': bad interpreter: '
      - 'executable file not found in \$PATH'
      - 'was unable to (find the specified executable|launch the specified application)'
      - 'python[\d.]*(\.exe)?: can''t open file '
    exception_patterns:
      - "No such file or directory: '(nvidia-smi|ninja|ffmpeg|ffprobe|git|gcc|g\\+\\+|java|mpirun|scontrol|python3?|\\S*nvcc)'"
      - 'ExecutableNotFound|Bad git executable'
      - 'failed to get the Python codec of the filesystem encoding'
    advice: >-
      Activate the environment inside the batch script, and check the program with `command -v NAME` or the script
      with `ls -l` on a compute node. The job's `PATH`, working directory and mounts can differ from those of your
      login shell.
    examples:
      - 'run.sh: line 9: torchrun: command not found'
      - 'slurmstepd: error: execve(): python: No such file or directory'
      - 'run.sh: /opt/venv/bin/torchrun: /opt/old/bin/python: bad interpreter: No such file or directory'
      - 'exec: "torchrun": executable file not found in $PATH: unknown'
      - 'mpirun was unable to find the specified executable file, and therefore'
      - "FileNotFoundError: [Errno 2] No such file or directory: 'ffmpeg'"
      - 'ImportError: Bad git executable.'
      - 'Fatal Python error: init_fs_encoding: failed to get the Python codec of the filesystem encoding'
      - 'python3: can''t open file ''/srv/train.py'': [Errno 2] No such file or directory'
      - 'run.sh: line 9: ray: command not found'

  - id: shell_script_broken
    title: Shell error in the job script
    category: code
    severity: error
    blame: code
    priority: 1
    patterns:
      - ': +--?[a-zA-Z]\S*: command not found'
      - 'line \d+: syntax error( near unexpected token|: unexpected end of file)'
      - 'line \d+: unexpected EOF while looking for matching'
      - 'line \d+: \S+: unbound variable'
      - '(line|\.sh:) \d+: (\S.*: [Bb]ad substitution|Bad substitution|Syntax error: )'
      - '\.sh: \d+: set: Illegal option -o pipefail'
      - 'line \d+: [\w+]+\.[\w.]+=\S*: (command not found|No such file or directory)'
    advice: >-
      Read the line that the message names, check the script with `bash -n`, and start it with `bash` instead of `sh`.
      If an option was run as a command, the line before lacks its backslash or has a blank or a comment after it.
      Give an unset variable a value, or a default with `${NAME:-value}`.
    examples:
      - 'run.sh: line 12: --epochs: command not found'
      - "run.sh: line 12: syntax error near unexpected token `fi'"
      - "run.sh: line 12: unexpected EOF while looking for matching `\"'"
      - 'run.sh: line 12: DATA_DIR: unbound variable'
      - 'run.sh: 12: Syntax error: "(" unexpected'
      - 'run.sh: 2: set: Illegal option -o pipefail'
      - 'run.sh: line 30: trainer.total_epochs=15: command not found'

  - id: container_start_failed
    title: Container failed to start
    category: environment
    severity: error
    blame: environment
    retry: once
    patterns:
      - 'pyxis: (container start failed|couldn.t start container|failed to import docker image)'
      - 'nvidia-container-cli: (initialization|requirement|mount|device) error'
      - 'could not select device driver'
      - 'OCI runtime create failed'
      - 'container creation failed: |could not open image '
      - 'Back-off pulling image|Failed to pull image'
    advice: >-
      Start the same image by hand on that node, with the same mounts and GPU options, to see the whole error. Check
      the image's name and the registry login, that each mount's source exists, and that the node's driver supports
      the image's CUDA version.
    examples:
      - 'slurmstepd: error: pyxis: container start failed with error code: 1'
      - 'nvidia-container-cli: requirement error: unsatisfied condition: cuda>=12.4, please update your driver'
      - 'docker: Error response from daemon: could not select device driver "" with capabilities: [[gpu]].'
      - 'OCI runtime create failed: runc create failed: unable to start container process'
      - "FATAL:   container creation failed: mount /data->/data error: mount source /data doesn't exist"
      - 'Back-off pulling image "trainer:1.4"'

  - id: display_unavailable
    title: No display or OpenGL context on a headless node
    category: environment
    severity: error
    blame: environment
    patterns:
      - 'no Qt platform plugin could be initialized'
      - ': cannot connect to X server'
    exception_patterns:
      - "no display name and no \\$DISPLAY|couldn't connect to display|NoSuchDisplayException|Invalid DISPLAY variable"
      - 'gladLoadGL error|Failed to initialize (OpenGL|GLFW)|Cannot initialize a (headless )?EGL'
    advice: >-
      Set `MPLBACKEND=Agg`, `QT_QPA_PLATFORM=offscreen` or `MUJOCO_GL=egl` for the library that renders, or start the
      job under `xvfb-run`. If EGL itself fails, install the driver's EGL libraries or use `MUJOCO_GL=osmesa`.
    examples:
      - 'This application failed to start because no Qt platform plugin could be initialized.'
      - 'train.py: cannot connect to X server'
      - '_tkinter.TclError: no display name and no $DISPLAY environment variable'
      - 'mujoco.FatalError: gladLoadGL error'

  - id: command_not_run
    title: Command not found or not executable (exit 126 or 127)
    category: environment
    severity: fatal
    blame: environment
    role: wrapper
    retry: stop
    outcomes: [126, 127]
    advice: >-
      Check the job's command with `command -v NAME` after the script has loaded its modules and environment. Status
      127 means that the shell did not find it, and 126 that it could not execute it, which `chmod +x` usually fixes.
    examples:
      - 'traintail: exit 127'
