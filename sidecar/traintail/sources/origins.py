"""This module derives a log's origin from its path, the options and the environment, for all commands."""

import hashlib
import os
import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from msgspec import structs

from traintail.model import Origin
from traintail.sources.allocation import Allocation
from traintail.sources.layouts import Layout, layout_of, pod_layout, restarts_in
from traintail.sources.names import is_kernel_log, printable
from traintail.sources.options import SourceOptions
from traintail.sources.path_patterns import PathPattern
from traintail.sources.pods import Workload

STANDARD_INPUT = "-"
_MAX_NAME = 200


class Origins:
    """This class gives each log its origin. It is safe to use from several threads."""

    def __init__(self, options: SourceOptions, environment: Mapping[str, str] = os.environ) -> None:
        self._options = options
        self._patterns = [PathPattern(pattern) for pattern in options.path_pattern]
        self._allocation = Allocation.from_environment(environment)
        self._machine = options.pod or options.node or os.uname().nodename
        # Stored origins stay valid until these options change.
        named_by = (options.job, options.namespace, options.pod, options.node, options.gpus)
        digest = digest_of(*map(str, named_by), *options.path_pattern, *filter(None, [options.owner]))
        self.options_hash = int(digest[:8], 16)
        self._lock = threading.Lock()
        self._logs_of_job: Counter[int] = Counter()  # Both use hashes, as there may be very many jobs.
        self._jobs_with_name: Counter[int] = Counter()

    def register(self, paths: Iterable[str]) -> None:
        """Count logs before any is named, so that jobs of one name are told apart in any order."""
        self._count(paths, +1)

    def forget(self, paths: Iterable[str]) -> None:
        self._count(paths, -1)

    def of(self, path: str, workload: Workload | None = None, *, machine: str | None = None) -> Origin:
        """Return the origin of a live file's path, on this machine or on the one that is named.

        `workload` is what the labels of its pod say.
        """
        options, layout = self._options, self._layout(path, workload)
        namespace = layout.namespace or options.namespace or ""
        pod = layout.pod or options.pod or None
        allocation = self._allocation if self.in_allocation(path) else None
        # A launcher's local rank is the global one only on a job's first node.
        one_node = not pod and (allocation is None or allocation.nodes == 1)
        node = layout.node or machine or options.node or (allocation.node if allocation else None)
        owner = layout.owner or options.owner or (allocation.owner if allocation else None)
        return Origin(
            job_id=digest_of(namespace, (machine or self._machine) if layout.local else "", *layout.key),
            job=as_label(self._name(layout)),
            namespace=as_label(namespace),
            attempt=layout.attempt + (allocation.attempt if allocation else 0),
            pod=as_label(pod) if pod else None,
            node=as_label(node) if node else None,
            rank=layout.local_rank if layout.rank is None and one_node else layout.rank,
            gpus=allocation.gpus if allocation and options.gpus is None else options.gpus,
            member=layout.member,
            kernel=is_kernel_log(os.path.basename(path)),
            owner=as_label(owner) if owner else None,
        )

    def of_kernel(self) -> Origin:
        """Return the origin of this machine's kernel log."""
        node, namespace = as_label(self._options.node or os.uname().nodename), self._options.namespace or ""
        return Origin(
            digest_of("kernel", node), f"kernel/{node}", as_label(namespace), node=node, kernel=True
        )

    def source_of(self, path: str, machine: str | None = None) -> str:
        return digest_of(machine or self._machine, path)

    def in_allocation(self, path: str) -> bool:
        return self._allocation is not None and bool(self._options.job or self._allocation.wrote(path))

    def _layout(self, path: str, workload: Workload | None = None) -> Layout:
        own = next(filter(None, (pattern.layout_of(path) for pattern in self._patterns)), None)
        if path == STANDARD_INPUT:
            layout = Layout(("stdin", str(os.getpid())), ("stdin",), local=True)
        else:
            layout = own or layout_of(path, workload)
        if is_kernel_log(os.path.basename(path)):  # A kernel log belongs to no job.
            return replace(layout_of(path), node=layout.node)
        job, pod = self._options.job, self._options.pod
        if pod and not own:
            layout = replace(layout, attempt=restarts_in(path) or layout.attempt)
        if self._allocation and self.in_allocation(path) and (job or not own):
            key = (*self._allocation.key, job or "")
            return replace(layout, key=key, names=(job or self._allocation.name,), local=False, member=None)
        if job:
            return replace(layout, key=("job", job), names=(job,), local=False, namespace=None, member=None)
        if pod and not own and not layout.pod:
            of_pod = pod_layout(pod, self._options.pod_uid or "", workload)
            return replace(layout, key=of_pod.key, names=of_pod.names, local=False, member=of_pod.member)
        return layout

    def _name(self, layout: Layout) -> str:
        with self._lock:
            own = hash(layout.key) in self._logs_of_job
            unique = (name for name in layout.names if self._jobs_with_name[hash(name)] <= own)
            return next(unique, layout.names[-1])

    def _count(self, paths: Iterable[str], step: int) -> None:
        for layout in map(self._layout, paths):
            with self._lock:
                was_known = hash(layout.key) in self._logs_of_job
                _add(self._logs_of_job, hash(layout.key), step)
                if was_known != (hash(layout.key) in self._logs_of_job):
                    for name in set(layout.names):
                        _add(self._jobs_with_name, hash(name), step)


def with_owner(origin: Origin, owner: str | None) -> Origin:
    """Give the origin this owner, unless a path or an option has named one."""
    return structs.replace(origin, owner=as_label(owner)) if owner and not origin.owner else origin


def _add(counts: Counter[int], key: int, step: int) -> None:
    counts[key] += step
    if counts[key] <= 0:
        del counts[key]


def digest_of(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogateescape")).hexdigest()[:16]


def as_label(text: str) -> str:
    """Make a name fit for a label, whatever it holds."""
    return printable(text)[-_MAX_NAME:]
