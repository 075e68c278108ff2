# What launchers print when something under them failed. None of it says why.
rules:
  - id: torchrun_worker_failed
    title: torchrun worker failed (ChildFailedError)
    category: crash
    severity: fatal
    blame: unknown
    role: wrapper
    priority: -1
    traits: [verdict]
    patterns:
      - 'torchelastic\.worker\.status\.FAILED.*"global_rank": (?P<rank>\d+)'
      - 'failed \(exitcode: -?\d+\) local_rank'
      - '^Worker exited with exitcode -?[1-9]'
      - '^Signal \d+ \(SIG\w+\) received by PID'
    exception_patterns:
      - '^([\w.]+\.)?ChildFailedError\b'
    advice: >-
      Look earlier in the log, or in the worker's file under `--log-dir`, for its own error. Decorate `main()` with
      `@record` to have that in torchrun's summary.
    examples:
      - '{"name": "torchelastic.worker.status.FAILED", "source": "WORKER", "metadata": {"global_rank": 1, "state": "FAILED"}}'
      - 'failed (exitcode: 1) local_rank: 0 (pid: 4711) of binary: /usr/bin/python3'
      - 'Worker exited with exitcode 1'
      - 'Signal 5 (SIGTRAP) received by PID 4711'
      - 'torch.distributed.elastic.multiprocessing.errors.ChildFailedError:'

  - id: launcher_stopping_workers
    title: Launcher is stopping its workers
    category: crash
    severity: warning
    blame: unknown
    role: wrapper
    patterns:
      - 'Sending process \d+ closing signal SIG'
      - 'Unable to shutdown process \d+ via '
      - 'Terminating process \d+ via signal SIG'
      - 'Killing subprocess \d+'
      - 'srun: (Terminating (StepId=|job step)|Job step aborted|Force Terminated|forcing job termination)'
      - 'Engine core proc \S+ died unexpectedly, shutting down client'
    advice: >-
      No action is needed for these lines. The launcher is cleaning up after a failure, a signal or the job's end, and
      the workers that it names are not at fault.
    examples:
      - 'Sending process 4711 closing signal SIGTERM'
      - 'Unable to shutdown process 4711 via 15, forcefully exiting via 9'
      - 'Terminating process 4711 via signal SIGTERM'
      - 'Killing subprocess 4711'
      - 'srun: Job step aborted: Waiting up to 32 seconds for job step to finish.'
      - 'Engine core proc EngineCore_0 died unexpectedly, shutting down client.'

  - id: subprocess_failed
    title: Subprocess returned a non-zero exit status
    category: crash
    severity: error
    blame: unknown
    role: wrapper
    priority: -1
    exception_patterns:
      - 'returned non-zero exit status -?\d+'
      - 'died with <Signals\.SIG'
    advice: >-
      Look above this traceback for the command's own error. accelerate, torch.distributed.launch or the script itself
      ran a command that failed.
    examples:
      - "subprocess.CalledProcessError: Command '['python', 'train.py']' returned non-zero exit status 1."
      - "subprocess.CalledProcessError: Command '['python', 'train.py']' died with <Signals.SIGTRAP: 5>."

  - id: spawned_process_failed
    title: Spawned process failed
    category: crash
    severity: fatal
    blame: unknown
    role: wrapper
    priority: -1
    traits: [verdict]
    patterns:
      - 'Child process with PID \d+ terminated with code'
    exception_patterns:
      - 'process \d+ terminated with (exit code|signal) '
      - '^([\w.]+\.)?ProcessRaisedException:?$'
    advice: >-
      Look earlier in the log for that process's own output. `mp.spawn` or Lightning started it, and reports only that
      it failed.
    examples:
      - 'Child process with PID 4711 terminated with code 1. Forcefully terminating all other processes to avoid zombies'
      - 'torch.multiprocessing.spawn.ProcessExitedException: process 0 terminated with exit code 1'
      - 'torch.multiprocessing.spawn.ProcessRaisedException:'

  - id: pool_worker_died
    title: DataLoader or pool worker exited unexpectedly
    category: crash
    severity: error
    blame: unknown
    role: wrapper
    exception_patterns:
      - 'DataLoader worker \(pid(\(s\))? [\d, ]+\) (exited unexpectedly|is killed by signal)'
      - 'DataLoader \d+ workers exit unexpectedly'
      - 'Pin memory thread exited unexpectedly'
      - 'BrokenProcessPool|TerminatedWorkerError'
      - 'One of the subprocesses has abruptly died'
      - 'Blocking queue is killed because the data reader raises'
      - '(Background thread|One of the threads) failed\. Check other traceback'
    advice: >-
      Run once with no workers (`num_workers=0`) to see the error in the main process. A worker that vanishes without an
      exception has often run out of host memory or /dev/shm.
    examples:
      - 'RuntimeError: DataLoader worker (pid(s) 4711, 4712) exited unexpectedly'
      - 'RuntimeError: DataLoader 2 workers exit unexpectedly, pids: 4711, 4712'
      - 'RuntimeError: Pin memory thread exited unexpectedly'
      - "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\n    job.result()\nconcurrent.futures.process.BrokenProcessPool: A process in the process pool was terminated abruptly"
      - 'RuntimeError: One of the subprocesses has abruptly died during map operation.'
      - 'SystemError: (Fatal) Blocking queue is killed because the data reader raises an exception.'
      - 'RuntimeError: Background thread failed. Check other traceback.'

  - id: deepspeed_worker_failed
    title: DeepSpeed worker failed
    category: crash
    severity: fatal
    blame: unknown
    role: wrapper
    traits: [verdict]
    patterns:
      - 'exits with return code = -?[1-9]'
      - 'pdsh@\S+ (?P<node>[^\s:]+): ssh exited with exit code'
    advice: >-
      Look earlier in the log for the rank's own error. DeepSpeed's launcher killed the other ranks when that one
      failed.
    examples:
      - "['python', '-u', 'train.py', '--local_rank=7'] exits with return code = 1"
      - 'pdsh@gpu07: gpu09: ssh exited with exit code 1'

  - id: slurm_task_failed
    title: srun task exited with an error
    category: crash
    severity: fatal
    blame: unknown
    role: wrapper
    traits: [verdict]
    patterns:
      - 'srun: error: \S+: tasks? [\d,-]+: (Exited with exit code|Trace/breakpoint trap|Broken pipe)'
      - 'CANCELLED AT .* DUE TO TASK FAILURE'
    advice: >-
      Look earlier in the log, or in the job's .err file, for the task's own error. `srun --label` shows which lines are
      its own.
    examples:
      - 'srun: error: gpu07: tasks 0-3: Exited with exit code 1'
      - 'error: *** STEP 812.0 ON gpu07 CANCELLED AT 2025-07-01T10:00:00 DUE TO TASK FAILURE ***'

  - id: slurm_step_stuck
    title: Slurm job step not ending with signals
    category: scheduler
    severity: error
    blame: infrastructure
    role: wrapper
    retry: retry_elsewhere
    patterns:
      - 'DUE TO JOB NOT ENDING WITH SIGNALS'
      - 'srun: error: Timed out waiting for job step to complete'
    advice: >-
      Check the node's GPU driver and file systems before you resume it. Processes that outlive SIGKILL are stuck in one
      of those, and Slurm usually drains the node.
    examples:
      - 'slurmstepd: error: *** STEP 812.0 STEPD TERMINATED ON gpu07 AT 2025-03-01T10:00:00 DUE TO JOB NOT ENDING WITH SIGNALS ***'
      - 'srun: error: Timed out waiting for job step to complete'

  - id: batch_job_failed
    title: Batch job exited with an error
    category: crash
    severity: fatal
    blame: unknown
    role: wrapper
    traits: [verdict]
    patterns:
      - '^Exited with (exit code [1-9]|signal termination)'
      - '^State: FAILED \(exit code'
      - '(PyTorchJob|TFJob|MPIJob) \S+ (is|has) failed because'
    advice: >-
      Look in the job's output, or in its separate error file, for the reason. The scheduler reports only the exit
      status.
    examples:
      - 'Exited with exit code 1.'
      - 'State: FAILED (exit code 1)'
      - 'PyTorchJob bert is failed because 1 Worker replica(s) failed.'

  - id: mpi_rank_failed
    title: MPI rank failed
    category: crash
    severity: fatal
    blame: unknown
    role: wrapper
    priority: -1
    traits: [verdict]
    patterns:
      - 'detected that one or more processes exited with non-zero status'
      - 'Primary job +terminated normally, but \d+ process(es)? returned'
      - 'noticed that process rank (?P<rank>\d+) with PID \d+ on node (?P<node>\S+) exited on'
      - 'has exited due to process rank (?P<rank>\d+) with PID'
      - 'BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES'
      - '\*\*\* Process received signal \*\*\*'
      - '^(\S+: )?rank (?P<rank>\d+) exited with code [1-9]'
    advice: >-
      Look earlier in the log for the rank's own error; `--tag-output` shows which lines are its own. mpirun or
      horovodrun stopped the other ranks.
    examples:
      - 'mpirun detected that one or more processes exited with non-zero status, thus causing'
      - 'RuntimeError: Horovod detected that one or more processes exited with non-zero status, thus causing the job to be terminated.'
      - 'Primary job  terminated normally, but 1 process returned'
      - 'mpirun noticed that process rank 2 with PID 0 on node gpu07 exited on signal 13 (Broken pipe).'
      - 'mpirun has exited due to process rank 2 with PID 4711 on'
      - '=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES'
      - '*** Process received signal ***'
      - 'rank 5 exited with code 1'

  - id: ray_worker_died
    title: Ray worker died unexpectedly
    category: crash
    severity: error
    blame: unknown
    priority: -1
    patterns:
      - 'A worker died or was killed while executing'
      - 'Worker unexpectedly exits with a connection error'
    advice: >-
      Look in the node's dmesg for the OOM killer, and in the worker's own log for a native crash. The process ended
      without an exception, and the causes that Ray lists are guesses.
    examples:
      - 'A worker died or was killed while executing a task by an unexpected system error.'
      - 'Worker exit type: SYSTEM_ERROR Worker exit detail: Worker unexpectedly exits with a connection error code 2. End of file.'

  - id: ray_task_failed
    title: Ray task or actor failed
    category: crash
    severity: error
    blame: unknown
    role: wrapper
    priority: -1
    patterns:
      - 'The actor died unexpectedly before finishing this task'
      - 'Trial task failed for trial'
      - 'Job entrypoint command failed with exit code'
    exception_patterns:
      - 'ActorUnavailableError|WorkerCrashedError|OwnerDiedError|LocalRayletDiedError'
      - 'Trials did not complete'
      - 'TrainingFailedError: The Ray Train run failed'
    advice: >-
      Look earlier in the log, or in the logs folder of the Ray session, for the worker's own error. Ray's driver
      reports only that it failed.
    examples:
      - 'ray.exceptions.RayActorError: The actor died unexpectedly before finishing this task.'
      - 'Trial task failed for trial train_00ff_00000'
      - 'Job entrypoint command failed with exit code 1, last available logs (truncated to 20,000 chars):'
      - 'ray.exceptions.ActorUnavailableError: The actor 00ff is unavailable: The actor is temporarily unavailable'
      - "ray.tune.error.TuneError: ('Trials did not complete', [train_00ff_00000])"
      - 'ray.train.base_trainer.TrainingFailedError: The Ray Train run failed. Please inspect the previous error messages for a cause.'

  - id: ray_job_failed
    title: Ray job failed
    category: crash
    severity: fatal
    blame: unknown
    role: wrapper
    traits: [verdict]
    patterns:
      - "Job '[^' ]+' failed$"
    advice: >-
      Look earlier in the log for the entrypoint's own error, or at the status message that follows. Ray's job
      client reports only that the job failed, and may itself exit with status 0.
    examples:
      - "Job 'tune-x7k2p' failed"
      - "2026-01-01 10:00:00,123\tERR cli.py:74 -- Job 'tune-x7k2p' failed"

  - id: inference_engine_failed
    title: vLLM or SGLang engine died
    category: crash
    severity: error
    blame: unknown
    role: wrapper
    patterns:
      - 'EngineCore (failed to start|encountered a fatal error)'
      - 'WorkerProc (failed to start|hit an exception)'
      - 'Worker proc \S+ died unexpectedly'
      - 'Received sigquit from a child process'
      - '(Scheduler|DetokenizerManager|TokenizerManager|TpModelWorkerClient) hit an exception'
      - 'RayWorkerProc rank=\d+ died unexpectedly|AsyncLLM output_handler failed'
    exception_patterns:
      - '(Engine core|WorkerProc) initialization failed|Engine process failed to start'
      - 'EngineDeadError'
      - '[Ss]erver (process )?(terminated|exited|died) unexpectedly'
      - 'AsyncEngineDeadError|MQEngineDeadError|Background loop has errored already|Engine loop (has died|is not running)'
    advice: >-
      Look earlier in the log for the engine's own traceback. The engine runs in a process of its own, and that process
      failed.
    examples:
      - 'EngineCore failed to start.'
      - 'WorkerProc hit an exception.'
      - 'Worker proc VllmWorker-1 died unexpectedly, shutting down executor.'
      - 'Received sigquit from a child process. It usually means the child failed.'
      - 'RuntimeError: Engine core initialization failed. See root cause above. Failed core proc(s): {}'
      - 'vllm.v1.engine.exceptions.EngineDeadError: EngineCore encountered an issue. See stack trace (above) for the root cause.'
      - 'Scheduler hit an exception:'
      - 'Exception: Server process terminated unexpectedly.'
      - 'vllm.engine.async_llm_engine.AsyncEngineDeadError: Background loop has errored already.'
      - 'AsyncLLM output_handler failed.'

  - id: paddle_worker_failed
    title: Paddle trainer failed
    category: crash
    severity: fatal
    blame: unknown
    role: wrapper
    traits: [verdict]
    patterns:
      - 'ABORT!!! Out of all \d+ trainers'
      - 'Container failed !!!'
    advice: >-
      Read workerlog.N in the launcher's log folder, which has the trainer's own error.
    examples:
      - 'ABORT!!! Out of all 8 trainers, the trainer process with rank=[2] was aborted. Please check its log.'
      - 'Container failed !!!'

  - id: ascend_error_code
    title: Ascend error code summary
    category: crash
    severity: error
    blame: unknown
    role: wrapper
    priority: -1
    exception_patterns:
      - '^ERR\d{5} (UNKNOWN|PTA|OPS|DIST|GRAPH|PROF) '
    advice: >-
      Read the exception above this line, and then the device's log under ~/ascend/log. torch_npu prints this code after
      any uncaught error.
    examples:
      - '[ERROR] 2025-03-01-10:00:00 (PID:4711, Device:0, RankID:-1) ERR99999 UNKNOWN application exception'
