# These exceptions only carry another one in their message. The parser reads on to that one, so a rule here
# is an incident's class only where the log ends before it.
rules:
  - id: worker_raised
    title: Exception in a worker process
    category: crash
    severity: error
    blame: unknown
    role: wrapper
    priority: -2
    traits: [holds_cause]
    exception_patterns:
      - 'Caught \w+ in (DataLoader worker|replica|pin memory|pipeline stage)'
      - 'Process \d+ terminated with the following error'
      - '^([\w.]+\.)?_?RemoteTraceback\b'
      - '^([\w.]+\.)?RayTaskError\b|: +ray::\S+ \(pid='
      - 'The actor died because of an error raised|The actor with name \S+ failed to import on the worker'
      - '^([\w.]+\.)?(TrainingFailedError|WorkerGroupError|ControllerError): Training failed due to'
      - '^([\w.]+\.)?ActorError: (Actor call|A remote actor call)'
      - '^([\w.]+\.)?CheckpointException\b.* ranks:'
      - 'Worker (failed with error|failure:) |On WorkerInfo\(id='
    advice: >-
      Look in the worker's own log for the traceback. This exception only passes on an error from another process, and
      the log ends before that error.
    examples:
      - 'ValueError: Caught ValueError in DataLoader worker process 0.'
      - 'Exception: -- Process 1 terminated with the following error:'
      - "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\n    job.result()\nmultiprocessing.pool.RemoteTraceback:"
      - 'ray.exceptions.RayTaskError(ValueError): ray::Worker.step() (pid=4711, ip=10.0.0.2)'
      - 'ray.exceptions.ActorDiedError: The actor died because of an error raised in its creation task'
      - 'ray.train.v2.api.exceptions.TrainingFailedError: Training failed due to worker errors:'
      - 'monarch._src.actor.actor_mesh.ActorError: Actor call Trainer.setup failed.'
      - 'torch.distributed.checkpoint.api.CheckpointException: CheckpointException ranks:dict_keys([0, 1])'
      - "RuntimeError: Worker failed with error 'stopped', please check the stack trace above for the root cause"

  - id: callback_raised
    title: Exception in a traced function or callback
    category: code
    severity: error
    blame: code
    role: wrapper
    retry: stop
    priority: -2
    traits: [holds_cause]
    exception_patterns:
      - ': in (user|converted) code:'
      - '(Cpu|Gpu|Cuda)Callback error|INTERNAL: Generated function failed'
      - '^([\w.]+\.)?(Unknown|InvalidArgument|Internal)Error: +(\{\{function_node \S+\}\} )?([\w.]+\.)?[A-Z]\w*Error: '
    advice: >-
      Call the function eagerly, outside `jit` or `tf.function`, to get its own traceback. The framework ran your Python
      code inside a graph and only passed on its error.
    examples:
      - 'ValueError: in user code:'
      - 'jaxlib.xla_extension.XlaRuntimeError: INTERNAL: CustomCall failed: CpuCallback error:'

  - id: config_target_raised
    title: Hydra could not instantiate a config
    category: code
    severity: error
    blame: code
    role: wrapper
    retry: stop
    priority: -2
    traits: [holds_cause]
    patterns:
      - '^([\w.]+\.InstantiationException: )?Error in call to target .[\w.]'
    advice: >-
      Run again with `HYDRA_FULL_ERROR=1` to see the traceback of the call. The class or function that `_target_` names
      raised an error.
    examples:
      - "hydra.errors.InstantiationException: Error in call to target 'models.Net':"

  - id: exception_group
    title: Exception group
    category: crash
    severity: error
    blame: unknown
    role: wrapper
    priority: -2
    traits: [holds_cause]
    exception_patterns:
      - '^([\w.]+\.)?\w*ExceptionGroup: '
    advice: >-
      Read the sub-exceptions that Python prints below the group. Concurrent tasks failed, and the log ends before their
      errors.
    examples:
      - 'ExceptionGroup: unhandled errors in a TaskGroup (1 sub-exception)'
