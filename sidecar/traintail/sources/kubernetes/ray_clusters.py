"""This module asks which RayJob made a RayCluster, since the cluster's pods do not say."""

import logging
import threading
from collections.abc import Callable

from traintail.sources.kubernetes.api_server import ApiServer, NoAnswerError
from traintail.sources.pods import ray_job_by_name

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 60.0
_REMEMBERED_CLUSTERS = 1024


class RayClusters:
    def __init__(self, api: ApiServer, clock: Callable[[], float]) -> None:
        self._api, self._clock, self._lock = api, clock, threading.Lock()
        self._jobs: dict[tuple[str, str], str] = {}
        self._failed_at: float | None = None

    def job_of(self, namespace: str, cluster: str) -> str:
        """Return the name of the cluster's job. Without an answer it is guessed, so that no log waits."""
        with self._lock:
            if (job := self._jobs.get((namespace, cluster))) is not None:
                return job
            if (job := self._look_up(namespace, cluster)) is None:
                return ray_job_by_name(cluster)
            self._jobs[namespace, cluster] = job
            if len(self._jobs) > _REMEMBERED_CLUSTERS:
                del self._jobs[next(iter(self._jobs))]
            return job

    def _look_up(self, namespace: str, cluster: str) -> str | None:
        if self._failed_at is not None and self._clock() - self._failed_at < _RETRY_SECONDS:
            return None
        try:
            found = self._api.ray_cluster(namespace, cluster)
        except NoAnswerError as error:
            if self._failed_at is None:
                logger.warning(
                    f"cannot look up RayClusters: {error}; their jobs are guessed from their names"
                )
            self._failed_at = self._clock()
            return None
        self._failed_at = None
        if found is None:
            return ray_job_by_name(cluster)
        owners = (owner.name for owner in found.owner_references if owner.kind in ("RayJob", "RayService"))
        return next(owners, cluster)
