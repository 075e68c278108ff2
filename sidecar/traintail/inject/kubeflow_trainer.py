"""This module handles Kubeflow Trainer, where a runtime has the pods and a TrainJob may have the command.

A TrainJob cannot add a container, so the sidecar goes into the runtime, and both commands are wrapped.
Each TrainJob becomes a JobSet of the same name, so the sidecar finds the job's name in its pod's labels.
"""

from collections.abc import Callable

from traintail.errors import UserError
from traintail.inject import sidecar
from traintail.inject.editing import YamlPath
from traintail.inject.options import SidecarOptions
from traintail.inject.templates import MPI_WORKERS, PodTemplate, SkippedTemplate, Templates
from traintail.inject.wrapper import is_wrapped, wrap

GROUP = "trainer.kubeflow.org"
_STEP = f"{GROUP}/trainjob-ancestor-step"
_TRAINER = "node"  # A TrainJob's `trainer` applies to the container of this name.
_FLUX_RUNTIME = "flux-distributed"  # Kubeflow ships this one.
_USES_FLUX = "uses Flux, which splits the command at each space and so breaks the wrapper; use the node agent"


def runtime_templates(runtime: YamlPath) -> Templates:
    policy = (runtime / "spec" / "mlPolicy").mapping()
    if "flux" in policy:
        raise UserError(f"{_USES_FLUX}, and do not inject this runtime's TrainJobs either")
    jobs = _jobs_of(runtime)
    steps = [(job / "template" / "metadata" / "labels" / _STEP).get() for job in jobs]
    found: Templates = []
    for job, step in zip(jobs, steps, strict=True):
        role, path = str((job / "name").get()), job / "template" / "spec" / "template"
        if step == "trainer":
            found.append(PodTemplate(path, role, _TRAINER, is_shared=True))
        elif "mpi" in policy and role == "node":
            found.append(SkippedTemplate(role, MPI_WORKERS))
        elif str(step).endswith("-initializer"):
            found.append(SkippedTemplate(role, "they only fetch the dataset or the model"))
        elif "trainer" in steps:
            found.append(SkippedTemplate(role, f"their job lacks the label {_STEP}: trainer"))
        else:
            found.append(PodTemplate(path, role))
    return found


def wrap_train_job(
    job: YamlPath, others: list[YamlPath], options: SidecarOptions, report: Callable[[str], None]
) -> None:
    """Wrap the job's own command. Its runtime must be injected already if it is among `others`."""
    reference, command = job / "spec" / "runtimeRef", job / "spec" / "trainer" / "command"
    if not (name := (reference / "name").get()):
        raise UserError(f"has no {reference / 'name'}")
    kind = (reference / "kind").get() or "ClusterTrainingRuntime"
    runtime = _find_runtime(job, kind, name, others)
    pods = _injected_pods(runtime) if runtime else []
    if runtime and not pods:
        raise UserError(f"uses {kind} {name}, which got no sidecar")
    if not runtime and name == _FLUX_RUNTIME:
        raise UserError(_USES_FLUX)
    if options.tee and command.sequence():
        _wrap_command(command)
    elif options.tee and not runtime:
        report(f"left unchanged, since it has no trainer.command. It needs one if {kind} {name} has none")
    elif options.tee and not any(map(_has_wrapper, pods)):
        raise UserError(
            f"has no trainer.command, and {kind} {name} has no `command` either, so no output would be "
            "read; write the image's entrypoint as trainer.command"
        )
    if not runtime:
        report(
            f"the sidecar comes from {kind} {name}, which is not in this file. Inject that runtime too, or "
            "no output is read. If it uses Flux, do not inject this TrainJob"
        )


def _wrap_command(command: YamlPath) -> None:
    if command.sequence() == ["tune", "run"]:
        raise UserError(
            "has the command `tune run`, to which Kubeflow adds the recipe and config only if it is "
            "unchanged; write the whole command as trainer.command, or use the node agent and a runtime "
            "without the sidecar"
        )
    wrap(command, _TRAINER)


def _has_wrapper(spec: YamlPath) -> bool:
    return any(is_wrapped(container / "command") for container in (spec / "containers").items())


def _find_runtime(job: YamlPath, kind: str, name: str, others: list[YamlPath]) -> YamlPath | None:
    namespace = (job / "metadata" / "namespace").get()
    for other in others:
        if (other / "kind").get() == kind and (other / "metadata" / "name").get() == name:
            its_namespace = (other / "metadata" / "namespace").get()
            if kind != "TrainingRuntime" or not (namespace and its_namespace) or namespace == its_namespace:
                return other
    return None


def _jobs_of(runtime: YamlPath) -> list[YamlPath]:
    return (runtime / "spec" / "template" / "spec" / "replicatedJobs").items()


def _injected_pods(runtime: YamlPath) -> list[YamlPath]:
    specs = [job / "template" / "spec" / "template" / "spec" for job in _jobs_of(runtime)]
    return [spec for spec in specs if (spec / "initContainers").find("name", sidecar.NAME)]
