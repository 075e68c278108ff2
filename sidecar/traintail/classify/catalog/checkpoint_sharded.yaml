# Sharded and asynchronous checkpoints, and the files that are saved beside the weights.
rules:
  - id: checkpoint_sharding_invalid
    title: Invalid sharding in distributed checkpoint
    category: checkpoint
    severity: error
    blame: code
    exception_patterns:
      - 'Failed to validate global plan|Key\(s\) present in other ranks but not this one|Could not find shard at '''
      - 'Invalid sharding pattern validation|Invalid access pattern(:| for )|Duplicate ShardedObject keys|Missing (object )?shards after fully parallel loading'
      - 'ArrayMetadata Store contains different|Cannot serialize host local (jax\.Array|arrays)'
    advice: >-
      Print each rank's keys, shapes and offsets for the state dict that is saved or loaded, and compare them. Every
      rank has to take part, and the shards of each tensor have to cover it exactly once.
    examples:
      - 'ValueError: Failed to validate global plan'
      - 'CheckpointingException: Invalid access pattern: 4 ShardedObject are missing.'
      - 'ValueError: Cannot serialize host local arrays.'

  - id: checkpoint_async_save_failed
    title: Asynchronous checkpoint save failed or timed out
    category: checkpoint
    severity: error
    blame: unknown
    retry: retry
    priority: -1
    exception_patterns:
      - 'Checkpoint background process is dead|while waiting for response from checkpointer process|Timed out while waiting for async_\w+_complete barrier|Unmatched async calls'
    advice: >-
      Save synchronously once, so that the writer's own error shows in the rank's traceback. Check the host's memory
      and the speed of the checkpoint storage, and resume only from a checkpoint that was completed.
    examples:
      - 'RuntimeError: Checkpoint background process is dead. Exit code: 1'
      - 'TimeoutError: Timed out while waiting for async_write_complete barrier.'

  - id: checkpoint_not_gathered
    title: Sharded weights were not gathered for saving
    category: checkpoint
    severity: error
    blame: code
    exception_patterns:
      - 'Cannot get 16bit model weights because|save_only_model option is not compatible with FSDP state dict type'
    advice: >-
      Gather the full state dict on all ranks before saving it. With ZeRO stage 3, set
      `stage3_gather_16bit_weights_on_model_save` to true, or run `zero_to_fp32.py` on the checkpoint afterwards. With
      FSDP, use the `FULL_STATE_DICT` state dict type.
    examples:
      - 'ValueError: Cannot get 16bit model weights because `stage3_gather_16bit_weights_on_model_save` in DeepSpeed config is False.'

  - id: tokenizer_files_unusable
    title: Tokenizer files are missing or corrupt
    category: checkpoint
    severity: error
    blame: data
    exception_patterns:
      - '^TypeError: (not a string$|expected str, bytes or os\.PathLike object, not NoneType|stat: path should be .* not NoneType)|''NoneType'' object has no attribute ''endswith'''
      - '^Exception: (EOF while parsing|expected value) .*line \d+ column \d+'
    frames:
      - 'sentencepiece/__init__\.py|transformers/(models/\w+/)?(tokenization_\w+|convert_slow_tokenizer)\.py\S* line \d+, in (__init__|get_spm_processor|convert_slow_tokenizer|convert_to_native_format)|Tokenizer(Fast)?\.from_file\('
    advice: >-
      Copy the tokenizer's files, such as `tokenizer.json` and `tokenizer.model`, from the base model into the folder
      that the job loads. Call `tokenizer.save_pretrained` whenever you save the model, since saving the weights does
      not write them.
    examples:
      - |-
        Traceback (most recent call last):
          File "/venv/sentencepiece/__init__.py", line 42, in LoadFromFile
            return load(self, arg)
        TypeError: not a string
      - |-
        Traceback (most recent call last):
          File "train.py", line 42, in main
            tokenizer = Tokenizer.from_file(path)
        Exception: EOF while parsing a value at line 1 column 0
    counterexamples:
      - |-
        Traceback (most recent call last):
          File "train.py", line 42, in main
            open(args.log)
        TypeError: expected str, bytes or os.PathLike object, not NoneType

  - id: checkpoint_not_resumed
    title: No checkpoint found, so training starts from scratch
    category: checkpoint
    severity: warning
    blame: data
    patterns:
      - 'will not load any checkpoints and will start from random'
      - 'Unable to find latest file at \S+ if trying to load latest'
    advice: >-
      Check the load path if this run was meant to resume, and stop it before it overwrites newer checkpoints. A first
      run prints this too. In Megatron, `--exit-on-missing-checkpoint` stops the job instead.
    examples:
      - 'will not load any checkpoints and will start from random'
      - 'Unable to find latest file at runs/exp1/latest, if trying to load latest checkpoint please ensure this file exists'
