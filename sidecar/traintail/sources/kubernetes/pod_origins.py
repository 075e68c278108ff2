"""This module makes the final decision on a pod's log: whether it is read, and under which job."""

import functools
import logging
import os
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import structs

from traintail.errors import UserError
from traintail.model import Origin
from traintail.sources.kubernetes.api_server import ApiServer, NoAnswerError
from traintail.sources.kubernetes.containers import companions, earlier_restarts
from traintail.sources.kubernetes.metadata import Metadata, Pod
from traintail.sources.kubernetes.options import PodOptions
from traintail.sources.kubernetes.pod_cache import PodCache
from traintail.sources.kubernetes.ray_clusters import RayClusters
from traintail.sources.kubernetes.selection import PodSelection, may_train
from traintail.sources.kubernetes.workloads import kind_of, workload_of
from traintail.sources.origins import Origins, as_label, digest_of, with_owner
from traintail.sources.pods import PodLog, Workload, pod_log, training_workload_by_name

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 10.0
_GIVE_UP_SECONDS = 60.0  # After this long without an API server, jobs are guessed from pod names.
_REMEMBER_SECONDS = 300.0  # A skipped pod is then looked up again, since it may have been labelled.
_REMEMBERED_PODS = 1024


class PodOrigins:
    def __init__(
        self,
        options: PodOptions,
        environment: Mapping[str, str] = os.environ,
        clock: Callable[[], float] = time.monotonic,
        watched: PodCache | None = None,
    ) -> None:
        self._watched = watched
        self._origins, self._clock = Origins(options, environment), clock
        self._selection = PodSelection(
            options.select_namespace, options.select_label, options.select_annotation
        )
        self._api = ApiServer(options.service_account, environment) if options.kubernetes else None
        self._ray_clusters = RayClusters(self._api, clock) if self._api else None
        self._only_training = options.select_training
        self._own, self._owner_labels = _own_pod(options), options.owner_label
        self._lock = threading.Lock()
        self._pods: dict[str, tuple[float, Pod | None]] = {}
        self._failing_since: float | None = None
        self._retry_at = float("-inf")

    def refine(self, path: str, origin: Origin) -> Origin | None:
        """Return the log's final origin, or None if it is not to be read, or not yet."""
        if not (log := pod_log(path)):
            return self._origin_in(self._own, path) if self._own else origin
        if not self._selection.takes_namespace(log.namespace):
            return None
        if self._api is None:
            return origin
        if self._watched and (pod := self._watched.pod(log.uid)):
            return self.of_pod(path, log, pod)
        try:
            with self._lock:
                pod = self._look_up(self._api, log)
        except NoAnswerError:
            has_given_up = self._clock() - (self._failing_since or 0.0) >= _GIVE_UP_SECONDS
            is_read = has_given_up and not self._selection.needs_metadata and self._takes_by_name(log)
            return origin if is_read else None
        if pod is None:
            return origin if self._selection.takes(Metadata()) and self._takes_by_name(log) else None
        return self.of_pod(path, log, pod)

    def of_pod(self, path: str, log: PodLog, pod: Pod) -> Origin | None:
        """Return the origin of a known pod's log, or None if the pod is not selected."""
        if not (self._selection.takes_namespace(log.namespace) and self._selection.takes(pod.metadata)):
            return None
        if self._only_training and not may_train(pod):
            return None
        origin, kind = self._origin_in(pod, path), kind_of(pod.metadata)
        if kind == "job" and log.container in companions(pod):
            return _as_service(origin, log.container)
        return structs.replace(
            origin,
            workload=kind,
            gpus=pod.gpus if origin.gpus is None else origin.gpus,
            attempt=origin.attempt + earlier_restarts(pod, log.container),
        )

    def _takes_by_name(self, log: PodLog) -> bool:
        return not self._only_training or training_workload_by_name(log.pod, log.container) is not None

    def _workload_of(self, pod: Pod) -> Workload | None:
        if self._ray_clusters and (namespace := pod.metadata.namespace):
            return workload_of(pod, functools.partial(self._ray_clusters.job_of, namespace))
        return workload_of(pod)

    def _origin_in(self, pod: Pod, path: str) -> Origin:
        origin = self._origins.of(path, self._workload_of(pod))
        return with_owner(origin, pod.metadata.first_value(self._owner_labels))

    def _look_up(self, api: ApiServer, log: PodLog) -> Pod | None:
        now = self._clock()
        asked_at, pod = self._pods.get(log.uid, (float("-inf"), None))
        if now - asked_at < _REMEMBER_SECONDS:
            return pod
        if now < self._retry_at:
            if log.uid in self._pods:
                return pod
            raise NoAnswerError
        try:
            found = api.pod(log.namespace, log.pod)
        except NoAnswerError as error:
            if self._failing_since is None:
                logger.warning(
                    f"cannot look up pods: {error}; their logs wait, and after a minute go by their names"
                )
                self._failing_since = now
            self._retry_at = self._clock() + _RETRY_SECONDS
            return self._look_up(api, log)
        if self._failing_since is not None:
            logger.info("pods can be looked up again")
            self._failing_since = None
        if found:
            pod = found if found.metadata.uid == log.uid else pod or found.as_predecessor()
        self._pods.pop(log.uid, None)
        self._pods[log.uid] = (now, pod)
        if len(self._pods) > _REMEMBERED_PODS:
            del self._pods[next(iter(self._pods))]
        return pod


def _as_service(origin: Origin, container: str) -> Origin:
    """Set a companion apart, or its restarts, errors and chatter would count as the trainer's."""
    job_id = digest_of(f"{origin.job_id}/{container}")
    name = as_label(f"{origin.job}/{container}")
    return structs.replace(origin, job_id=job_id, job=name, workload="service", gpus=None)


def _own_pod(options: PodOptions) -> Pod | None:
    if not (options.pod_labels or options.pod_annotations):
        return None
    return Pod.from_downward_api(
        _text_of(options.pod_labels, "--pod-labels"), _text_of(options.pod_annotations, "--pod-annotations")
    )


def _text_of(path: str | None, flag: str) -> str:
    try:
        return Path(path).read_text(errors="replace") if path else ""
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror} ({flag})") from None
