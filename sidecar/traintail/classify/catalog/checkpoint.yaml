# Weights and checkpoints that are missing or damaged.
rules:
  - id: checkpoint_missing
    title: Checkpoint or model files not found
    category: checkpoint
    severity: error
    blame: data
    patterns:
      - '''--exit-on-missing-checkpoint'' (is )?set'
    exception_patterns:
      - '(?i)(No such file or directory|No such file|Is a directory|Not a directory):? .*(checkpoint|ckpt|pretrain(ed|_model)|weights|state_dict|\.(pth|safetensors|pdparams|pdopt|params|caffemodel|onnx|gguf|keras|nemo)\b|(model|best|last|latest|epoch|optim|yolo|adapter)[^/]*\.(pt|bin|h5|hdf5|pkl|tar|pb)\b|(adapter|tokenizer|generation)_config\.json|trainer_state\.json|tokenizer\.model)'
      - '(?i)(checkpoint|ckpt|weights|\.(pth|safetensors|pdparams|params|caffemodel|onnx|keras)\b|model[^/ ]*\.(pt|bin|h5|hdf5|pb)\b).{0,200}(No such file or directory|not found|does not exist|doesn''t exist|not exists?\b|not be found|is not a (valid )?(file|directory))'
      - '(?i)\b(no|(can ?not|can''t|could ?not|couldn''t|unable to|failed to|did not) (find|locate)) (an? |any |the )?(valid |latest |saved |pretrained |such )?(checkpoints?|ckpt|model (file|weights)|weights? file)\b'
      - '(?i)\bmodel (file|path|dir|directory|folder)\b.{0,200}(not found|does not exist|not exists?\b)|File not found: filepath='
      - '(?i)no file named .*(pytorch_model|model\.safetensors|config\.json)|does not appear to have (a file|files) named|Can''t find ''?(adapter_config\.json|weights for)|Cannot find any model weights'
      - 'Can''t load (the )?(tokenizer|config|configuration|model|weights|feature extractor|image processor) (for|of) ''|Incorrect path_or_model_id|Repo id must (be in the form|use alphanumeric)|Unrecognized model in \S+ Should have a `model_type`|No supported config format found|Invalid repository ID or local directory'
      - 'Unsuccessful TensorSliceReader constructor|is not a valid checkpoint|SavedModel file does not exist|Can''t load save_path when it is None|Couldn''t find ''checkpoint'' file|No file or directory found at'
      - 'Unable to find ''latest'' file|failed to resume from checkpoint|can''t find \S*(_optim|_model)_states\.pt|No steps found in|Found incomplete checkpoint|No structure could be identified for the checkpoint'
      - '`weights` argument should be either|or the path to the weights file to be loaded'
      - 'is not a checkpoint file|Expected \d+ of ''\*_\w+_states\.pt''|(tokenizer|spiece)\.model": No such file'
      - 'Requested directory for restore does not exist|Step directory .* does not exist'
      - 'Weight files referenced in index but missing|shard file\(s\) missing from|Can''t find a checkpoint index|No model weights found in|Neither a state dict nor checkpoint files were found'
      - 'initial_load_path is invalid|hf_assets_path is being used to load HF weights but|resume_from_path must be (null or )?an existing path|found no path for the best weights|no HPC checkpoint was found'
      - 'No step path found with name=|Step metadata not found at|Individual parameter subdirectory not found'
      - 'No such file or directory: ''[^'']*(\.distcp|/\.metadata|/global_step_?\d+/[^'']*|/iter_\d{7}/[^'']*|_world_size_\d+_rank_\d+\.pt)'''
      - '(?i)\btokenizer (path|file|model)\b.{0,200}(not found|does not exist)|No adapter found for '
    unless:
      - '^(ImportError|ModuleNotFoundError)|Client Error|\.(jpe?g|png|csv|jsonl|wav|tfrecords?|parquet|idx)\b|not found in (the )?checkpoint|\(monitor='
      - '(?i)/(train|val|valid|test|dev|labels?)\w*\.(txt|json|np[yz]|pkl)\b|(features?|embeddings?|data)\.pkl'
    advice: >-
      Run `ls -l` on the checkpoint or model path from a compute node, and correct the path or the mount. Check that
      the earlier save or download finished on every rank. Transformers takes a local path that does not exist for the
      name of a Hub repository.
    examples:
      - 'FileNotFoundError: [Errno 2] No such file or directory: ''runs/exp1/model_best.pth'''
      - 'FileNotFoundError: Checkpoint at runs/exp1/last.ckpt not found. Aborting training.'
      - 'ValueError: No valid checkpoint found in output directory (runs/exp1)'
      - 'ValueError: Can''t find a valid checkpoint at runs/exp1/checkpoint-500'
      - 'ValueError: The model path models/base does not exist'
      - 'OSError: Error no file named pytorch_model.bin, model.safetensors, tf_model.h5 found in directory models/base.'
      - 'OSError: Can''t load tokenizer for ''models/base''.'
      - 'huggingface_hub.errors.HFValidationError: Repo id must be in the form ''repo_name'' or ''namespace/repo_name'': ''/models/base/v2''.'
      - 'NotFoundError: Unsuccessful TensorSliceReader constructor: Failed to find any matching files for runs/exp1/model'
      - 'ValueError: Unable to find ''latest'' file at runs/exp1/latest'
      - 'ValueError: The `weights` argument should be either `None` (random initialization), `imagenet` (pre-training on ImageNet), or the path to the weights file to be loaded.'
      - 'OSError: runs/exp1/latest.pth is not a checkpoint file'
      - 'FileNotFoundError: Requested directory for restore does not exist at runs/exp1/500'
      - '>> ''--exit-on-missing-checkpoint'' set ... exiting. <<'
      - 'FileNotFoundError: Weight files referenced in index but missing: [''model-00002-of-00004.safetensors'']'
      - 'ValueError: Checkpoint.initial_load_path is invalid: /runs/exp1/step-500'
      - 'ValueError: No step path found with name=500, NameFormat=standard for step=500 under /runs/exp1.'
      - 'FileNotFoundError: [Errno 2] No such file or directory: ''runs/exp1/step-500/.metadata'''
      - 'FileNotFoundError: Tokenizer path ''assets/base'' does not exist'
    counterexamples:
      - 'FileNotFoundError: [Errno 2] No such file or directory: ''data/train.csv'''

  - id: checkpoint_open_failed
    title: File not found while loading or saving a checkpoint
    category: checkpoint
    severity: error
    blame: data
    exception_patterns:
      - 'No such file or directory|\[Errno 2[01]?\]|Unable to (synchronously )?open file|The provided filename .* does not exist'
    unless:
      - '^(ImportError|ModuleNotFoundError)|\.so\b|nvcc|ninja|Permission denied|unable to lock|signature not found|truncated file|(?i)(dataset|processed/|features?|(train|val|valid|test|data)\.pt)'
    frames:
      - 'torch/serialization\.py|torch\.load\(|safetensors/|keras/(src/)?saving/|orbax/checkpoint|distributed/checkpoint/|\b_?(load|restore|resume|save)_(from_)?(checkpoint|ckpt|weights|model|pretrained|state_dict)|from_pretrained|(paddle|jit)\.load\('
      - 'File "[^"]*(checkpoint_(storage|io|utils|engine)|/checkpointing)'
    advice: >-
      Run `ls -l` on the path in the message from a compute node, and correct the path or the mount. If the job was
      saving, create the folder first with `os.makedirs(path, exist_ok=True)`, and check that no other rank removes or
      renames it.
    examples:
      - |-
        Traceback (most recent call last):
          File "/venv/torch/serialization.py", line 42, in __init__
            super().__init__(open(name, mode))
        FileNotFoundError: [Errno 2] No such file or directory: 'runs/exp1/500.pt'

  - id: checkpoint_corrupt
    title: Corrupt or truncated checkpoint file
    category: checkpoint
    severity: error
    blame: data
    patterns:
      - 'PytorchStreamReader failed'
      - 'Invalid metadata file \S+ Exiting'
    exception_patterns:
      - 'Error while deserializing header|SafetensorError: .*(header|Header|[Mm]etadata|InvalidOffset)'
      - 'unexpected EOF, expected \d+ more bytes|Invalid magic number; corrupt file|storage has wrong (byte )?size|is a zip archive \(did you mean to use torch\.jit\.load'
      - 'Unable to load weights from (pytorch )?checkpoint|cloned a repository without having git-lfs|config file at .* is not a valid JSON file|invalid load key, ''v'''
      - 'not an sstable|Unable to open table file|Checksum does not match: stored|Invalid NDArray file format|INVALID_PROTOBUF|Error parsing message with type ''(tensorflow\.(GraphDef|SavedModel)|onnx)|(?i)checkpoint.{0,80}\b(corrupt|truncated|incomplete)'
      - 'sentencepiece_processor\.cc.*ParseFromArray|invalid hash value \(expected'
      - 'Model has been downloaded but the SHA256 checksum'
      - 'Checkpoint integrity verification failed|checksum mismatch for presharded checkpoint|error parsing metadata file|safetensors archive passed at .* does not contain the valid metadata|incomplete metadata, file not fully covered'
    advice: >-
      Compare the file's size with that of a good copy, then download it again or resume from the checkpoint before
      it. A file of about 130 bytes is a Git LFS pointer, which `git lfs pull` replaces. To survive an interrupted
      save, write to a temporary name and rename it afterwards.
    examples:
      - 'RuntimeError: PytorchStreamReader failed reading zip archive: failed finding central directory'
      - 'safetensors_rust.SafetensorError: Error while deserializing header: HeaderTooLarge'
      - 'RuntimeError: unexpected EOF, expected 4096 more bytes. The file might be corrupted.'
      - 'OSError: Unable to load weights from pytorch checkpoint file for ''models/base'' at ''models/base/pytorch_model.bin''.'
      - 'DataLossError: Unable to open table file runs/exp1/model: Data loss: not an sstable (bad magic number)'
      - 'RuntimeError: Internal: src/sentencepiece_processor.cc(1101) [model_proto->ParseFromArray(serialized.data(), serialized.size())]'
      - 'RuntimeError: Model has been downloaded but the SHA256 checksum does not match'
      - 'ERROR: Invalid metadata file runs/exp1/latest_checkpointed_iteration.txt. Exiting'
      - 'CheckpointingException: Checkpoint integrity verification failed for 1 file(s) in runs/exp1/iter_0000500:'

  - id: checkpoint_unreadable
    title: Checkpoint file is empty or in the wrong format
    category: checkpoint
    severity: error
    blame: data
    exception_patterns:
      - '^EOFError|UnpicklingError|BadZip[fF]ile|file signature not found|truncated file|bad object header|\[Errno 22\] Invalid argument|^json\.decoder\.JSONDecodeError|codec can''t decode|Unpack failed|msgpack\.exceptions|filename ''storages'' not found'
    frames:
      - 'torch/serialization\.py|torch\.load\(|keras/(src/)?(saving|engine/saving)|flax/serialization|\b_?(load|restore|resume)_(from_)?(checkpoint|ckpt|weights|model|pretrained)|from_pretrained|paddle\.load\('
    advice: >-
      Run `ls -l` and `file` on the checkpoint to see whether it is empty, half written or in another format than the
      loader expects. Replace it or use the matching loader. If one rank writes it and others read it, put a barrier
      between the two.
    examples:
      - |-
        Traceback (most recent call last):
          File "/venv/torch/serialization.py", line 42, in _legacy_load
            magic_number = pickle_module.load(f)
        EOFError: Ran out of input

  - id: checkpoint_load_refused
    title: Checkpoint has unsupported or unsafe objects or format
    category: checkpoint
    severity: error
    blame: code
    priority: 1
    exception_patterns:
      - 'Weights only load failed|WeightsUnpickler error|Cannot use ``weights_only=True``'
      - 'File format not supported: filepath=|No model (config )?found in|Attempted to read a PyTorch file with version|Unable to load weights saved in HDF5 format into a subclassed Model|Unknown layer: |Could not locate (class|function) ''|Requested the deserialization of a .*[Ll]ambda'
      - 'could not be deserialized properly|Could not deserialize (class|function) ''|Incompatible safetensors file|Cannot load safetensors of unknown dtype|(from|by) the checkpoint .* was blocked to prevent arbitrary code execution'
    advice: >-
      Register the classes that the message names, with `torch.serialization.add_safe_globals` in PyTorch or
      `custom_objects` in Keras. If the format itself is refused, load the file with the version that wrote it and
      export it again. Pass `weights_only=False` or `safe_mode=False` only for a file that you trust.
    examples:
      - '_pickle.UnpicklingError: Weights only load failed. This file can still be loaded, to do so you have two options'
      - 'ValueError: File format not supported: filepath=models/base. Keras 3 only supports V3 `.keras` files and legacy H5 format files'
      - 'TypeError: Could not deserialize class ''Functional'' because its parent module keras.src.engine.functional cannot be imported.'

  - id: checkpoint_save_failed
    title: Failed to save checkpoint
    category: checkpoint
    severity: error
    blame: code
    retry: once
    exception_patterns:
      - 'Parent directory .* does not exist|RuntimeError: File .* cannot be opened'
      - 'Some tensors share memory|contained shared tensors|trying to save a non contiguous tensor|InvalidCheckpointError|Trying to save an outdated checkpoint|StepAlreadyExistsError'
      - 'Checkpoint already exists and|Checkpoint directory .* already exists\. Please manually|Invalid filepath extension for saving|The filename must end in `\.weights\.|Cannot save multiple tensors or storages that view the same data'
      - 'Save failed: \d+/\d+ params are missing|Timed out waiting for array_metadatas base directory'
    advice: >-
      Check that the target folder exists and is writable on every node, and that the step or file name is new and has
      the extension that the library wants. If the message names shared or non-contiguous tensors, save copies made
      with `.clone().contiguous()`.
    examples:
      - 'RuntimeError: Parent directory runs/exp1 does not exist.'
      - 'RuntimeError: Some tensors share memory, this will lead to duplicate memory on disk and potential differences when loading them again'
      - 'ValueError: The filename must end in `.weights.h5`. Received: filepath=best.h5'
      - 'ValueError: Save failed: 3/120 params are missing in checkpoint:'
