"""This module finds the workloads in a document, and the pod templates that need a sidecar in each."""

import re
from collections.abc import Callable
from typing import Any

from traintail.errors import UserError
from traintail.inject import kubeflow_trainer, ray
from traintail.inject.editing import YamlPath, collections_in
from traintail.inject.templates import MPI_WORKERS, PodTemplate, SkippedTemplate, Templates

_ENDS_IN_SSHD = re.compile(r"\bsshd\b[^;&|\n]{0,200} -D[^;&|\n]{0,200}[;\s]*\Z")


def _replicas(key: str, trainer_name: str) -> Callable[[YamlPath], Templates]:
    def templates(workload: YamlPath) -> Templates:
        replicas = workload / "spec" / key
        return [PodTemplate(replicas / role / "template", role, trainer_name) for role in replicas.mapping()]

    return templates


def _job(job: YamlPath) -> Templates:
    return [PodTemplate(job / "spec" / "template")]


def _job_set(job_set: YamlPath) -> Templates:
    jobs = (job_set / "spec" / "replicatedJobs").items()
    return [PodTemplate(job / "template" / "spec" / "template", (job / "name").get()) for job in jobs]


def _mpi_job(job: YamlPath) -> Templates:
    replicas = job / "spec" / "mpiReplicaSpecs"
    return [
        PodTemplate(replicas / role / "template", role)
        if str(role).lower() == "launcher"
        else SkippedTemplate(role, MPI_WORKERS)
        for role in replicas.mapping()
    ]


def _volcano_job(job: YamlPath) -> Templates:
    return [
        SkippedTemplate((task / "name").get(), f"they only run sshd, and {MPI_WORKERS}")
        if _runs_sshd(task / "template")
        else PodTemplate(task / "template", (task / "name").get())
        for task in (job / "spec" / "tasks").items()
    ]


def _runs_sshd(template: YamlPath) -> bool:
    return any(
        _ENDS_IN_SSHD.search(
            " ".join(map(str, [*(each / "command").sequence(), *(each / "args").sequence()]))
        )
        for each in (template / "spec" / "containers").items()[:1]
    )


def _leader_worker_set(workload: YamlPath) -> Templates:
    group = workload / "spec" / "leaderWorkerTemplate"
    paths = {role: group / f"{role}Template" for role in ("leader", "worker")}  # The first is optional.
    return [PodTemplate(path, role) for role, path in paths.items() if path.mapping()]


# One of these that cannot be injected stops the command. Any other workload is skipped with a message,
# so that a file that earlier releases accepted is still accepted.
_REQUIRED: dict[tuple[str, str], Callable[[YamlPath], Templates]] = {
    ("v1", "Pod"): lambda pod: [PodTemplate(pod)],
    ("batch", "Job"): _job,
    ("jobset.x-k8s.io", "JobSet"): _job_set,
    ("kubeflow.org", "PyTorchJob"): _replicas("pytorchReplicaSpecs", "pytorch"),
    ("kubeflow.org", "TFJob"): _replicas("tfReplicaSpecs", "tensorflow"),
    ("ray.io", "RayJob"): lambda job: ray.templates(job / "spec"),
}
_SERVICES = (("apps", "Deployment"), ("apps", "StatefulSet"))
_TRAIN_JOB = (kubeflow_trainer.GROUP, "TrainJob")
_POD_TEMPLATES = _REQUIRED | {
    ("batch", "CronJob"): lambda cron: _job(cron / "spec" / "jobTemplate"),
    ("batch.volcano.sh", "Job"): _volcano_job,
    ("kubeflow.org", "JAXJob"): _replicas("jaxReplicaSpecs", "jax"),
    ("kubeflow.org", "MPIJob"): _mpi_job,
    ("kubeflow.org", "PaddleJob"): _replicas("paddleReplicaSpecs", "paddle"),
    ("kubeflow.org", "XGBoostJob"): _replicas("xgbReplicaSpecs", "xgboost"),
    ("leaderworkerset.x-k8s.io", "LeaderWorkerSet"): _leader_worker_set,
    ("ray.io", "RayCronJob"): lambda cron: ray.templates(cron / "spec" / "jobTemplate"),
    (kubeflow_trainer.GROUP, "TrainingRuntime"): kubeflow_trainer.runtime_templates,
    (kubeflow_trainer.GROUP, "ClusterTrainingRuntime"): kubeflow_trainer.runtime_templates,
    **dict.fromkeys(_SERVICES, _job),
}
KINDS = list(dict.fromkeys(kind for _, kind in (*_POD_TEMPLATES, _TRAIN_JOB)))


def workloads(root: YamlPath) -> list[YamlPath]:
    """Return the objects in a document that are of a known kind or run containers. It may be a List."""
    if not isinstance(root.get(), dict):
        return []
    if (root / "kind").get() == "List":
        return [workload for item in (root / "items").items() for workload in workloads(item)]
    is_known = _group_and_kind(root) in _POD_TEMPLATES or is_train_job(root)
    return [root] if is_known or _runs_containers(root.get()) else []


def is_train_job(workload: YamlPath) -> bool:
    return _group_and_kind(workload) == _TRAIN_JOB


def is_required(workload: YamlPath) -> bool:
    return _group_and_kind(workload) in _REQUIRED


def pod_templates(workload: YamlPath, chosen_containers: list[str]) -> Templates:
    if (key := _group_and_kind(workload)) not in _POD_TEMPLATES:
        version = (workload / "apiVersion").get() or "no apiVersion"
        raise UserError(f"is of a kind that inject does not know ({version}); use the node agent for it")
    if key in _SERVICES and not chosen_containers:  # TensorBoard or etcd often stands beside a job.
        raise UserError("is taken for a service; if it trains, name its container with --container")
    templates = _POD_TEMPLATES[key](workload)
    if not any(isinstance(template, PodTemplate) for template in templates):
        raise UserError("has no pod template that runs a trainer or its launcher")
    return templates


def _runs_containers(resource: dict[str, Any]) -> bool:
    body = [value for key, value in resource.items() if key not in ("metadata", "data", "stringData")]
    return any(
        isinstance(node.get("containers"), list) or isinstance(node.get("image"), str)
        for node in collections_in(body)
        if isinstance(node, dict)
    )


def _group_and_kind(workload: YamlPath) -> tuple[str, str]:
    return str((workload / "apiVersion").get()).split("/")[0], str((workload / "kind").get())
