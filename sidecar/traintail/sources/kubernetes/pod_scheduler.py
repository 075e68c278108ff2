"""This module answers the process probe's questions about the kubelet's logs from the pod cache."""

import os
import time
from collections.abc import Callable, Iterator, Sequence

from msgspec import structs

from traintail.model import Origin
from traintail.sources.kubernetes.containers import companions
from traintail.sources.kubernetes.pod_cache import PodCache
from traintail.sources.kubernetes.pod_origins import PodOrigins
from traintail.sources.kubernetes.workloads import kind_of
from traintail.sources.origins import STANDARD_INPUT
from traintail.sources.pods import PodLog, pod_log
from traintail.sources.roots import Root
from traintail.sources.scheduler import ProcessEnd, ProcessStatus

_KUBELET_LOGS = "/var/log/pods"
_OLD_FAILURE_SECONDS = 86400.0  # A failed pod may stay for longer than the probe remembers its report.


class PodScheduler:
    def __init__(self, pods: PodCache, origins: PodOrigins, paths: Sequence[str]) -> None:
        self._pods, self._origins = pods, origins
        self._log_folder = _log_folder_among(paths)
        self.on_failure: Callable[[str, Origin, ProcessEnd], None] = lambda *_: None

    @property
    def version(self) -> int:
        return 2 * self._pods.version + self._pods.is_current

    def status_of(self, path: str, origin: Origin) -> ProcessStatus | None:
        if not (log := pod_log(path)):
            return None
        self._log_folder = path.removesuffix(f"/{log.relative_path}")
        history = self._pods.history(log.uid)
        if history is None or log.container in companions(history.pod):
            return None
        attempt = (log.container, log.restarts)
        is_running, ends = attempt in history.running and self._pods.is_current, history.ends.get(attempt, ())
        if not (is_running or ends):
            return None
        return ProcessStatus(
            structs.replace(origin, workload=kind_of(history.pod.metadata)), is_running, ends
        )

    def ask_early(self) -> None:
        """Do nothing, since a watch hears of each pod at once."""

    def failures(self) -> Iterator[tuple[str, ProcessStatus]]:
        oldest = time.time() - _OLD_FAILURE_SECONDS
        for history in self._pods.histories():
            about = history.pod.metadata
            for attempt, ends in history.ends.items():
                failed = tuple(end for end in ends if end.outcome.result == "failure" and end.time > oldest)
                if failed and kind_of(about) == "job":
                    log = PodLog(about.namespace, about.name, about.uid, *attempt)
                    path = f"{self._log_folder}/{log.relative_path}"
                    if origin := self._origins.of_pod(path, log, history.pod):
                        yield path, ProcessStatus(origin, False, failed)

    def reported(self, path: str, status: ProcessStatus, end: ProcessEnd) -> None:
        if end.outcome.result == "failure":
            self.on_failure(path, status.origin, end)


def _log_folder_among(paths: Sequence[str]) -> str:
    """Guess the folder that holds the pods' folders. The first log that is asked about settles it."""
    named = [os.path.realpath(Root.parse(path).named) for path in paths if path != STANDARD_INPUT]
    candidates = (each for folder in named for each in (folder, os.path.join(folder, "pods")))
    usual = next((each for each in candidates if each.endswith("/pods") and os.path.isdir(each)), None)
    return usual or next(iter(named), _KUBELET_LOGS)
