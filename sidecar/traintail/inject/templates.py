"""These types say which of a workload's pod templates get a sidecar, and which do not."""

from dataclasses import dataclass

from traintail.inject.editing import YamlPath

MPI_WORKERS = "mpirun forwards their output to the launcher"


@dataclass(frozen=True)
class PodTemplate:
    path: YamlPath
    role: str = ""  # This is the name that the workload gives these pods, such as Master.
    trainer_name: str | None = None  # The operator takes the container of this name for the trainer.
    ray_cluster: YamlPath | None = None  # It is set if the pod is the head of this cluster.
    is_shared: bool = False  # Many TrainJobs use it, and each may set the trainer's command and resources.


@dataclass(frozen=True)
class SkippedTemplate:
    role: str
    reason: str


Templates = list[PodTemplate | SkippedTemplate]
