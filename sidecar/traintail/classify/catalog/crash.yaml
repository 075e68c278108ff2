rules:
  - id: segmentation_fault
    title: Segmentation fault
    category: crash
    severity: fatal
    blame: unknown
    outcomes: [139]
    patterns:
      - '(^|[\d\]])Segmentation fault(: 11| +\(core dumped\).*)?$'
      - '(: line \d+: +\d+|^\[\d+\][+-]?( +\d+)?|^zsh:) +[Ss]egmentation fault'
      - 'Segmentation fault \(core dumped\)($|[^ ]|  | [^a-z]| \S*python)'
      - 'srun: error: (?P<node>[^\s:]+): tasks? [\d,-]+: Segmentation fault'
      - '(Fatal Python error|Fatal Error|Signal|killed by signal|EXIT STRING|signal termination): Segmentation fault'
      - 'Caught (error: Segmentation fault|signal 11 \()'
      - 'Signal 11 \(SIGSEGV\) received'
      - '\*\*\* SIGSEGV .*received (by PID|at time)'
      - '`Segmentation fault` is detected'
      - 'Unexpected segmentation fault encountered in worker'
      - 'process rank (?P<rank>\d+) with PID \d+ on node (?P<node>\S+) exited on signal 11\b'
      - '(died from signal|KILLED BY SIGNAL:|Received signal) 11\b'
      - 'failed \(exitcode: (-11|139|3221225477)\)'
      - '(process (?P<rank>\d+) terminated with signal |died with <Signals\.)SIGSEGV'
      - '(exits with return code =|exited with exitcode|terminated with code) (-11|139)\b'
      - '([Ee]xited|finished|terminated) with exit code (-11|139|-1073741819|3221225477)\b'
      - 'Windows fatal exception: (access violation|stack overflow)'
      - '!!!!!!! Segfault encountered'
      - '(^|\d )段错误( |\(|（|$)'
      - 'A serious error \(Segmentation fault\) is detected'
    exception_patterns:
      - '^Segmentation fault'
      - 'SIGSEGV\(-11\)|returned non-zero exit status (-11|139|3221225477)\b'
    advice: >-
      Run with `PYTHONFAULTHANDLER=1` to see the Python line, and check the version of the library that it calls. Native
      code touched memory that it does not own, often because an extension was built for another version of the
      framework.
    examples:
      - 'Segmentation fault (core dumped)'
      - 'run.sh: line 9:  4711 Segmentation fault      python train.py'
      - 'srun: error: gpu07: task 2: Segmentation fault'
      - 'Fatal Python error: Segmentation fault'
      - 'Caught signal 11 (Segmentation fault: address not mapped to object at address 0x8)'
      - 'Signal 11 (SIGSEGV) received by PID 4711'
      - '*** SIGSEGV (@0x0) received by PID 4711 (TID 0x7f00aa) from PID 0; stack trace: ***'
      - 'FatalError: `Segmentation fault` is detected by the operating system.'
      - 'ERROR: Unexpected segmentation fault encountered in worker.'
      - 'mpirun noticed that process rank 2 with PID 0 on node gpu07 exited on signal 11 (Segmentation fault).'
      - 'rank 5 died from signal 11 and dumped core'
      - 'failed (exitcode: -11) local_rank: 0 (pid: 4711) of binary: /usr/bin/python3'
      - 'torch.multiprocessing.spawn.ProcessExitedException: process 1 terminated with signal SIGSEGV'
      - "['python', '-u', 'train.py'] exits with return code = -11"
      - 'Process finished with exit code 139 (interrupted by signal 11: SIGSEGV)'
      - 'Windows fatal exception: access violation'
      - '!!!!!!! Segfault encountered !!!!!!!'
      - "subprocess.CalledProcessError: Command 'train.sh' returned non-zero exit status 139."
      - '段错误 (核心已转储)'
      - 'FatalError: A serious error (Segmentation fault) is detected by the operating system.'

  - id: bus_error
    title: Bus error
    category: crash
    severity: fatal
    blame: unknown
    outcomes: [135]
    patterns:
      - '(^|[\d\]]|: line \d+: +\d+ )Bus error(: 10| +\(core dumped\)|  |$)'
      - '(Fatal Python error|Signal|tasks? [\d,-]+|EXIT STRING): Bus error'
      - '(Caught|exited on) signal 7 \(Bus error'
      - 'Signal 7 \(SIGBUS\) received'
      - '\*\*\* SIGBUS .*received (by PID|at time)'
      - 'failed \(exitcode: (-7|135)\)'
      - '(process (?P<rank>\d+) terminated with signal |died with <Signals\.)SIGBUS'
      - '(exits with return code =|exited with exitcode|xited with exit code) (-7|135)\b'
    exception_patterns:
      - '^Bus error|`Access to an undefined portion of a memory object` is detected'
    advice: >-
      Check whether /dev/shm is full, and whether a library or data file on shared storage was replaced while the job
      ran. A mapped file could not be read or written.
    examples:
      - 'Bus error (core dumped)'
      - 'srun: error: gpu07: task 2: Bus error (core dumped)'
      - 'Caught signal 7 (Bus error: nonexistent physical address)'
      - 'Signal 7 (SIGBUS) received by PID 4711'
      - '*** SIGBUS (@0x7f00aa) received by PID 4711 (TID 0x7f00bb) from PID 0; stack trace: ***'
      - 'failed (exitcode: -7) local_rank: 0 (pid: 4711) of binary: /usr/bin/python3'
      - 'torch.multiprocessing.spawn.ProcessExitedException: process 1 terminated with signal SIGBUS'
      - "['python', '-u', 'train.py'] exits with return code = -7"
      - 'FatalError: `Access to an undefined portion of a memory object` is detected by the operating system.'

  - id: illegal_instruction
    title: Illegal instruction
    category: crash
    severity: fatal
    blame: environment
    outcomes: [132]
    patterns:
      - '(^|[\d\]]|: line \d+: +\d+ )Illegal instruction(: 4| +\(core dumped\)|  |$)'
      - '(Fatal Python error|Signal|tasks? [\d,-]+|EXIT STRING|killed by signal): Illegal instruction'
      - '(Caught|exited on) signal 4 \(Illegal instruction'
      - 'Signal 4 \(SIGILL\) received'
      - 'failed \(exitcode: (-4|132)\)'
      - '(terminated with signal |died with <Signals\.)SIGILL'
      - '(exits with return code =|exited with exitcode|with exit code) (-4|132)\b'
    exception_patterns:
      - '^Illegal instruction$|`Illegal instruction` is detected'
    advice: >-
      Rebuild the library on the oldest node type, or keep the job to nodes with the instructions that it needs (AVX2,
      AVX-512). It was built for a newer CPU than this node's.
    examples:
      - 'Illegal instruction (core dumped)'
      - 'srun: error: gpu07: task 2: Illegal instruction (core dumped)'
      - 'Caught signal 4 (Illegal instruction: illegal operand)'
      - 'Signal 4 (SIGILL) received by PID 4711'
      - 'failed (exitcode: -4) local_rank: 0 (pid: 4711) of binary: /usr/bin/python3'
      - "subprocess.CalledProcessError: Command '['python', 'train.py']' died with <Signals.SIGILL: 4>."
      - "['python', '-u', 'train.py'] exits with return code = -4"
      - 'FatalError: `Illegal instruction` is detected by the operating system.'

  - id: arithmetic_signal
    title: Floating point exception
    category: crash
    severity: fatal
    blame: unknown
    retry: stop
    outcomes: [136]
    patterns:
      - '(^|[\d\]]|: line \d+: +\d+ )Floating point exception(: 8| *\(core dumped\)|  |$)'
      - '(Fatal Python error|Signal|tasks? [\d,-]+|EXIT STRING|killed by signal): Floating[ -]point exception'
      - '(Caught|exited on) signal 8 \(Floating point exception'
      - 'Signal 8 \(SIGFPE\) received'
      - 'failed \(exitcode: (-8|136)\)'
      - '(process (?P<rank>\d+) terminated with signal |died with <Signals\.)SIGFPE'
      - '(exits with return code =|exited with exitcode|with exit code) (-8|136)\b'
    exception_patterns:
      - '^Floating[ -]point exception$|`Erroneous arithmetic operation` is detected'
    advice: >-
      Look for an empty batch or a dimension of size 0, and for a cuBLAS older than the GPU. Native code divided an
      integer by zero; this is not a NaN.
    examples:
      - 'Floating point exception (core dumped)'
      - 'srun: error: gpu07: task 2: Floating point exception'
      - 'Caught signal 8 (Floating point exception: integer divide by zero)'
      - 'Signal 8 (SIGFPE) received by PID 4711'
      - 'failed (exitcode: -8) local_rank: 0 (pid: 4711) of binary: /usr/bin/python3'
      - 'torch.multiprocessing.spawn.ProcessExitedException: process 1 terminated with signal SIGFPE'
      - "['python', '-u', 'train.py'] exits with return code = -8"
      - 'FatalError: `Erroneous arithmetic operation` is detected by the operating system.'

  - id: heap_corruption
    title: Heap corruption (double free or invalid pointer)
    category: crash
    severity: fatal
    blame: unknown
    patterns:
      - 'double free or corruption \('
      - '(free|realloc|munmap_chunk)\(\): invalid (pointer|size|next size|old size)'
      - 'free\(\): (double free detected|corrupted unsorted)'
      - 'malloc(_consolidate)?\(\): (memory corruption|corrupted|invalid|unaligned|unsorted|mismatching|smallbin)'
      - 'corrupted (size vs\. prev_size|double-linked list)'
      - '\*\*\* (stack smashing|buffer overflow) detected \*\*\*'
      - 'Attempt to free invalid pointer'
    advice: >-
      Look for two builds of one library in the process, or an extension that was built against another version. The
      allocator found that native code had damaged its records.
    examples:
      - 'double free or corruption (!prev)'
      - 'free(): invalid pointer'
      - 'free(): double free detected in tcache 2'
      - 'malloc(): corrupted top size'
      - 'corrupted size vs. prev_size'
      - '*** stack smashing detected ***: terminated'
      - 'src/tcmalloc.cc:333] Attempt to free invalid pointer 0x7f00aa'

  - id: aborted
    title: Process aborted (SIGABRT)
    category: crash
    severity: fatal
    blame: unknown
    role: wrapper
    outcomes: [134]
    patterns:
      - '(^|[\d\]])Aborted +\(core dumped\)|^Aborted$|^Abort trap: 6'
      - ': line \d+: +\d+ Aborted  '
      - '(Fatal Python error|Signal|tasks? [\d,-]+|EXIT STRING|killed by signal): Aborted'
      - 'Signal 6 \(SIGABRT\) received'
      - '\*\*\* SIGABRT .*received (by PID|at time)'
      - '`Process abort signal` is detected'
      - 'exited on signal 6 \(Aborted'
      - '(terminated with signal |died with <Signals\.)SIGABRT'
      - '\*\*\* Check failure stack trace: \*\*\*'
      - 'A serious error \(Process abort signal\) is detected'
    advice: >-
      Read the lines just before, from the same rank, for the reason. Native code gave up and called `abort()`.
    examples:
      - 'Aborted (core dumped)'
      - 'run.sh: line 9:  4711 Aborted                 (core dumped) python train.py'
      - 'Fatal Python error: Aborted'
      - 'Signal 6 (SIGABRT) received by PID 4711'
      - '*** SIGABRT (@0x1267) received by PID 4711 (TID 0x7f00aa) from PID 4711; stack trace: ***'
      - 'FatalError: `Process abort signal` is detected by the operating system.'
      - 'mpirun noticed that process rank 2 with PID 0 on node gpu07 exited on signal 6 (Aborted).'
      - 'torch.multiprocessing.spawn.ProcessExitedException: process 1 terminated with signal SIGABRT'
      - '*** Check failure stack trace: ***'
      - 'FatalError: A serious error (Process abort signal) is detected by the operating system.'

  - id: native_terminate
    title: C++ terminate called
    category: crash
    severity: error
    blame: unknown
    role: wrapper
    patterns:
      - 'terminate called (without an active exception|recursively|after throwing)'
      - '^pure virtual method called'
      - 'FATAL: exception not rethrown'
    exception_patterns:
      - 'could not acquire lock for <_io\.BufferedWriter|PyGILState_Release|PyThreadState_Get: '
    advice: >-
      Look above for an earlier error, and close loaders and process groups before the script ends. A C++ exception went
      uncaught, or a native thread was still running at exit.
    examples:
      - 'terminate called without an active exception'
      - "terminate called after throwing an instance of 'c10::DistBackendError'"
      - 'pure virtual method called'
      - 'FATAL: exception not rethrown'
      - 'Fatal Python error: PyGILState_Release: thread state 0x7f00aa must be current when releasing'

  - id: nonzero_exit
    title: Non-zero exit status
    category: crash
    severity: error
    blame: unknown
    role: wrapper
    priority: -1
    patterns:
      - '^Process finished with exit code -?[1-9]'
      - '(?i)^(error: )?(command|container|job|process|training)( \S+)? (terminated|failed|exited) with exit code:? -?[1-9]'
      - '^Command exited with non-zero status [1-9]'
      - '`conda run .*` failed\. \(See above for error\)'
      - 'Back-off restarting failed container|Job has reached the specified backoff limit'
      - 'Kernel died while waiting for execute reply|DeadKernelError: Kernel died'
      - 'ExecuteUserScriptError:'
    advice: >-
      Read the lines before it, and the job's standard error if that goes to another file. The command failed for a
      reason that no rule knows.
    examples:
      - 'Process finished with exit code 1'
      - 'command terminated with exit code 2'
      - 'Command exited with non-zero status 1'
      - '`conda run python train.py` failed. (See above for error)'
      - 'Job has reached the specified backoff limit'
      - 'nbclient.exceptions.DeadKernelError: Kernel died'
      - 'ExecuteUserScriptError:'
    counterexamples:
      - 'Process finished with exit code 0'

  - id: traceback_cut_off
    title: Traceback cut off before its exception
    category: crash
    severity: error
    blame: unknown
    role: wrapper
    exception_patterns:
      - '^Traceback cut off before its exception'
    advice: >-
      Start from the last frame, which shows where it failed. The process was killed while it printed the traceback, or
      the rest went elsewhere.
    examples:
      - "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\n    fit()"
