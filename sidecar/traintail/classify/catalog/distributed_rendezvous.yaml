rules:
  - id: port_in_use
    title: Address already in use
    category: distributed
    severity: error
    blame: environment
    retry: retry
    patterns:
      - 'The server socket has failed to listen on any local network address'
    exception_patterns:
      - '(?i)address already in use|\bEADDRINUSE\b|Only one usage of each socket address|Could not start gRPC server|Failed to add port to server|port \d+ is already in use'
      - 'Tried to launch distributed communication on port .{1,10}, but another process is utilizing it'
    # Every torchrun agent on the master's host but one logs this form, then connects as a client.
    unless: ['^\[c10d\] The server socket has failed to listen']
    advice: >-
      Choose a free port, for example with `torchrun --master-port PORT`, or use `torchrun --standalone` on one node.
      Another job or a leftover process holds this one, and `ss -ltnp` shows which. Check too that only one process acts as
      rank 0.
    examples:
      - 'torch.distributed.DistNetworkError: The server socket has failed to listen on any local network address. port: 29500, useIpv6: 0, code: -98, name: EADDRINUSE, message: address already in use'
      - 'RuntimeError: Address already in use'
      - 'ConnectionError: Tried to launch distributed communication on port `29500`, but another process is utilizing it.'

  - id: rendezvous_host_unresolved
    title: Master address or network interface not found
    category: distributed
    severity: error
    blame: environment
    retry: once
    priority: 1
    patterns:
      - 'network addresses of \(.*\) cannot be retrieved \(gai error'
    exception_patterns:
      - 'Unable to find (?:address|interface) for: ?\S|host not found: Name or service not known|Unable to resolve hostname to a \(local\) address'
    advice: >-
      Check on this node that `getent hosts $MASTER_ADDR` answers, and that `ip addr` lists any interface in
      GLOO_SOCKET_IFNAME. MASTER_ADDR must be one host name, not a Slurm node list. A few of these are normal while a
      Kubernetes service's DNS record appears.
    examples:
      - '[c10d] The IPv6 network addresses of (gpu[07-08], 29500) cannot be retrieved (gai error: -2 - Name or service not known).'
      - 'RuntimeError: [enforce fail at ../third_party/gloo/gloo/transport/tcp/device.cc:83] ifa != nullptr. Unable to find address for: eth0'

  - id: rendezvous_connect_failed
    title: Cannot connect to the rendezvous server or coordinator
    category: distributed
    severity: error
    blame: unknown
    role: symptom
    patterns:
      - 'The client socket has timed out after \d+\w* while trying to connect'
    exception_patterns:
      - 'The client socket has failed to connect to|The connection to the (?:C10d|etcd) store has failed|\bRendezvousConnectionError\b|connect\(\) timed out'
      - 'Failed to connect to (?:the )?(?:coordination service|distributed JAX controller)|DEADLINE_EXCEEDED.*RegisterTask|Unavailable(?:Error)?: .*(?:failed to connect to all addresses|OS Error|Connect Failed)'
    advice: >-
      Read rank 0's log first, since nothing answered at its address and port. If it was up, check that every node uses the
      same address and port (MASTER_ADDR and MASTER_PORT in PyTorch), and that no firewall lies between them.
    examples:
      - 'torch.distributed.DistNetworkError: The client socket has timed out after 900s while trying to connect to (gpu7, 29500).'
      - 'torch.distributed.elastic.rendezvous.api.RendezvousConnectionError: The connection to the C10d store has failed. See inner exception for details.'
      - 'tensorflow.python.framework.errors_impl.UnavailableError: failed to connect to all addresses'

  - id: rendezvous_timeout
    title: Rendezvous timed out waiting for ranks
    category: distributed
    severity: error
    blame: unknown
    role: symptom
    patterns:
      - 'Timed out after \d+ seconds waiting for clients'
      - 'Timed out initializing process group in store based barrier'
    exception_patterns:
      - '\bRendezvousTimeoutError\b|\bDistStoreError\b|(?:^|Error: )Socket Timeout|wait timeout after \d+ms, keys:|Wait timeout$|Timeout waiting for key'
      - 'is setting up NCCL communicator and retrieving ncclUniqueId|Timed out waiting for (?:all )?(?:\w+ )?(?:processes|ranks|workers|mpirun) to (?:start|join|connect)'
      - 'GetKeyValue\(\) timed out with key|Getting local topologies failed|Wait timeout for key\(s\)'
    advice: >-
      Find the ranks that never arrived, and read their logs for an error or a slow start. Check that every node was
      scheduled, and that all use the same node count and rendezvous id (--nnodes and --rdzv-id in torchrun).
    examples:
      - 'torch.distributed.DistStoreError: Timed out after 901 seconds waiting for clients. 3/4 clients joined.'
      - 'RuntimeError: Timed out initializing process group in store based barrier on rank: 2, for key: store_based_barrier_key:1'
      - 'RuntimeError: Socket Timeout'
      - "RuntimeError: [3] is setting up NCCL communicator and retrieving ncclUniqueId from [0] via c10d key-value store by key '0', but store->get('0') got error: Connection reset by peer"
      - 'jaxlib.xla_extension.XlaRuntimeError: DEADLINE_EXCEEDED: GetKeyValue() timed out with key: cuda:local_topology/cuda/1 and duration: 2m'

  - id: rendezvous_store_lost
    title: Rendezvous or TCPStore connection closed
    category: distributed
    severity: error
    blame: unknown
    role: symptom
    priority: -1
    exception_patterns:
      - '\bDistNetworkError\b|[Ff]ailed to recv, got 0 bytes|\bRendezvous(?:Closed|State|GracefulExit)?Error\b'
    advice: >-
      Read the log of the node that hosts the store, which is usually the first. Its process exited or closed the
      rendezvous, and this rank only noticed.
    examples:
      - 'torch.distributed.DistNetworkError: failed to recv, got 0 bytes'
      - 'torch.distributed.DistNetworkError: Connection reset by peer'

  - id: store_connection_failed
    title: torch.distributed store connection failed
    category: distributed
    severity: error
    blame: unknown
    role: symptom
    exception_patterns:
      - '^(?:RuntimeError|ConnectionError|ValueError|TimeoutError): (?:Connection (?:reset by peer|refused|timed out)|Broken pipe|No route to host|Network is unreachable|Stop_waiting response is expected|Interrupted system call)'
    frames: ['torch[/\\]distributed[/\\]']
    advice: >-
      Read rank 0's log, since its store refused or dropped the connection. If rank 0 was healthy, check that no other job
      uses the same MASTER_ADDR and MASTER_PORT.
    examples:
      - |-
        Traceback (most recent call last):
          File "/opt/venv/lib/python3.9/site-packages/torch/distributed/rendezvous.py", line 190, in _env_rendezvous_handler
            store = TCPStore(master_addr, master_port, world_size, start_daemon, timeout)
        RuntimeError: Connection reset by peer

  - id: rendezvous_unreachable_warning
    title: TCPStore request or rendezvous heartbeat failed
    category: distributed
    severity: warning
    blame: unknown
    role: symptom
    patterns:
      - 'Failed to check the "should dump" flag on TCPStore'
      - 'has failed to (?:send a keep-alive heartbeat to|shutdown) the rendezvous'
      - '\[c10d\] (?:recvValue|sendBytes|recvVector\w*) failed on '
      - '\[c10d\] waitForInput: .{0,200}timed out'
    advice: >-
      Read the first node's log, unless the job was already shutting down. The process that hosts the store has exited or is
      overloaded.
    examples:
      - '[PG ID 0 PG GUID 0(default_pg) Rank 5] Failed to check the "should dump" flag on TCPStore, (maybe TCPStore server has shut down too early), with error: Broken pipe'
      - "The node 'gpu8_410_0' has failed to send a keep-alive heartbeat to the rendezvous 'job1' due to an error of type RendezvousTimeoutError."
      - '[c10d] recvValue failed on SocketImpl(fd=30, addr=[gpu8]:40112, remote=[gpu7]:29500): Connection reset by peer'
      - '[c10d] waitForInput: socket SocketImpl(fd=30, addr=[gpu8]:40112, remote=[gpu7]:29500) timed out after 600000ms'

  - id: rendezvous_misconfigured
    title: Distributed launch settings missing or invalid
    category: distributed
    severity: error
    blame: environment
    exception_patterns:
      - 'Error initializing torch\.distributed using \w+:// rendezvous|No rendezvous handler for|The (?:port number|hostname) of the rendezvous endpoint'
      - '^KeyError: ''(?:LOCAL_RANK|RANK|WORLD_SIZE|LOCAL_WORLD_SIZE|MASTER_ADDR|MASTER_PORT|OMPI_COMM_WORLD_\w+)''|coordinator_address should be defined|Number of processes must be defined'
      - 'use_libuv was requested but PyTorch was buil[dt] without libuv'
      - 'LOCAL_RANK is not in the environment|`MASTER_ADDR` env was not set|you need to specify the main process (?:IP|port)|is absent in RendezvousParameters|Port is absent in endpoint|The process id of the current process must be defined|with process_id < num_processes'
      - 'NCCL WARN Bootstrap Root : (?:rank \d+ of \d+ ranks has already checked in|mismatch in )'
    advice: >-
      Start the script with its launcher, or set what the message names: PyTorch needs RANK, LOCAL_RANK, WORLD_SIZE,
      MASTER_ADDR and MASTER_PORT, and JAX the arguments of jax.distributed.initialize(). If the message is about libuv, set
      USE_LIBUV=0.
    examples:
      - 'ValueError: Error initializing torch.distributed using env:// rendezvous: environment variable RANK expected, but not set'
      - "KeyError: 'LOCAL_RANK'"
      - 'RuntimeError: use_libuv was requested but PyTorch was build without libuv support'
      - 'ValueError: The process id of the current process must be defined.'
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN Bootstrap Root : rank 0 of 8 ranks has already checked in'

  - id: gloo_connect_failed
    title: Gloo connection or transport error
    category: distributed
    severity: error
    blame: environment
    retry: once
    priority: -1
    patterns:
      - 'Gloo connectFullMesh failed with'
    exception_patterns:
      - 'gloo[/\\](?:gloo[/\\])?(?:transport|rendezvous|common)[/\\]|makeDeviceFor(?:Hostname|Interface)\(\)|unsupported gloo device|Gloo context initialization failed'
    advice: >-
      Set GLOO_SOCKET_IFNAME on every node to the interface that joins the nodes. Gloo otherwise announces the host name's
      address, which /etc/hosts often maps to 127.0.1.1. If the job had been running, look for a rank that died first.
    examples:
      - 'RuntimeError: Gloo connectFullMesh failed with [../third_party/gloo/gloo/transport/tcp/pair.cc:144] no error'
      - 'RuntimeError: [../third_party/gloo/gloo/transport/tcp/pair.cc:799] connect [127.0.1.1]:40112: Connection refused'

  - id: ray_cluster_unreachable
    title: Ray cluster unreachable or short of resources
    category: distributed
    severity: error
    blame: environment
    retry: retry
    patterns:
      - 'Failed to connect to GCS within \d+ seconds'
    exception_patterns:
      - 'Could not find any running Ray instance|(?:Failed|Unable) to connect to GCS|Timed out while waiting for GCS|The current node (?:has not been updated|timed out during startup)|Failed to register worker .{0,80}to Raylet'
      - 'Cannot provide a placement group of|Placement group creation timed out|The worker group startup timed out'
      - 'Failed to connect to Ray cluster at|Failed to start GCS\.|Did GCS start successfully|while waiting for node to startup|No node info found (?:matching attributes|for head node)|GCS server is dead or'
      - '\b(?:(?:Actor|Task)Unschedulable|InsufficientClusterResources)Error\b|cannot fit into any bundles for the placement group'
    advice: >-
      Run `ray status` on this node to see whether the head answers and has the resources that the job asks for. If it does
      not answer, check RAY_ADDRESS and read gcs_server.out and raylet.out in /tmp/ray/session_latest/logs.
    examples:
      - 'Failed to connect to GCS within 60 seconds. GCS may have been killed.'
      - 'ConnectionError: Could not find any running Ray instance. Please specify the one to connect to by setting `--address` flag'
      - 'TimeoutError: Placement group creation timed out. Make sure your cluster either has enough resources or use an autoscaling cluster.'
      - 'RuntimeError: Failed to start GCS. Last connection error: None'
      - 'ray.exceptions.ActorUnschedulableError: The actor is not schedulable: The node specified via NodeAffinitySchedulingStrategy doesn''t exist any more or is infeasible'

  - id: deepspeed_launch_failed
    title: DeepSpeed hostfile or host selection is invalid
    category: distributed
    severity: error
    blame: environment
    exception_patterns:
      - 'Hostfile (?:is empty or not formatted|contains (?:a bad entry|multiple entries))|Hostname ''\S+'' not found in hostfile|No slot ''\d+'' specified on host|no extra nodes available via hostfile|Using hostfile at \S+ but host=\S+ was not reachable'
    advice: >-
      Check that each line of the hostfile reads `HOST slots=N`, and that --include and --exclude name only hosts and GPUs
      that exist. Every host must answer `ssh HOST hostname` without a password. On one node, no hostfile is needed.
    examples:
      - 'RuntimeError: Using hostfile at /job/hostfile but host=gpu8 was not reachable via ssh.'
      - 'ValueError: No slot ''4'' specified on host ''localhost'''
