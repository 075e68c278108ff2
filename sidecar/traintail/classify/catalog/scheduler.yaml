rules:
  - id: time_limit
    title: Job time limit reached
    category: scheduler
    severity: fatal
    blame: scheduler
    priority: 1
    traits: [verdict]
    outcomes: [TIMEOUT, DEADLINE, DeadlineExceeded]
    patterns:
      - 'CANCELLED AT .* DUE TO TIME LIMIT'
      - 'has exceeded its time limit and its allocation has been revoked'
      - 'TERM_(RUNLIMIT|CPULIMIT|DEADLINE|WINDOW): job killed'
      - 'PBS: job killed: (walltime|cput)'
      - 'exceeded hard wallclock time'
      - 'failed +\d+ *: qmaster enforced h_rt'
      - '(Job|Pod) was active (on the node )?longer than (the )?specified deadline'
      - '^State: TIMEOUT \(exit code'
      - 'CPU time limit exceeded( \(core dumped\)|$)'
    exception_patterns:
      - 'Job not requeued because: timed-out'
    advice: >-
      Ask for more time (--time in Slurm, activeDeadlineSeconds in Kubernetes), or resume from the last checkpoint. If the
      job should have finished by then, check whether it hung after its last progress line.
    examples:
      - 'slurmstepd: error: *** JOB 812 ON gpu07 CANCELLED AT 2025-03-01T10:00:00 DUE TO TIME LIMIT ***'
      - 'salloc: Job 812 has exceeded its time limit and its allocation has been revoked.'
      - 'TERM_RUNLIMIT: job killed after reaching LSF run time limit.'
      - '=>> PBS: job killed: walltime 3642 exceeded limit 3600'
      - 'job 812.1 exceeded hard wallclock time - initiate terminate method'
      - 'failed       37  : qmaster enforced h_rt, h_cpu, or h_vmem limit'
      - 'Job was active longer than specified deadline'
      - 'State: TIMEOUT (exit code 0)'
      - 'CPU time limit exceeded (core dumped)'
      - 'submitit.core.utils.UncompletedJobError: Job not requeued because: timed-out and not checkpointable.'

  - id: preempted
    title: Job preempted or requeued
    category: scheduler
    severity: fatal
    blame: scheduler
    priority: 1
    traits: [verdict, preemption]
    outcomes: [PREEMPTED, REQUEUED, Preempted]
    patterns:
      - 'CANCELLED AT .* DUE TO (PREEMPTION|JOB REQUEUE)'
      - 'TERM_(PREEMPT|REQUEUE_ADMIN|REQUEUE_OWNER|LOAD|RC_RECLAIM): job killed'
      - 'Preempted by (a )?(pod )?\S+ on node (?P<node>\S+)'
      - 'Preempted (in order to admit|to accommodate) a'
      - "the actor's node was preempted"
      - '^State: PREEMPTED'
    exception_patterns:
      - 'ray\.train\.[\w.]*PreemptionError'
    advice: >-
      Resume from the last checkpoint, unless the scheduler has already requeued the job. Its nodes were taken back, so save
      more often or use a queue that cannot be preempted.
    examples:
      - 'slurmstepd: error: *** JOB 812 ON gpu07 CANCELLED AT 2025-03-01T10:00:00 DUE TO PREEMPTION ***'
      - 'error: *** STEP 812.0 ON gpu07 CANCELLED AT 2025-07-01T10:00:00 DUE TO JOB REQUEUE ***'
      - 'TERM_PREEMPT: job killed after preemption.'
      - 'Preempted by pod 5f1c2a on node gpu07'
      - 'Preempted to accommodate a workload (UID: 5f1c2a) due to prioritization in the ClusterQueue'
      - "the actor's node was preempted: spot instance reclaimed"
      - 'State: PREEMPTED (exit code 0)'
      - 'ray.train.PreemptionError: Training was interrupted by node preemption.'

  - id: pod_evicted
    title: Pod evicted
    category: scheduler
    severity: fatal
    blame: scheduler
    traits: [verdict, preemption]
    outcomes: [Evicted]
    patterns:
      - 'The node was low on resource: '
      - 'Pod ephemeral local storage usage exceeds'
      - 'exceeded its local ephemeral storage limit'
      - 'Usage of EmptyDir volume "[^"]*" exceeds the limit'
      - 'Pod was terminated in response to imminent node shutdown'
      - '^(Reason|Status): +Evicted$'
    advice: >-
      Run `kubectl describe pod POD` to see which resource ran short, or whether the node shut down. Set the pod's requests
      to what the job really uses, and keep caches and checkpoints on a persistent volume.
    examples:
      - 'The node was low on resource: ephemeral-storage. Container trainer was using 91Gi, which exceeds its request of 0.'
      - 'Pod ephemeral local storage usage exceeds the total limit of containers 20Gi.'
      - 'Container trainer exceeded its local ephemeral storage limit "20Gi".'
      - 'Usage of EmptyDir volume "scratch" exceeds the limit "8Gi".'
      - 'Pod was terminated in response to imminent node shutdown.'
      - 'Reason:       Evicted'

  - id: node_failure
    title: Node failure
    category: scheduler
    severity: fatal
    blame: infrastructure
    priority: 1
    traits: [verdict]
    outcomes: [NODE_FAIL, BOOT_FAIL, NodeLost]
    patterns:
      - 'CANCELLED AT .* DUE TO NODE FAILURE'
      - 'error: Node failure on (?P<node>\S+)'
      - 'PBS: job killed: node \d+ \((?P<node>[^)]+)\) requested job (die|terminate)'
      - 'TERM_(ZOMBIE|REMOVE_HUNG_JOB): job '
      - '^State: NODE_FAIL'
    exception_patterns:
      - 'ray\.exceptions\.NodeDiedError'
      - 'The actor (died|is dead) because its node has died'
    advice: >-
      Resume from the last checkpoint on other nodes (--exclude in Slurm). Have the operators read the lost node's kernel
      log before it returns to service.
    examples:
      - 'slurmstepd: error: *** JOB 812 ON gpu07 CANCELLED AT 2025-03-01T10:00:00 DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS ***'
      - 'srun: error: Node failure on gpu09'
      - "=>> PBS: job killed: node 2 (gpu09) requested job terminate, 'EOF' (code 1099)"
      - 'TERM_ZOMBIE: job exited while LSF is not available.'
      - 'State: NODE_FAIL (exit code 1)'
      - 'ray.exceptions.NodeDiedError: Task failed due to the node dying.'
      - 'ray.exceptions.ActorDiedError: The actor died because its node has died. Node Id: 00ff'

  - id: node_unreachable
    title: Ray node marked dead after missed heartbeats
    category: scheduler
    severity: error
    blame: infrastructure
    patterns:
      - 'has been marked dead because the \w+ has missed too many heartbeats'
    advice: >-
      Check whether that node was reclaimed, rebooted or ran out of memory. If it is still up, read raylet.out in its
      /tmp/ray/session_latest/logs.
    examples:
      - 'The node with node id: 00ff and ip: 10.0.0.9 has been marked dead because the detector has missed too many heartbeats from it.'

  - id: job_not_started
    title: Scheduler rejected or could not launch the job
    category: scheduler
    severity: error
    blame: scheduler
    retry: once
    outcomes: [UnexpectedAdmissionError]
    patterns:
      - 'error: Unable to (create (job )?step|allocate resources|confirm allocation)'
      - 'error: Batch job submission failed'
      - 'error: Task launch for \S+ failed on node (?P<node>[^\s:]+)'
      - 'error: Application launch failed'
      - 'error: Slurm job \d+ has expired'
      - 'PBS: job killed: ncpus'
    advice: >-
      Compare the tasks, CPUs, memory and GPUs that were requested with the allocation and the queue's limits (`scontrol
      show job ID` in Slurm). If they fit, check that the allocation has not expired and that the node is healthy.
    examples:
      - 'srun: error: Unable to create step for job 812: More processors requested than permitted'
      - 'sbatch: error: Batch job submission failed: Requested node configuration is not available'
      - 'srun: error: Task launch for StepId=812.0 failed on node gpu07: Communication connection failure'
      - 'srun: error: Application launch failed: Socket timed out on send/recv operation'
      - 'srun: error: Slurm job 812 has expired'
      - '=>> PBS: job killed: ncpus 15.9 exceeded limit 4 (sum)'

  - id: job_cancelled
    title: Job cancelled
    category: scheduler
    severity: fatal
    blame: scheduler
    role: ending
    traits: [verdict]
    patterns:
      - '(JOB|STEP) \S+ (ON \S+ )?CANCELLED AT '
      - 'TERM_(FORCE_)?(OWNER|ADMIN): job killed'
      - 'TERM_(EXTERNAL_SIGNAL|BUCKET_KILL|CHKPNT): job killed'
      - '^State: CANCELLED'
    unless: ['DUE TO TASK FAILURE']
    advice: >-
      Run `sacct -j ID -o JobID,State%30` in Slurm, or `bhist -l ID` in LSF, to see who cancelled the job. Resume from the
      last checkpoint if that was not intended.
    examples:
      - 'slurmstepd: error: *** JOB 812 ON gpu07 CANCELLED AT 2025-03-01T10:00:00 ***'
      - 'error: *** JOB 812 ON gpu07 CANCELLED AT 2025-07-01T10:00:00 DUE to SIGNAL Terminated ***'
      - 'TERM_OWNER: job killed by owner.'
      - 'TERM_EXTERNAL_SIGNAL: job killed by a signal external to LSF.'
      - 'State: CANCELLED (exit code 0)'

  - id: terminated_by_signal
    title: Terminated by SIGTERM, SIGHUP or another stop signal
    category: scheduler
    severity: fatal
    blame: scheduler
    role: ending
    outcomes: [129, 138, 140, 143]
    patterns:
      - 'Received (1|3|10|12|15|(Signals\.)?SIG(TERM|HUP|QUIT|USR\d)) death signal'
      - 'Signal (1|10|12|15) \(SIG\w+\) received by PID'
      - '\*\*\* SIG(TERM|HUP) (\(@\w+\) )?received (by PID|at time)'
      - '`Termination signal` is detected'
      - 'failed \(exitcode: (-1|-15|143)\)'
      - 'Worker exited with exitcode (-15|143)\b'
      - 'terminated with signal SIG(TERM|HUP|USR\d)'
      - 'died with <Signals\.SIG(TERM|HUP|USR\d)'
      - 'exits with return code = -15\b'
      - 'exited on signal (1|15) \('
      - 'Exited with (exit code 14[03]\b|signal termination: (Terminated|Hangup|15\b))'
      - 'User defined signal [12]$'
      - '^(\[rank: \d+\] )?Received SIGTERM: 15'
      - 'A serious error \(Termination signal\) is detected'
      - 'exiting program after receiving SIGTERM'
    exception_patterns:
      - 'Process \d+ got signal: \d+'
      - 'SIGTERMException'
      - 'is killed by signal: (Terminated|Hangup)'
    advice: >-
      Check the scheduler's record (`sacct -j ID`, `kubectl describe pod POD`) for a time limit, a preemption or a deletion.
      SIGHUP comes from a closed terminal, and torchrun obeys it even under nohup, so start such jobs in tmux or with
      setsid.
    examples:
      - 'Received Signals.SIGHUP death signal, shutting down workers'
      - 'Signal 15 (SIGTERM) received by PID 4711'
      - '*** SIGTERM (@0x3e8000012) received by PID 4711 (TID 0x7f00aa) from PID 4700; stack trace: ***'
      - 'FatalError: `Termination signal` is detected by the operating system.'
      - 'failed (exitcode: -15) local_rank: 0 (pid: 4711) of binary: /usr/bin/python3'
      - 'Worker exited with exitcode 143'
      - 'torch.multiprocessing.spawn.ProcessExitedException: process 0 terminated with signal SIGTERM'
      - "subprocess.CalledProcessError: Command '['python', 'train.py']' died with <Signals.SIGTERM: 15>."
      - "['python', '-u', 'train.py'] exits with return code = -15"
      - 'mpirun noticed that process rank 0 with PID 0 on node gpu07 exited on signal 15 (Terminated).'
      - 'Exited with exit code 143.'
      - 'User defined signal 2'
      - 'Received SIGTERM: 15'
      - 'torch.distributed.elastic.multiprocessing.api.SignalException: Process 4711 got signal: 15'
      - "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\n    fit()\nlightning.pytorch.utilities.exceptions.SIGTERMException"
      - 'RuntimeError: DataLoader worker (pid 4711) is killed by signal: Terminated.'
      - 'FatalError: A serious error (Termination signal) is detected by the operating system.'
      - '[exiting program after receiving SIGTERM.] datetime: 2025-03-01 10:00:00'

  - id: interrupted
    title: KeyboardInterrupt or SIGINT
    category: scheduler
    severity: fatal
    blame: scheduler
    role: ending
    priority: 1
    outcomes: [130]
    patterns:
      - '^(\^C)*KeyboardInterrupt:?$'
      - 'Detected KeyboardInterrupt, attempting graceful shutdown'
      - 'Received (2|(Signals\.)?SIGINT) death signal'
      - 'Signal 2 \(SIGINT\) received by PID'
      - 'srun: sending Ctrl-C to '
      - 'forrtl: error \(200\): program aborting due to control-C'
      - '([Ee]xited|finished) with exit code 130\b'
    exception_patterns:
      - '^KeyboardInterrupt\b'
      - 'Process \d+ got signal: 2\b'
      - 'died with <Signals\.SIGINT|terminated with signal SIGINT'
    advice: >-
      Restart the job if it was not meant to stop, since someone pressed Ctrl-C or sent SIGINT. If they did so because it
      hung, the traceback shows where it was waiting.
    examples:
      - "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\n    fit()\nKeyboardInterrupt"
      - 'Detected KeyboardInterrupt, attempting graceful shutdown ...'
      - 'Received 2 death signal, shutting down workers'
      - 'Signal 2 (SIGINT) received by PID 4711'
      - 'srun: sending Ctrl-C to StepId=812.0'
      - 'forrtl: error (200): program aborting due to control-C event'
      - 'Exited with exit code 130.'
      - 'torch.distributed.elastic.multiprocessing.api.SignalException: Process 4711 got signal: 2'
      - "subprocess.CalledProcessError: Command '['python', 'train.py']' died with <Signals.SIGINT: 2>."

  - id: shell_terminated
    title: Command terminated by a signal
    category: scheduler
    severity: error
    blame: unknown
    role: wrapper
    patterns:
      - '(^|[\d\]]|[\d\]] [|/\\-])Terminated$'  # It may follow a progress bar or its spinner.
      - ': line \d+: +\d+ Terminated +(\w+=\S+ +)*\S*(python|torchrun|deepspeed|accelerate|srun|mpirun)'
      - 'srun: error: \S+: tasks? [\d,-]+: (Terminated|Hangup|Interrupt)'
    advice: >-
      Look for the scheduler's message or another task's error near this line. The shell or srun reports only that a command
      was told to stop, and not by whom.
    examples:
      - 'Terminated'
      - 'run.sh: line 9:  4711 Terminated              python train.py'
      - 'srun: error: gpu07: tasks 1-3: Terminated'
      - 'encoding: 12/90 |Terminated'
    counterexamples:
      - 'Terminated at Sat Mar  1 10:00:00 2025'
      - 'run.sh: line 9:  4711 Terminated              nvidia-smi dmon'
