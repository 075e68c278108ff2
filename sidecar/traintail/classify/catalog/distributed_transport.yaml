rules:
  - id: nccl_duplicate_gpu
    title: NCCL duplicate GPU detected
    category: distributed
    severity: error
    blame: code
    priority: 1
    patterns:
      - 'Duplicate GPU detected ?: rank \d+ and rank \d+'
    exception_patterns:
      - 'Multiple Ranks are using the same GPU/Partition'
    advice: >-
      Call torch.cuda.set_device(local_rank), or your framework's equivalent, before the first collective. NCCL needs one
      GPU for each rank, so start no more ranks on a node than it has visible GPUs.
    examples:
      - 'gpu7:41:90 [0] init.cc:737 NCCL WARN Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 1b000'
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN Multiple Ranks are using the same GPU/Partition. Set NCCL_MULTI_RANK_GPU_ENABLE=1 to enable this configuration.'

  - id: nccl_network_setup_failed
    title: NCCL cannot find a network or connect to a peer
    category: distributed
    severity: error
    blame: environment
    retry: once
    patterns:
      - 'Bootstrap ?: no socket interface found'
      - 'NCCL WARN Error: network \S.{0,20} not found'
    exception_patterns:
      - '(?:socketStartConnect|socketPollConnect|ncclSocketConnect)\w*: [Cc]onnect|Net ?: Connect to \S+ failed|no socket interface found|Failed to initialize any NET plugin'
      - 'Call to (?:ibv_modify_qp|connect) (?:failed|returned)|Error: network \S.{0,20} not found'
      - 'ncclOsSocket\w*Connect(?:: connect)? to \S+ (?:failed|returned)'
      - 'NCCL WARN (?:NET/Socket : (?:no|No usable listening) interface found|NET/IB : (?:Remote \w+ device is incompatible with|Attempted to connect incompatible devices)|socketPollConnect poll\(\) returned)'
    advice: >-
      Set NCCL_SOCKET_IFNAME and NCCL_IB_HCA to the interface and adapters that join the nodes, and rerun with
      NCCL_DEBUG=INFO to see what NCCL picks. If ibv_modify_qp failed, check the port with `ibstat`, and NCCL_IB_GID_INDEX
      on RoCE. A refused connection can also mean a firewall, or a peer that died first.
    examples:
      - 'gpu7:41:41 [0] bootstrap.cc:45 NCCL WARN Bootstrap : no socket interface found'
      - 'gpu7:41:41 [0] net.cc:579 NCCL WARN Error: network IB not found.'
      - 'RuntimeError: socketStartConnect: Connect to 172.17.0.1<40112> failed : Software caused connection abort'
      - 'RuntimeError: Call to ibv_modify_qp failed with error No such device'
      - |-
        Traceback (most recent call last):
          File "/workspace/train.py", line 40, in <module>
            dist.barrier()
        torch.distributed.DistBackendError: NCCL error in: NCCLUtils.hpp:275, unhandled system error, NCCL version 2.20.5
        ncclSystemError: System call (e.g. socket, malloc) or external library call failed or device error.
        Last error:
        socketStartConnect: Connect to 172.17.0.1<40112> failed : Software caused connection abort
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN ncclOsSocketPollConnect: connect to 10.0.0.8<40112> returned No route to host, exceeded error retry count after 35 attempts'
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN NET/IB : Remote RoCE device is incompatible with the local [0]mlx5_0:1/IB.'

  - id: rdma_registration_failed
    title: RDMA memory registration failed
    category: distributed
    severity: error
    blame: environment
    retry: once
    priority: 1
    patterns:
      - 'Call to ibv_(?:reg_mr\w*|reg_dmabuf_mr|create_cq|create_qp) failed'
      - 'NET/OFI Unable to register memory'
      - 'UCX +ERROR +(?:ibv_(?:exp_)?reg_mr\(|failed to register (?:address|user buffer))'
    exception_patterns:
      - 'NCCL WARN NET/OFI (?:CM: Unable to|Could not|Couldn''t|Failed to) register memory'
    advice: >-
      Raise the locked-memory limit with `ulimit -l unlimited`, or give the container the IPC_LOCK capability. The adapter
      could not pin a buffer or a queue. For GPU buffers, also check that nvidia-peermem is loaded and that the transport
      was built with CUDA.
    examples:
      - 'gpu7:41:90 [0] misc/ibvwrap.cc:262 NCCL WARN Call to ibv_reg_mr failed with error Cannot allocate memory'
      - 'gpu7:41:90 [0] register_mr_buffers:465 NCCL WARN NET/OFI Unable to register memory (type = 2) for device 0. RC: -14, Error: Bad address'
      - '[1700000000.120001] [gpu7:4100:0] ucp_mm.c:110  UCX  ERROR failed to register address 0x7f0000001000 length 4096 on md[2]=mlx5_0: Input/output error'
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN NET/OFI Could not register memory on rail 0 with flag 0'

  - id: psm_transport_failed
    title: PSM2 or PSM3 transport failed an assertion
    category: distributed
    severity: error
    blame: infrastructure
    retry: retry
    patterns:
      - 'Assertion failure at \S*\b(?:psm[23]?|ptl_am|ptl_ips)\S*:\d+: '
    advice: >-
      If the log mentions CMA, allow the ranks to read each other's memory with `kernel.yama.ptrace_scope=0`, or set
      PSM3_KASSIST_MODE=none. Otherwise try another libfabric provider with FI_PROVIDER.
    examples:
      - 'node1:rank2: Assertion failure at psm3/ptl_am/ptl.c:200: nbytes == req->req_data.recv_msglen'

  - id: nccl_error
    title: NCCL, RCCL or HCCL error
    category: distributed
    severity: error
    blame: unknown
    retry: retry
    priority: -1
    traits: [vague]
    patterns:
      - 'NCCL error in: \S+:\d+'
      - 'NCCL (?:failure|error) \S+:\d+ '''
    exception_patterns:
      - '\bnccl(?:System|Internal|UnhandledCuda)Error\b|\bncclInvalid(?:Usage|Argument)\b|NCCL_ERROR_[A-Z_]+'
      - '\b(?:NCCL|RCCL|HCCL|Nccl|nccl) ?(?:[Ee]rror|failure)\b|NCCL operation \w+.* failed|\bnccl[A-Z]\w+(?:\(.{0,80}\))? failed|NCCL: (?:unhandled|internal|invalid)'
      - 'unhandled (?:cuda|system) error|\bNVLS\b.{0,60}(?:failed|Failed)|Failed to bind NVLink SHARP|function error: [Hh]ccl\w+|MNNVL .{0,40}not working'
    advice: >-
      Read the text after "Last error", or rerun with NCCL_DEBUG=WARN and read the first warning on any rank. The usual
      causes are the wrong network interface, a small /dev/shm, blocked peer-to-peer access and a full GPU. If it names NVLS
      or MNNVL, set NCCL_NVLS_ENABLE=0 or NCCL_MNNVL_ENABLE=0 until the node's fabric is repaired.
    examples:
      - 'torch.distributed.DistBackendError: NCCL error in: ../torch/csrc/distributed/c10d/NCCLUtils.hpp:275, unhandled system error (run with NCCL_DEBUG=INFO for details), NCCL version 2.20.5'
      - "gpu7: Test NCCL failure common.cu:958 'internal error - please report this issue to the NCCL developers'"
      - 'RuntimeError: ncclInvalidUsage: This usually reflects invalid usage of NCCL library.'
      - 'horovod.common.exceptions.HorovodInternalError: ncclCommInitRank failed: unhandled system error'
      - 'RuntimeError: [unhandled cuda error] at (/paddle/paddle/fluid/platform/nccl_helper.h:113)'

  - id: nccl_warning
    title: NCCL warning
    category: distributed
    severity: warning
    blame: unknown
    priority: -2
    patterns:
      - 'NCCL WARN '
    advice: >-
      Read the first of these warnings if the job then fails or runs slowly, and rerun with NCCL_DEBUG=INFO for its context.
      NCCL warns of real faults, but also of fallbacks and shutdown races that do no harm.
    examples:
      - 'gpu7:41:90 [0] misc/ibvwrap.cc:212 NCCL WARN Call to ibv_open_device failed'
      - 'gpu7:41:90 [0] proxy.cc:1458 NCCL WARN [Service thread] Accept failed Resource temporarily unavailable'

  - id: ucx_error
    title: UCX, libfabric or NVSHMEM error
    category: distributed
    severity: error
    blame: environment
    retry: once
    priority: -1
    patterns:
      - 'UCX  ERROR '
      - 'Error: ucx (?:send|recv) failed'
      - 'Error: ucp_(?:ep_create|worker_create)\S* failed'
    exception_patterns:
      - '\bOFI \w+(?: \w+)?(?:\(\))? failed|NET/OFI |(?i:nvshmem).{0,60}(?:failed|error)'
    advice: >-
      Run `ucx_info -d` or `fi_info` in the job's environment to check that the transport sees the adapters and supports
      CUDA. Then check that UCX_TLS, UCX_NET_DEVICES or FI_PROVIDER name only things that exist on every node.
    examples:
      - '[1700000000.120001] [gpu7:4100:0] select.c:630  UCX  ERROR no active messages transport to <no debug data>: Destination is unreachable'
      - '[gpu7:04100] pml_ucx.c:775  Error: ucx send failed: Input/output error'
      - '[gpu7:04100] pml_ucx.c:419  Error: ucp_ep_create(proc=3) failed: Destination is unreachable'
      - 'RuntimeError: NET/OFI OFI fi_getinfo() call failed: No data available'

  - id: mpi_call_failed
    title: MPI call failed
    category: distributed
    severity: error
    blame: unknown
    priority: -1
    patterns:
      - '\*\*\* An error occurred in MPI_\w+'
      - 'Fatal error in (?:P?MPI|internal)_\w+'
    exception_patterns:
      - '\bMPI_ERR_[A-Z_]+|mpi4py\.MPI\.Exception|\bMPI_[A-Z]\w+ failed|MPI error in: '
    advice: >-
      Read the lines around this one for the reason why the named call failed. If it is MPI_Init, check that mpirun or
      srun's --mpi option matches the MPI library that the program loads.
    examples:
      - '[gpu7:04100] *** An error occurred in MPI_Allreduce'
      - 'Abort(1090191) on node 0 (rank 0 in comm 0): Fatal error in PMPI_Init_thread: Other MPI error, error stack:'
      - 'mpi4py.MPI.Exception: MPI_ERR_RANK: invalid rank'

  - id: mpi_launch_failed
    title: MPI could not start or connect its processes
    category: distributed
    severity: fatal
    blame: environment
    retry: once
    patterns:
      - 'There are not enough slots available in the system to satisfy'
      - '(?:ORTE|PRTE) was unable to reliably start one or more daemons'
      - 'daemon has unexpectedly failed after launch and before'
      - 'It looks like (?:MPI_INIT|orte_init|opal_init) failed for some reason'
      - 'The application appears to have been direct launched using "srun"'
      - 'At least one pair of MPI processes are unable to reach each other'
      - 'ORTE does not know how to route a message to the specified daemon'
    exception_patterns:
      - 'Horovod was unable to (?:find a set of common interfaces|connect to)|Unable to find a set of common task-to-task communication interfaces|SSH was not successful for host|could not connect to some hosts via ssh'
    advice: >-
      Run `mpirun hostname` with the job's host list and process count, to test the slots and SSH between the nodes. Then
      check that every node has the same MPI, and that srun's --mpi option is one that it was built for.
    examples:
      - 'There are not enough slots available in the system to satisfy the 8'
      - 'ORTE was unable to reliably start one or more daemons.'
      - 'An ORTE daemon has unexpectedly failed after launch and before'
      - 'It looks like MPI_INIT failed for some reason; your parallel process is'
      - 'The application appears to have been direct launched using "srun",'
      - 'At least one pair of MPI processes are unable to reach each other for'
      - 'ORTE does not know how to route a message to the specified daemon'
      - 'RuntimeError: could not connect to some hosts via ssh'

  - id: mpi_daemon_lost
    title: MPI lost contact with a remote daemon or peer
    category: distributed
    severity: error
    blame: unknown
    role: symptom
    patterns:
      - '(?:ORTE|PRTE) has lost communication with (?:a remote|its) daemon'
      - 'An MPI communication peer process has unexpectedly disconnected'
    advice: >-
      Check the remote node for a reboot, an eviction or an OOM kill, starting with `dmesg -T`. Its process went away, and
      this one only noticed.
    examples:
      - 'ORTE has lost communication with a remote daemon.'
      - 'An MPI communication peer process has unexpectedly disconnected.  This'

  - id: fast_network_unused
    title: InfiniBand or EFA transport failed to initialize
    category: performance
    severity: warning
    blame: environment
    patterns:
      - 'NET/OFI aws-ofi-nccl initialization failed'
      - 'There was an error initializing an OpenFabrics device'
      - 'No OpenFabrics connection schemes reported that they were able'
    exception_patterns:
      - 'NCCL WARN NET/OFI (?:Failed to initialize (?:rdma|sendrecv) protocol|Only EFA provider is supported)'
    advice: >-
      Run `ibv_devinfo` or `fi_info -p efa` inside the job to check that it sees the adapters. Without them, traffic between
      nodes falls back to TCP and is much slower. A job on one node is not affected.
    examples:
      - 'gpu7:41:90 [0] nccl_net_ofi_init:1472 NCCL WARN NET/OFI aws-ofi-nccl initialization failed'
      - 'WARNING: There was an error initializing an OpenFabrics device.'
      - 'No OpenFabrics connection schemes reported that they were able to be'
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN NET/OFI Failed to initialize sendrecv protocol'
