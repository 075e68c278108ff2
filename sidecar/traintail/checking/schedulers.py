"""These checks ask Slurm or the Kubernetes API what the daemon will ask them."""

import os
import shutil
import time
from collections.abc import Iterator

from traintail.checking.results import Result, failed, ok, some_of, warning
from traintail.daemon.options import DaemonOptions
from traintail.errors import UserError
from traintail.phrases import counted
from traintail.sources.kubernetes.api_server import ApiServer, NoAnswerError
from traintail.sources.kubernetes.options import PodOptions
from traintail.sources.slurm import squeue
from traintail.sources.slurm.file_names import log_paths
from traintail.sources.slurm.jobs import job_of
from traintail.sources.slurm.log_finder import LogFinder, LogName


def check_slurm(options: DaemonOptions) -> Iterator[Result]:
    if not (program := shutil.which("squeue")):
        yield failed("squeue is not on PATH.", "Install Slurm's client here, or add its folder to PATH.")
        return
    try:
        rows = list(squeue.ask(program))
    except squeue.SqueueError as error:
        remedy = (
            "Run `squeue` as this user. It needs slurm.conf, a running munged and a way to the controller."
        )
        yield failed(f"squeue failed: {error}", remedy)
        return
    yield ok(f"squeue shows {counted(len(rows), 'job')} of {counted(len({x.user for x in rows}), 'user')}.")
    names = [
        LogName(job.id, path, row.batch_host)
        for row in rows
        if (job := job_of(row, time.time())) and job.has_run
        for path in log_paths(row)
    ]
    read_jobs = {name.job_id for name in LogFinder(options.paths, options.selection()).find(names)}
    if unread := [name for name in names if name.job_id not in read_jobs]:
        jobs = counted(len({name.job_id for name in unread}), "job")
        yield warning(
            f"The logs of {jobs} are not among those that are read: {some_of(x.path for x in unread)}.",
            "Add their folders to the paths, or their names with --include. Their failures are not seen.",
        )


def check_kubernetes(options: PodOptions) -> Iterator[Result]:
    needed = [
        ("get", "", "pods"),
        ("list", "", "pods"),
        ("watch", "", "pods"),
        ("get", "ray.io", "rayclusters"),
    ]
    needed += [("create", "events.k8s.io", "events")] if options.kubernetes_events else []
    try:
        api = ApiServer(options.service_account, os.environ)
        denied = [
            f"{verb} {resource}" for verb, group, resource in needed if not api.allows(verb, group, resource)
        ]
        pods = None if "list pods" in denied else api.list_pods(options.node, may_be_stale=True)[0]
    except (UserError, NoAnswerError) as error:
        remedy = (
            "Run this check in the agent's pod. It needs its service account, and a way to the API server."
        )
        yield failed(str(error), remedy)
        return
    if denied:
        yield (failed if "get pods" in denied else warning)(
            f"The service account may not {' or '.join(denied)}.",
            "Add that to its ClusterRole. It needs get to name jobs, list and watch to see how pods end, "
            "and create to put a diagnosis on a pod.",
        )
    where = f"on the node {options.node}" if options.node else "in the cluster"
    if pods:
        yield ok(f"The API server shows {counted(len(pods), 'pod')} {where}.")
    elif pods is not None:
        yield warning(
            f"The API server shows no pod {where}.", "Give --node the name that `kubectl get nodes` shows."
        )
