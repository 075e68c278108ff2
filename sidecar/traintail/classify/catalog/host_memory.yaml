rules:
  - id: oom_killed
    title: OOM-killed for exceeding the memory limit
    category: host_memory
    severity: fatal
    blame: code
    priority: 1
    traits: [verdict]
    outcomes: [OOMKilled, OUT_OF_MEMORY]
    patterns:
      - 'Detected \d+ oom[-_]kill event'
      - 'srun: error: (?P<node>[^\s:]+): tasks? [\d,-]+: Out Of Memory'
      - 'Exceeded (job|step) memory limit\.?$'
      - '(Job|Step|StepId=) ?\S+ exceeded (virtual )?memory limit'
      - 'TERM_(MEMLIMIT|SWAP): job killed'
      - 'PBS: job killed: p?v?mem\b'
      - 'has exceeded memory allocation on node'
      - 'exceeds (job|master) hard limit "[hs]_(vmem|rss)"'
      - '(?i)^(reason|status|state):\s+"?OOMKilled'
      - '^\S+\s+\d+/\d+\s+OOMKilled\s'
      - '(?i)\b(container|pod)\b.* (was|reason:?) OOMKilled'
      - '^State: OUT_OF_MEMORY'
      - 'Job has gone over (cgroup )?memory limit'
    advice: >-
      Ask for more host RAM (--mem in Slurm, resources.limits.memory in Kubernetes), or lower num_workers. If use grows with time,
      look for something that is kept from every step, or for a data set that each process holds in full.
    examples:
      - 'slurmstepd: error: Detected 1 oom_kill event in StepId=812.batch. Some of the step tasks have been OOM Killed.'
      - 'slurmstepd: error: Detected 2 oom-kill event(s) in step 812.0 cgroup.'
      - 'srun: error: gpu07: task 3: Out Of Memory'
      - 'slurmstepd: error: Exceeded job memory limit'
      - 'slurmstepd: error: Job 812 exceeded memory limit (8412160 > 8388608), being killed'
      - 'TERM_MEMLIMIT: job killed after reaching LSF memory usage limit.'
      - '=>> PBS: job killed: mem 9437184kb exceeded limit 8388608kb'
      - 'Job 812.pbs has exceeded memory allocation on node gpu07'
      - 'job 812 exceeds job hard limit "h_vmem" of queue "gpu.q@gpu07" (9437184.0 > limit:8388608.0) - sending SIGKILL'
      - 'Reason:       OOMKilled'
      - 'bert-worker-0   0/1   OOMKilled   0   12m'
      - 'Container trainer was OOMKilled'
      - 'State: OUT_OF_MEMORY (exit code 0)'
      - 'Job has gone over cgroup memory limit of 8192 megabytes.'
    counterexamples:
      - 'slurmstepd: error: Exceeded step memory limit at some point.'

  - id: process_killed
    title: Killed by SIGKILL
    category: host_memory
    severity: fatal
    blame: unknown
    retry: stop
    traits: [signal_only]
    outcomes: [137, Vanished]
    patterns:
      - '(^|[\d\]])Killed(: 9)?$'
      - '(: line \d+: +\d+|^\[\d+\][+-]?( +\d+)?) +Killed( |$)'
      - '^(zsh:|\[\d+\] +(\+ )?\d+) killed  '
      - 'Signal 9 \(SIGKILL\) received by PID'
      - 'failed \(exitcode: (-9|137)\)'
      - 'Worker exited with exitcode (-9|137)\b'
      - 'process (?P<rank>\d+) terminated with signal SIGKILL'
      - 'died with <Signals\.SIGKILL'
      - 'exits with return code = (-9|137)\b'
      - 'is killed by signal: Killed'
      - 'srun: error: (?P<node>[^\s:]+): tasks? [\d,-]+: Killed'
      - 'process rank (?P<rank>\d+) with PID \d+ on node (?P<node>\S+) exited on signal 9\b'
      - 'rank (?P<rank>\d+) died from signal 9\b'
      - 'KILLED BY SIGNAL: 9\b'
      - 'WITH THE EXIT STRING: Killed'
      - '([Ee]xited|finished|failed|terminated) with exit code:? (-9|137)\b'
      - '(^|\d )已杀死( |$)'
      - 'status failed cmd .* code -9 log'
      - 'terminated with code (-9|137)\b'
    exception_patterns:
      - 'returned non-zero exit status (-9|137)\b'
      - 'exit codes of the workers are \{SIGKILL'
      - 'exited prematurely: signal 9\b'
    advice: >-
      Confirm an out-of-memory kill with `dmesg -T | grep -i 'killed process'` on the node, or with `sacct -j JOB -o
      State,MaxRSS`. If it was one, ask for more host RAM or load less per process. Otherwise a person, a launcher or the
      scheduler sent the signal.
    examples:
      - 'Killed'
      - 'run.sh: line 9:  4711 Killed                  python train.py'
      - 'zsh: killed     python train.py'
      - 'Signal 9 (SIGKILL) received by PID 4711'
      - 'failed (exitcode: -9) local_rank: 0 (pid: 4711) of binary: /usr/bin/python3'
      - 'Worker exited with exitcode 137'
      - 'torch.multiprocessing.spawn.ProcessExitedException: process 1 terminated with signal SIGKILL'
      - "subprocess.CalledProcessError: Command '['python', 'train.py']' died with <Signals.SIGKILL: 9>."
      - "['python', '-u', 'train.py', '--local_rank=7'] exits with return code = -9"
      - 'RuntimeError: DataLoader worker (pid 4711) is killed by signal: Killed.'
      - 'srun: error: gpu07: task 0: Killed'
      - 'mpirun noticed that process rank 2 with PID 0 on node gpu07 exited on signal 9 (Killed).'
      - 'rank 5 died from signal 9'
      - '=   KILLED BY SIGNAL: 9 (Killed)'
      - 'YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Killed (signal 9)'
      - 'srun: error: gpu07: task 0: Exited with exit code 137'
      - "subprocess.CalledProcessError: Command 'train.sh' returned non-zero exit status 137."
      - 'joblib.externals.loky.process_executor.TerminatedWorkerError: The exit codes of the workers are {SIGKILL(-9)}'
      - 'billiard.exceptions.WorkerLostError: Worker exited prematurely: signal 9 (SIGKILL).'
      - 'run.sh: 行 9:  4711 已杀死               python train.py'
      - 'Container rank 0 status failed cmd [''python'', ''train.py''] code -9 log log/workerlog.0'
      - 'Child process with PID 4711 terminated with code -9. Forcefully terminating all other processes to avoid zombies'
    counterexamples:
      - 'Killed 3 idle workers'

  - id: host_allocation_failed
    title: Cannot allocate host memory
    category: host_memory
    severity: error
    blame: code
    priority: 1
    patterns:
      - "DefaultCPUAllocator: (can't allocate|not enough) memory"
      - '^(std::bad_alloc|St9bad_alloc)$'
      - 'fork: (retry: )?Cannot allocate memory'
      - 'cannot allocate memory for thread-local data'
      - 'OpenBLAS error: Memory allocation still failed'
      - '^memory allocation of \d+ bytes failed'
      - '^LLVM ERROR: out of memory'
      - 'java\.lang\.OutOfMemoryError: '
    exception_patterns:
      - '^([\w.]+\.)?(_?Array|Arrow)?MemoryError\b'
      - 'Unable to allocate [\d.]+ ?\w+ for an array'
      - 'Cannot allocate memory'
      - 'std::bad_alloc'
      - '(m|re)alloc of size \d+ failed'
      - 'OOM when allocating tensor .*device:CPU:\d+ by allocator (cpu|mklcpu)'
      - 'The paging file is too small'
      - 'Failed to allocate CPU Memory'
      - 'Fail to alloc memory of \d+ size'
      - '\(-4:Insufficient memory\) Failed to allocate'
      - 'C error: out of memory'
      - 'failed to map segment from shared object'
      - '\[enforce fail at (CPUAllocator|alloc_cpu)\.cpp:\d+\] (posix_memalign|err == 0|data\b)|\$ Torch: not enough memory'
      - 'Out of memory allocating \d+ bytes'
      - 'Not enough host memory|Too large swap space|NRT_FAIL_HOST_MEM_ALLOC|_ERROR_OUT_OF_HOST_MEMORY'
      - 'Ran out of memory in memory space host'
    unless: ['thrust::|cudaError|CUDA error|rmm::|static TLS|ibv_\w+|NCCL']
    advice: >-
      Check the size that was asked for, since an absurd one points to a wrong shape. Otherwise load the data in pieces, lower
      num_workers, or ask for more host RAM. If RAM is free, check `ulimit -v` and vm.max_map_count.
    examples:
      - "RuntimeError: [enforce fail at alloc_cpu.cpp:117] err == 0. DefaultCPUAllocator: can't allocate memory: you tried to allocate 68719476736 bytes."
      - "terminate called after throwing an instance of 'std::bad_alloc'\n  what():  std::bad_alloc"
      - 'run.sh: fork: Cannot allocate memory'
      - 'cannot allocate memory for thread-local data: ABORT'
      - 'OpenBLAS error: Memory allocation still failed after 10 retries, giving up.'
      - 'memory allocation of 4294967296 bytes failed'
      - 'LLVM ERROR: out of memory'
      - 'java.lang.OutOfMemoryError: Java heap space'
      - "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\n    load()\nMemoryError"
      - 'numpy.core._exceptions._ArrayMemoryError: Unable to allocate 74.5 GiB for an array with shape (100000, 100000) and data type float64'
      - 'OSError: [Errno 12] Cannot allocate memory'
      - 'pyarrow.lib.ArrowMemoryError: realloc of size 4294967296 failed'
      - 'ResourceExhaustedError: OOM when allocating tensor with shape[9000,9000] and type float on /job:localhost/replica:0/task:0/device:CPU:0 by allocator cpu'
      - 'OSError: [WinError 1455] The paging file is too small for this operation to complete.'
      - 'mxnet.base.MXNetError: Failed to allocate CPU Memory'
      - 'RuntimeError: (ResourceExhausted) Fail to alloc memory of 4294967296 size, error code is 12.'
      - "cv2.error: OpenCV(4.8.0) alloc.cpp:73: error: (-4:Insufficient memory) Failed to allocate 6220800 bytes in function 'OutOfMemoryError'"
      - 'pandas.errors.ParserError: Error tokenizing data. C error: out of memory'
      - 'ImportError: libtorch_cuda.so: failed to map segment from shared object'
      - 'RuntimeError: [enforce fail at CPUAllocator.cpp:56] posix_memalign(&data, gAlignment, nbytes) == 0. 12 vs 0'
      - 'jaxlib.xla_extension.XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory allocating 68719476736 bytes.'
      - 'ValueError: Not enough host memory available. Requesting 200.00 GB but only have 90.00 GB free.'
      - 'jax.errors.JaxRuntimeError: RESOURCE_EXHAUSTED: XLA:TPU compile permanent error. Ran out of memory in memory space host.'
    counterexamples:
      - 'MemoryError: std::bad_alloc: out_of_memory: CUDA error at: cuda_memory_resource.hpp:70: cudaErrorMemoryAllocation'

  - id: shared_memory_exhausted
    title: Out of shared memory (/dev/shm)
    category: host_memory
    severity: error
    blame: environment
    priority: 2
    patterns:
      - 'Unexpected bus error encountered in worker'
      - 'DataLoader worker \(pid \d+\) is killed by signal: Bus error'
      - 'unable to write to file </torch_'
      - 'Error while creating shared memory segment'
      - '(failed to extend|posix_fallocate failed|Failed to allocate).*/dev/shm/nccl-'
      - 'DataLoader process \(pid \d+\) exited is killed by signal: Bus error'
    exception_patterns:
      - 'workers are out of shared memory|insufficient shared memory'
      - 'unable to (allocate shared memory|resize file <(/torch_|filename not specified))'
      - "No space left on device: '/(dev/shm|psm_)"
      - "Couldn't open shared (file mapping|event)"
      - 'exceeds /dev/shm size|(?i:insufficient|not enough) space in /dev/shm'
    advice: >-
      Enlarge /dev/shm with --shm-size in Docker, or with an emptyDir of medium Memory in Kubernetes; a default container has 64
      MB. Loader workers, NCCL and Ray pass data through it, so a lower num_workers or prefetch_factor can also help.
    examples:
      - 'ERROR: Unexpected bus error encountered in worker. This might be caused by insufficient shared memory (shm).'
      - "RuntimeError: DataLoader worker (pid 4711) is killed by signal: Bus error. It is possible that dataloader's workers are out of shared memory."
      - 'RuntimeError: unable to write to file </torch_4711_2193_0>: No space left on device (28)'
      - 'Error while creating shared memory segment /dev/shm/nccl-Ab12Cd (size 9637888)'
      - 'NCCL WARN Error: failed to extend /dev/shm/nccl-Ab12Cd to 9637892 bytes'
      - 'SystemError: (Fatal) DataLoader process (pid 4711) exited is killed by signal: Bus error.'
      - 'RuntimeError: unable to allocate shared memory(shm) for file </torch_4711_2193_0>: No space left on device (28)'
      - "OSError: [Errno 28] No space left on device: '/dev/shm/cache'"
      - "RuntimeError: Couldn't open shared file mapping: <torch_4711_2193>, error code: <1455>"
      - 'ValueError: The configured object store size (20.0 GB) exceeds /dev/shm size (0.06 GB).'

  - id: semaphore_space_exhausted
    title: No space left in /dev/shm for a semaphore
    category: host_memory
    severity: error
    blame: environment
    priority: 2
    exception_patterns:
      - 'No space left on device'
    frames: ['multiprocessing/synchronize\.py']
    advice: >-
      Run `df -h /dev/shm`, then enlarge that mount or delete what your dead jobs left there. Python's multiprocessing keeps its
      locks in it, so the disk is not what is full.
    examples:
      - |-
        Traceback (most recent call last):
          File "/usr/lib/python3.11/multiprocessing/synchronize.py", line 57, in __init__
            sl = self._semlock = _multiprocessing.SemLock(
        OSError: [Errno 28] No space left on device

  - id: ray_out_of_memory
    title: Ray node or object store out of memory
    category: host_memory
    severity: error
    blame: code
    priority: 2
    patterns:
      - 'killed due to the node running low on memory'
      - 'Workers \(tasks / actors\) killed due to memory pressure'
      - 'More than \d+% of the memory on node \S+ is used'
    exception_patterns:
      - 'ray\.exceptions\.(OutOfMemoryError|ObjectStoreFullError)'
      - 'object store memory size is greater than the total available memory|amount of memory on this node available for tasks and actors'
    advice: >-
      Run fewer tasks per node, offload less to the CPU, or use nodes with more RAM; the memory monitor's report lists the largest
      processes. If the message is about the object store, fit object_store_memory to the node and use `ray memory` to see what
      fills it.
    examples:
      - 'ray.exceptions.OutOfMemoryError: Task was killed due to the node running low on memory.'
      - '2 Workers (tasks / actors) killed due to memory pressure (OOM), 0 Workers crashed due to other reasons at node'
      - 'ray.memory_monitor.RayOutOfMemoryError: More than 95% of the memory on node gpu07 is used (61.2 / 64.0 GB).'
      - 'ray.exceptions.ObjectStoreFullError: Failed to put object 00ff in object store because it is full.'
      - 'ValueError: The requested object store memory size is greater than the total available memory.'

  - id: thread_limit_reached
    title: Cannot start a new thread or process
    category: host_memory
    severity: error
    blame: environment
    retry: once
    patterns:
      - 'libgomp: Thread creation failed'
      - 'blas_thread_init: pthread_create failed'
      - 'OMP: Error #34: System unable to allocate'
      - 'fork: (retry: )?Resource temporarily unavailable'
      - 'TERM_(PROCESS|THREAD)LIMIT: job killed'
    exception_patterns:
      - "can't start new thread"
      - 'creation via pthread_create\(\) failed'
      - 'ThreadPoolBuildError .*(Resource temporarily unavailable|WouldBlock)'
    advice: >-
      Set OMP_NUM_THREADS=1 and lower num_workers, since each process starts a thread per core by default. If the job needs that
      many, raise `ulimit -u`, `ulimit -v` or the pod's PID limit.
    examples:
      - 'libgomp: Thread creation failed: Resource temporarily unavailable'
      - 'OpenBLAS blas_thread_init: pthread_create failed for thread 9 of 64: Resource temporarily unavailable'
      - 'OMP: Error #34: System unable to allocate necessary resources for OMP thread:'
      - 'run.sh: fork: retry: Resource temporarily unavailable'
      - 'TERM_THREADLIMIT: job killed after reaching LSF thread limit.'
      - "RuntimeError: can't start new thread"
      - 'F0101 10:00:00.000000  4711 env.cc:93] Check failed: ret == 0 (11 vs. 0)Thread tf_data creation via pthread_create() failed.'
      - 'pyo3_runtime.PanicException: The global thread pool has not been initialized.: ThreadPoolBuildError { kind: IOError(Os { code: 11, kind: WouldBlock }) }'
