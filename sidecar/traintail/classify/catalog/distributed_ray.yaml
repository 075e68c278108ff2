# Failures of a Ray cluster that has started.
rules:
  - id: ray_object_lost
    title: Ray object lost
    category: distributed
    severity: error
    blame: unknown
    role: symptom
    exception_patterns:
      - 'ray\.exceptions\.Object(?:Lost|FetchTimedOut|ReconstructionFailed\w*)Error'
    advice: >-
      Find the node that held the object with `ray list nodes`, and read its raylet.out for a crash, a preemption or an OOM
      kill. The task only asked for a value whose copies were all gone or out of reach.
    examples:
      - 'ray.exceptions.ObjectLostError: Failed to retrieve object 00ff. All copies of 00ff have been lost due to node failure.'

  - id: ray_runtime_env_failed
    title: Ray runtime_env setup failed
    category: environment
    severity: error
    blame: environment
    retry: once
    priority: -1
    exception_patterns:
      - '\bRuntimeEnvSetupError\b|Failed to set up runtime environment'
    advice: >-
      Read the installer's error below this message, or in runtime_env_setup-*.log in the worker node's
      /tmp/ray/session_latest/logs. Every node must be able to fetch the packages and the working_dir, so put them in the
      image if it cannot.
    examples:
      - 'ray.exceptions.RuntimeEnvSetupError: Failed to set up runtime environment.'

  - id: ray_resources_pending
    title: Ray cannot schedule a resource request
    category: scheduler
    severity: warning
    blame: code
    patterns:
      - 'No available node types can fulfill '
      - 'resource request cannot be scheduled right now'
    advice: >-
      Run `ray status` and compare the pending demands with what each node has. The task or actor waits until one node has
      all of its CPUs and GPUs free, which may be never.
    examples:
      - 'Error: No available node types can fulfill resource request {''GPU'': 8.0}. Add suitable node types to this cluster to resolve this issue.'
      - 'Warning: The following resource request cannot be scheduled right now: {''CPU'': 1.0}.'
