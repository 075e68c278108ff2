"""Readings made by hand, for tests of what comes after the reader."""

from traintail.model import ClassInfo, Condition, Evidence, Findings, Origin, Reading, Tally

NOISE = ClassInfo(
    "cpu_feature", "CPU features", "platform", "notice", "environment", "cause", "Ignore.", True
)
SHAPE = ClassInfo("shape_matmul", "Shapes differ", "shape", "error", "code", "cause", "Check shapes.", True)
ECC = ClassInfo("ecc", "GPU memory fault", "hardware", "fatal", "infrastructure", "cause", "Drain.", True)
DISK_FULL = ClassInfo("disk_full", "Disk is full", "storage", "error", "infrastructure", by_rule=True)
QUOTA = ClassInfo("disk_quota", "Quota exceeded", "storage", "error", "infrastructure", by_rule=True)
RESET = ClassInfo("peer_gone", "A peer has gone", "distributed", "error", "unknown", "symptom", "", True)


def unknown_error(name):
    return ClassInfo(f"keyerror_{name}", f"KeyError: {name}", "code", "error", "code")


def tally(kind, time, count=1):
    return Tally(
        kind, f"print-{kind.id}", f"{kind.title} <N>", f"{kind.title} 7", kind.severity, count, time, time
    )


def reading(job, time, *kinds, attempt=0, node=None, progress=None, backlog=False):
    """Ten lines, with one event of each of `kinds`. Those that are errors end the job."""
    deadly = [
        Evidence(kind, kind.role, "deadly", time, 1, f"{kind.title} 7")
        for kind in kinds
        if kind.severity in ("error", "fatal")
    ]
    findings = Findings(10, [tally(kind, time) for kind in kinds], deadly, progress)
    origin = Origin(f"team/{job}", job, "team", attempt, node=node)
    return Reading(job, f"{job}.log", origin, time, findings, backlog)


def with_condition(made, kind):
    made.findings.conditions = [Condition(kind, made.time, 1, step=7, usual=1.0, worst=9.0)]
    return made
