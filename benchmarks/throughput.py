"""`scan` with the whole catalog, beside mtail and ripgrep with a list of patterns."""

import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.cost import TRAINTAIL, cost_of
from benchmarks.workloads import repeated, with_random_numbers
from traintail.classify.loading import load_classifier

# For healthy and for failing logs: several seconds' worth, so that the start is a small part, as for mtail.
_KINDS = (("Healthy", 680_000_000, "50x"), ("Failing", 340_000_000, "25x"))
_VARIED = {
    "every number new but the ranks": {"keeps_ranks": True},
    "the ranks too": {},
    "some numbers longer too": {"may_grow": True},
}
_BYTES_FOR_MTAIL = 7_000_000
_PEER_PATTERNS = 121
_TURNS = 5


def measure(healthy, failing, patterns_file):
    if missing := [peer for peer in ("mtail", "rg") if not shutil.which(peer)]:
        sys.exit(f"{missing[0]} is not installed: apt-get install mtail ripgrep")
    patterns = Path(patterns_file).read_text().splitlines() if patterns_file else _our_plain_patterns()
    rows = []
    for text, (name, size, target) in zip((healthy, failing), _KINDS, strict=True):
        if not text:
            continue
        with tempfile.TemporaryDirectory() as folder:
            speeds = _speeds(_trials(Path(folder), text, size, patterns))
        mtail, ripgrep = speeds.pop("mtail"), speeds.pop("ripgrep")
        rows.append((f"{name} logs: mtail, ripgrep", f"{_range(mtail, 2)}; {_range(ripgrep)}", ""))
        for variant, ours in speeds.items():
            result = f"{_range(ours)}, {statistics.median(ours) / statistics.median(mtail):.1f}x mtail"
            rows.append((f"{name} logs, {variant}: `scan`", result, "" if "once" in variant else target))
    return rows


def _trials(folder, text, size, patterns):
    """By name: a command, whose last word is its log."""

    def written(name, content):
        (folder / name).write_bytes(content)
        return folder / name

    program = written("count.mtail", _mtail_program(patterns).encode())
    listed, large = written("patterns", "\n".join(patterns).encode()), written("large", repeated(text, size))
    one_shot = ("--one_shot", "--address=127.0.0.1", "--port=0", "--progs", program)
    return {
        "mtail": ("mtail", *one_shot, "--logs", written("small", repeated(text, _BYTES_FOR_MTAIL))),
        "ripgrep": ("rg", "-a", "-c", "--no-unicode", "-f", listed, large),
        "repeated": (TRAINTAIL, "scan", large),
        **{
            name: (TRAINTAIL, "scan", written(name, with_random_numbers(text, size, **options)))
            for name, options in _VARIED.items()
        },
        "once only": (TRAINTAIL, "scan", written("once", text)),
    }


def _speeds(trials):
    """In turns, so that all meet the same load on the machine. mtail varies most, and so runs most often."""
    speeds = {name: [] for name in trials}
    turn = [each for name in trials for each in (["mtail"] if name in _VARIED else []) + [name]]
    for _ in range(_TURNS):
        for name in turn:
            command = trials[name]
            speeds[name].append(command[-1].stat().st_size / 1e6 / cost_of(*command, runs=1).cpu_seconds)
    return speeds


def _range(speeds, places=0):
    least, middle, most = (f"{pick(speeds):.{places}f}" for pick in (min, statistics.median, max))
    return f"{middle} MB/s ({least} to {most})"


def _our_plain_patterns():
    patterns = (pattern for rule in load_classifier().rulebook.rules for pattern in rule.patterns[:1])
    return [pattern for pattern in patterns if re.fullmatch(r"[\w :,.|-]+", pattern)][:_PEER_PATTERNS]


def _mtail_program(patterns):
    escaped = (pattern.replace("/", r"\/") for pattern in patterns if pattern)
    blocks = (
        f'/{pattern}/ {{\n  events["{number}"]++\n  stop\n}}\n' for number, pattern in enumerate(escaped)
    )
    return "counter events by class\n" + "".join(blocks)
