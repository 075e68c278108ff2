# Disks and file systems that refuse a read or a write.
rules:
  - id: disk_full
    title: No space left on device
    category: storage
    severity: error
    blame: infrastructure
    retry: stop
    priority: 1
    patterns:
      - 'No space left on device'
    exception_patterns:
      - 'Not enough (free )?disk space|database or disk is full|OutOfDiskError|\bENOSPC\b|kind: StorageFull|not enough space on the disk|(?i)insufficient disk space'
    unless:
      - '/dev/shm|</torch_|(?i)shared memory|\bshm|inotify|semaphore'
    advice: >-
      Run `df -h PATH` and `df -i PATH` to see whether bytes or inodes ran out, and free some. Keep fewer checkpoints, or
      point TMPDIR and caches such as HF_HOME at a larger volume.
    examples:
      - 'OSError: [Errno 28] No space left on device'
      - 'OSError: Not enough disk space. Needed: 40.00 GiB (download: 10.00 GiB, generated: 30.00 GiB)'

  - id: disk_quota
    title: Disk quota exceeded
    category: storage
    severity: error
    blame: infrastructure
    retry: stop
    traits: [owner_acts]
    priority: 1
    patterns:
      - 'Disk quota exceeded'
    exception_patterns:
      - '\[Errno 122\]|\(os error 122\)|kind: (Filesystem)?QuotaExceeded'
    advice: >-
      Delete old checkpoints, and move caches such as HF_HOME out of the home folder. The quota can be on bytes or on the
      number of files, and `quota -s` or `lfs quota PATH` shows which is used up.
    examples:
      - 'OSError: [Errno 122] Disk quota exceeded'
      - 'safetensors_rust.SafetensorError: Error while serializing: IoError(Os { code: 122, kind: QuotaExceeded })'

  - id: write_failed
    title: File write failed
    category: storage
    severity: error
    blame: infrastructure
    retry: once
    traits: [owner_acts]
    patterns:
      - 'PytorchStreamWriter failed'
    exception_patterns:
      - 'inline_container\.cc.*unexpected pos \d+ vs'
      - 'OSError: \d+ requested and \d+ written|\[Errno 27\] File too large|file write failed|Error while serializing: (IoError|I/O error)|write\(\): fd \d+ failed|Error writing bytes to file'
      - 'basic_ios::clear: iostream error'
    advice: >-
      Check the free space and the quota of the target with `df -h PATH` and `quota -s`, since one of them has nearly always
      run out. Delete the half-written file, and do not resume from it.
    examples:
      - 'RuntimeError: [enforce fail at inline_container.cc:595] . PytorchStreamWriter failed writing file data/12: file write failed'
      - 'RuntimeError: [enforce fail at inline_container.cc:424] . unexpected pos 4096 vs 3984'
      - 'OSError: 4096 requested and 1024 written'
      - 'RuntimeError: basic_ios::clear: iostream error'

  - id: permission_denied
    title: Permission denied
    category: storage
    severity: error
    blame: environment
    exception_patterns:
      - 'Permission denied|^PermissionError|\[WinError 5\]|PermissionError at \S+ when downloading'
    unless:
      - 'publickey|(?i)\bsocket\b|\bbind\b|gs://|s3://|HTTP|Forbidden|Access ?Denied|wandb\.errors|CommError'
      - 'W&B|upsert'
    advice: >-
      Run `namei -l PATH` and compare the owners and modes with the output of `id` inside the job. Fix the permissions, or
      use a folder that the job's user owns.
    examples:
      - 'PermissionError: [Errno 13] Permission denied: ''/data/cache'''

  - id: read_only_file_system
    title: Read-only file system
    category: storage
    severity: error
    blame: environment
    exception_patterns:
      - 'Read-only file system|attempt to write a readonly database'
    advice: >-
      Point outputs and caches at a writable volume. If this one should be writable, check its options with `findmnt -T
      PATH`, and `dmesg` for errors that made the kernel remount it.
    examples:
      - 'OSError: [Errno 30] Read-only file system: ''/data/cache'''

  - id: stale_file_handle
    title: Stale file handle or lost network mount
    category: storage
    severity: error
    blame: infrastructure
    patterns:
      - 'Stale (NFS )?file handle'
    exception_patterns:
      - '\[Errno 107\] Transport endpoint is not connected: |Cannot send after transport endpoint shutdown|\[Errno 112\] Host is down:'
      - '\[Errno 110\] Connection timed out: ''/'
    advice: >-
      Run `stat PATH` on this node to check that the mount still answers, and have it remounted if not. A handle also goes
      stale when another node replaces the file, so keep caches that many ranks rewrite on a local disk.
    examples:
      - 'OSError: [Errno 116] Stale file handle'
      - 'OSError: [Errno 107] Transport endpoint is not connected: ''/mnt/bucket/train'''
      - 'TimeoutError: [Errno 110] Connection timed out: ''/mnt/shared/0017.jpg'''

  - id: io_error
    title: Input/output error
    category: storage
    severity: error
    blame: infrastructure
    exception_patterns:
      - 'Input/output error|Remote I/O error|disk I/O error|Structure needs cleaning|\[Errno 5\]'
    unless:
      - '(?i)\bucx\b|\bibv_|nccl'
    advice: >-
      Check `dmesg -T` on this node for disk or network file system errors, then run the job again. If the same file fails
      on other nodes too, restore it from a copy.
    examples:
      - 'OSError: [Errno 5] Input/output error: ''/data/train/0017.npy'''

  - id: too_many_open_files
    title: Too many open files
    category: storage
    severity: error
    blame: environment
    priority: 1
    patterns:
      - 'Too many open files'
    exception_patterns:
      - 'received \d+ items of ancdata'
    advice: >-
      Raise the limit with `ulimit -n 65536` before the job starts, and look for files that are never closed. With
      DataLoader workers, call torch.multiprocessing.set_sharing_strategy('file_system') and do not keep the batches'
      tensors.
    examples:
      - 'OSError: [Errno 24] Too many open files'
      - 'RuntimeError: received 0 items of ancdata'

  - id: file_lock_failed
    title: Unable to lock file
    category: storage
    severity: error
    blame: environment
    retry: once
    exception_patterns:
      - '[Uu]nable to lock (the )?file|No locks available|database is locked|The file lock .* could not be acquired|does not appear to support flock|file locking disabled on this file system'
    advice: >-
      Give each job its own copy of the file or cache, on a local disk. Another process holds the lock, or this file system
      has no locks. For an HDF5 file that is only read, set HDF5_USE_FILE_LOCKING=FALSE.
    examples:
      - 'BlockingIOError: [Errno 11] Unable to open file (unable to lock file, errno = 11, error message = ''Resource temporarily unavailable'')'

  - id: path_operation_failed
    title: Cannot create, move or remove a path
    category: storage
    severity: error
    blame: environment
    retry: once
    priority: -1
    exception_patterns:
      - '\[Errno 16\] Device or resource busy: |\[Errno 39\] Directory not empty|\[Errno 18\] Invalid cross-device link|\[Errno 36\] File name too long|\[Errno 95\] Operation not supported: |No usable temporary directory found|Failed to create a (directory|NewWriteableFile)'
    advice: >-
      Check the path against the reason in the message: it may be in use, too long or on another file system. On a shared
      volume, let only one rank delete or rename, and close files before removing their folder.
    examples:
      - 'OSError: [Errno 39] Directory not empty: ''runs/exp1/tmp'''

  - id: compile_cache_file_missing
    title: File missing from the Triton or Inductor cache
    category: storage
    severity: error
    blame: environment
    retry: retry
    priority: 1
    exception_patterns:
      - 'No such file or directory: ''[^'']*(/\.triton/|(triton|inductor|torch_compile)[_-]cache|/torchinductor_|\.(cubin|ttir|ttgir|llir|hsaco)\b)'
    advice: >-
      Point TRITON_CACHE_DIR and TORCHINDUCTOR_CACHE_DIR at a local disk, with a folder for each rank, and delete the old
      cache. Another process replaced or removed the file while this one was compiling or loading it.
    examples:
      - 'FileNotFoundError: [Errno 2] No such file or directory: ''/home/me/.triton/cache/AB12/add_kernel.json.tmp.pid_41_7'''
    counterexamples:
      - 'FileNotFoundError: [Errno 2] No such file or directory: ''data/triton/train.json'''
