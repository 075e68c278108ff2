# Why NCCL or its network plugin could not start. NCCL logs the reason as a warning, then returns a generic error.
rules:
  - id: nccl_p2p_failed
    title: NCCL peer-to-peer (P2P) access between GPUs failed
    category: distributed
    severity: error
    blame: environment
    retry: once
    exception_patterns:
      - 'NCCL WARN (?:failed to peer with device \d|cudaIpcGetMemHandle failed|P2P is disabled between NVLINK connected GPUs|Cuda failure (?:\d+ )?''peer (?:access is not supported|mapping resources exhausted))'
      - 'series doesn''t support faster communication broadband via P2P'
    advice: >-
      Set NCCL_P2P_DISABLE=1 to get the job running, at some cost in speed, and NCCL_IB_DISABLE=1 too if the message asks
      for it. Then run `nvidia-smi topo -p2p r` to see which GPUs can reach each other, and check that the ranks of one node
      share a container.
    examples:
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN Cuda failure 217 ''peer access is not supported between these two devices'''
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN P2P is disabled between NVLINK connected GPUs 1 and 0. This should not be the case given their connectivity'
      - 'NotImplementedError: Using RTX 4000 series doesn''t support faster communication broadband via P2P or IB.'

  - id: nccl_shared_memory_lost
    title: NCCL cannot attach to a shared memory segment
    category: distributed
    severity: error
    blame: environment
    retry: once
    exception_patterns:
      - 'NCCL WARN (?:Error while attaching to shared memory segment|Call to shm_open failed ?: No such file)'
    advice: >-
      Check that all ranks on the node share one /dev/shm, and that no peer died first. If the segments vanish during the
      run, have RemoveIPC=no set in the node's logind.conf. NCCL_SHM_DISABLE=1 avoids shared memory, at some cost in speed.
    examples:
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN Error while attaching to shared memory segment /dev/shm/nccl-Ab12Cd (size 9637888), error: No such file or directory (2)'

  - id: nccl_topology_failed
    title: NCCL topology detection failed
    category: distributed
    severity: error
    blame: environment
    exception_patterns:
      - 'NCCL WARN (?:Attribute \w+ of node \w+ not found|XML (?:Parse|Import Channel|(?:Topology|Graph) has wrong version)|Could not find (?:NET with id|any local path from gpu|NIC for rank)|Error : ring \d+ does not|No transport found for rank|Detected mixed local Net device counts)'
    advice: >-
      Check that /sys is mounted in the container, and that NCCL_TOPO_FILE and NCCL_GRAPH_FILE are unset or made for this
      type of node. Then rerun with NCCL_DEBUG=INFO and NCCL_DEBUG_SUBSYS=INIT,GRAPH, and compare the GPUs and adapters that
      each node finds.
    examples:
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN Attribute busid of node nic not found'
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN Could not find NET with id 0'
    counterexamples:
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN Could not find a path for pattern 4, falling back to simple order'

  - id: nccl_version_mismatch
    title: NCCL version differs between ranks
    category: environment
    severity: error
    blame: environment
    exception_patterns:
      - 'Mismatched NCCL version detected'
    advice: >-
      Run the same image or virtual environment on every node. Then check that LD_LIBRARY_PATH or LD_PRELOAD does not load
      another libnccl.so on some of them.
    examples:
      - 'gpu7:41:90 [0] init.cc:120 NCCL WARN Mismatched NCCL version detected : rank 8 version 22703 rank 0 version 22602'

  - id: efa_fork_unsafe
    title: libfabric EFA provider aborted on fork()
    category: distributed
    severity: fatal
    blame: environment
    patterns:
      - 'libfabric EFA provider is operating in'
    advice: >-
      Set FI_EFA_FORK_SAFE=1 on every rank, or upgrade aws-ofi-nccl, which now sets it itself. The process forked, as loader
      workers do, after it had registered memory with the adapter.
    examples:
      - 'As a result, the libfabric EFA provider is operating in'
