"""This module knows the common layouts of log folders, which say what job a path belongs to."""

import os
import re
from dataclasses import dataclass, replace

from traintail.model import Member
from traintail.sources.pods import Workload, pod_log, seat_of, workload_by_name

TORCHRUN_STREAM = re.compile(
    r"(?s)(?P<folder>.*)/(?P<run>[^/]+)/attempt_(?P<attempt>\d{1,9})/(?P<rank>\d{1,9})/std(?:out|err)\.log"
)
_SLURM = re.compile(r"(?s)slurm-\d+(?:_\d+)?(?=[._-]|\Z)")
_PBS = re.compile(r"(?s)(.+)\.[oe](\d{3,})")


@dataclass(frozen=True)
class Layout:
    key: tuple[str, ...]  # All files of one job have the same key.
    names: tuple[str, ...]  # The shortest comes first; longer ones tell apart jobs of one name.
    local: bool = False  # On another machine, the same key means another job.
    namespace: str | None = None
    owner: str | None = None
    attempt: int = 0
    pod: str | None = None
    node: str | None = None
    rank: int | None = None
    local_rank: int | None = None
    member: Member | None = None


def layout_of(path: str, workload: Workload | None = None) -> Layout:
    """Return the layout of an absolute path, which must be that of a live file and not of a rotation."""
    folder, name = os.path.split(path)
    if log := pod_log(path):
        job = pod_layout(log.pod, log.uid, workload or workload_by_name(log.pod, log.container))
        return replace(job, namespace=log.namespace, attempt=log.restarts, pod=log.pod)
    if match := TORCHRUN_STREAM.fullmatch(path):
        run_id = re.sub(r"_(?:[a-z0-9_]{8}|[^_]*)\Z", "", match["run"])
        named = match["folder"] if run_id in ("none", "") else f"{match['folder']}/{run_id}"
        return Layout(
            key=("torchrun", match["folder"], match["run"]),
            names=(os.path.basename(named) or match["run"],),
            local=True,
            attempt=int(match["attempt"]),
            local_rank=int(match["rank"]),
        )
    if match := _SLURM.match(name):
        return Layout(("slurm", folder, match[0]), _with_folders(folder, match[0]))
    if match := re.fullmatch(r"workerlog\.(\d{1,9})", name):
        return Layout(
            ("paddle", folder), _with_folders(*os.path.split(folder)), True, local_rank=int(match[1])
        )
    if name in ("stdout", "stderr", "stdout.log", "stderr.log", "stdout.txt", "stderr.txt"):
        return Layout(("streams", folder), _with_folders(*os.path.split(folder)), local=True)
    if match := _PBS.fullmatch(name):
        return Layout(("pbs", folder, *match.groups()), _with_folders(folder, f"{match[1]}-{match[2]}"))
    stem, extension = os.path.splitext(name)
    if extension in (".out", ".err", ".stdout", ".stderr"):
        return Layout(("streams", folder, stem), _with_folders(folder, stem, f"{stem}.out"), local=True)
    return Layout(("file", path), _with_folders(folder, stem, name), local=True)


def pod_layout(pod: str, uid: str, workload: Workload | None) -> Layout:
    workload = workload or workload_by_name(pod)
    if not workload.has_peers:
        return Layout(("pod", pod, uid), (workload.name,))
    member = Member(workload.seat or seat_of(pod), uid, workload.owner_uid) if uid else None
    return Layout(("pods", workload.name), (workload.name,), member=member)


def restarts_in(path: str) -> int | None:
    """Return RESTARTS from an injected sidecar's path, `traintail/CONTAINER/RESTARTS.out` or `.err`."""
    match = re.search(r"/traintail/[^/]+/(\d{1,9})\.(?:out|err)\Z", path)
    return int(match[1]) if match else None


def _with_folders(folder: str, *names: str) -> tuple[str, ...]:
    parts = [part for part in folder.split("/") if part]
    return tuple(
        "/".join([*parts[len(parts) - depth :], name or "root"])
        for name in names
        for depth in range(len(parts) + 1)
    )
