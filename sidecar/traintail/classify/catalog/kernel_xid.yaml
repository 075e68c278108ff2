rules:
  - id: xid_application
    title: 'Xid 13, 31 or 43: application fault on the GPU'
    category: cuda
    severity: error
    blame: code
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): (?:13|31|43),'
    advice: >-
      Rerun the process that the line names with CUDA_LAUNCH_BLOCKING=1 or under compute-sanitizer. An illegal address or
      instruction is nearly always a bug in its kernels or indices, and the GPU needs no reset. Suspect the hardware only if
      different programs fault on one GPU.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 13, pid=4100, name=python, Graphics SM Warp Exception on (GPC 1, TPC 2, SM 0): Out Of Range Address'
      - 'NVRM: Xid (PCI:0000:3b:00): 31, pid=4100, name=python, Ch 00000010, intr 00000000. MMU Fault: ENGINE GRAPHICS'
      - 'NVRM: Xid (0000:03:00): 43, Ch 00000010'
    counterexamples:
      - 'NVRM: Xid (PCI:0000:3b:00): 131, pid=4100, name=python, unlisted'

  - id: xid_cleanup
    title: 'Xid 45: preemptive cleanup'
    category: cuda
    severity: notice
    blame: unknown
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): 45,'
    advice: >-
      No action is needed. The driver logs this after a killed process or another Xid, so go by that other Xid if there is one. To
      silence it, set `mute: true` for this class.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 45, pid=4100, name=python, Ch 00000010'

  - id: xid_double_bit_ecc
    title: 'Xid 48 or 140: uncorrectable ECC error'
    category: hardware
    severity: error
    blame: infrastructure
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): (?:48|140),'
    advice: >-
      Drain the node and reset the GPU with `nvidia-smi -r`, so that it remaps the row that returned corrupt data. Replace the GPU
      if the error recurs.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 48, pid=4100, name=python, An uncorrectable double bit error (DBE) has been detected on GPU in the framebuffer'
      - 'NVRM: Xid (PCI:0000:3b:00): 140, pid=4100, name=python, An uncorrectable ECC error detected'

  - id: xid_row_remapped
    title: 'Xid 63: row remapping or page retirement'
    category: hardware
    severity: warning
    blame: infrastructure
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): 63,'
    advice: >-
      Reset the GPU with `nvidia-smi -r` when it is next idle, which replaces the row. Alone this is not urgent, and `nvidia-smi
      -q -d ROW_REMAPPER` shows what is pending.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 63, pid=4100, name=python, Row Remapper: New row (0x0000000000001000) marked for remapping, reset gpu to activate.'

  - id: xid_remap_failed
    title: 'Xid 64: row remapping failure'
    category: hardware
    severity: error
    blame: infrastructure
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): 64,'
    advice: >-
      Drain the node and reset the GPU, since the bad memory is still in use. If `nvidia-smi -q -d ROW_REMAPPER` shows a failure,
      ask the vendor for a replacement.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 64, pid=4100, name=python, Row Remapper Error: (0x0000000000001000) - All reserved rows for bank are remapped'

  - id: xid_single_bit_ecc_rate
    title: 'Xid 92: high single-bit ECC error rate'
    category: hardware
    severity: warning
    blame: infrastructure
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): 92,'
    advice: >-
      Run `dcgmi diag -r 3` on the GPU at the next maintenance. The errors were corrected and no data was lost, but the memory may
      be wearing out.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 92, pid=4100, name=python, High single-bit ECC error rate'

  - id: xid_contained_memory_error
    title: 'Xid 94: contained ECC error'
    category: hardware
    severity: error
    blame: infrastructure
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): 94,'
    advice: >-
      Restart the process that the line names; the others on the GPU are sound. Reset the GPU with `nvidia-smi -r` when it is next
      idle.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00 GPU-I:05): 94, pid=4100, Contained: SM (0x1). RST: No, D-RST: No'

  - id: xid_uncontained_memory_error
    title: 'Xid 95: uncontained ECC error'
    category: hardware
    severity: error
    blame: infrastructure
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): 95,'
    advice: >-
      Drain the node and reset the GPU with `nvidia-smi -r` before it runs anything else. Every process on it may have corrupt
      data, so resume those jobs from an earlier checkpoint.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 95, pid=4100, name=python, Uncontained: LTC TAG (0x2,0x0). RST: Yes, D-RST: No'

  - id: xid_fell_off_bus
    title: 'Xid 79: GPU has fallen off the bus'
    category: hardware
    severity: error
    blame: infrastructure
    priority: 2
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): 79,'
      - 'NVRM: GPU \S+ GPU has fallen off the bus'
    advice: >-
      Drain and reboot the node. If it recurs, check that GPU's power, cooling and PCIe seating.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 79, pid=4100, name=python, GPU has fallen off the bus.'
      - 'NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.'

  - id: xid_firmware
    title: 'Xid 61, 62, 119 or 120: GSP or firmware error'
    category: hardware
    severity: error
    blame: infrastructure
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): (?:61|62|119|120),'
    advice: >-
      Drain the node and reset the GPU with `nvidia-smi -r`, or reboot if the reset hangs. If several nodes show it, try another
      driver version.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 119, pid=4100, name=python, Timeout after 6s of waiting for RPC response from GPU0 GSP!'
      - 'NVRM: Xid (PCI:0000:3b:00): 62, pid=4100, name=python, 0000(0000) 00000000 00000000'

  - id: xid_initialization
    title: 'Xid 143: GPU initialization error'
    category: hardware
    severity: error
    blame: infrastructure
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): 143,'
    advice: >-
      Reset the GPU with `nvidia-smi -r`, or power-cycle the node. If it fails again, send the output of nvidia-bug-report.sh to
      the vendor.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 143, pid=4100, name=python, Error status 0x65 while polling for FSP boot complete'

  - id: xid_context_switch_timeout
    title: 'Xid 109: context switch timeout'
    category: cuda
    severity: error
    blame: unknown
    retry: retry
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): 109,'
    advice: >-
      Reset the GPU with `nvidia-smi -r`, and see whether the fault follows the job or the node. A kernel that never yields can
      cause it, and so can the GPU.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 109, pid=4100, name=python, Ch 00000010, errorString CTX SWITCH TIMEOUT, Info 0x4c010'

  - id: xid_nvlink
    title: 'Xid 74 or 144-150: fatal NVLink error'
    category: hardware
    severity: error
    blame: infrastructure
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): 74,'
      - 'NVRM: Xid \([^)]+\): (?:14[4-9]|150),.*\bFatal\b'
    advice: >-
      Drain the node, read the link counters with `nvidia-smi nvlink -e`, and reset its GPUs. A link that fails again needs the
      vendor.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 74, pid=4100, name=python, NVLink: fatal error detected on link 4'
      - 'NVRM: Xid (PCI:0000:3b:00): 149, pid=4100, name=python, NETIR_LINK_EVT Fatal XC0 i0 Link 02'
    counterexamples:
      - 'NVRM: Xid (PCI:0000:3b:00): 145, pid=4100, name=python, RLW_RXPIPE Nonfatal XC0 i0 Link 02'

  - id: xid_nvlink_nonfatal
    title: 'Xid 144-150: non-fatal NVLink error'
    category: hardware
    severity: warning
    blame: infrastructure
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): (?:14[4-9]|150),.*\bNonfatal\b'
    advice: >-
      Watch the link's counters with `nvidia-smi nvlink -e`, and have it checked if they rise. A single one needs no action.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 145, pid=4100, name=python, RLW_RXPIPE Nonfatal XC0 i0 Link 02'

  - id: xid_recovery_needed
    title: 'Xid 154: GPU recovery action required'
    category: hardware
    severity: error
    blame: infrastructure
    priority: 1
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): 154,'
    unless:
      - 'to 0x0 \(None\)'
    advice: >-
      Drain the node and do what the end of the message says, such as a GPU reset or a reboot. An earlier Xid gives the reason.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 154, pid=4100, name=python, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)'
    counterexamples:
      - 'NVRM: Xid (PCI:0000:3b:00): 154, pid=4100, name=python, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)'

  - id: xid_other
    title: Other NVIDIA Xid error
    category: unknown
    severity: warning
    blame: unknown
    traits: [kernel_event]
    patterns:
      - 'NVRM: Xid \([^)]+\): \d+,'
    advice: >-
      Look the number up in NVIDIA's Xid catalog. A rule of your own can then give it a category and a severity.
    examples:
      - 'NVRM: Xid (PCI:0000:3b:00): 131, pid=4100, name=python, unlisted'
