"""This module adds the sidecar to a pod template, and routes the trainer's output to it."""

from collections.abc import Callable

from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from traintail.errors import UserError
from traintail.inject import host_network, ray, sidecar
from traintail.inject.editing import YamlPath
from traintail.inject.options import SidecarOptions
from traintail.inject.templates import PodTemplate
from traintail.inject.volumes import LOGS, LOGS_VOLUME, share
from traintail.inject.wrapper import is_wrapped, wrap
from traintail.sources.kubernetes.containers import ACCELERATOR, FRAMEWORK_NAMES

_LABEL = "traintail/sidecar"  # The PodMonitor selects it, and node agents skip it.


def add_sidecar(template: PodTemplate, options: SidecarOptions, report: Callable[[str], None]) -> None:
    spec = template.path / "spec"
    if not (containers := (spec / "containers").items()):
        raise UserError(f"{spec} has no containers")
    if template.ray_cluster:
        trainers = containers[:1]
        logs = sidecar.Logs(ray.DRIVER_LOGS, ray.share_logs(template.ray_cluster, spec, report), trainers[0])
    elif trainers := _trainers(containers, options.container, template.trainer_name):
        mounts = [share(spec, trainer, LOGS, LOGS_VOLUME) for trainer in trainers]
        logs = sidecar.Logs(LOGS, mounts[-1], trainers[-1])
        for trainer, mount in zip(trainers, mounts, strict=True):
            if any(mount.get(key) != mounts[-1].get(key) for key in ("name", "subPath", "subPathExpr")):
                name = (trainer / "name").get()
                report(f"the sidecar cannot read container {name!r}: give all trainers one volume at {LOGS}")
            if options.tee:
                _tee(trainer, template, report)
    else:
        names = ", ".join(str((container / "name").get()) for container in containers)
        raise UserError(f"--container names none of {spec}.containers: {names}")
    _report_other_containers(template, trainers, report)
    host_network.prepare(spec, options.hub, report)
    for volume in sidecar.own_volumes(options).values():
        (spec / "volumes").put(volume)
    (spec / "initContainers").put(sidecar.container(template, logs, options))
    _label(template.path)


def _trainers(containers: list[YamlPath], chosen: list[str], usual_name: str | None) -> list[YamlPath]:
    if chosen:
        return [container for container in containers if (container / "name").get() in chosen]
    return [each for each in containers if _looks_like_trainer(each, usual_name)] or containers[:1]


def _looks_like_trainer(container: YamlPath, usual_name: str | None) -> bool:
    has_gpu = any(ACCELERATOR.search(str(name)) for name in (container / "resources" / "limits").mapping())
    return has_gpu or str((container / "name").get()) in (*FRAMEWORK_NAMES, usual_name)


def _tee(trainer: YamlPath, template: PodTemplate, report: Callable[[str], None]) -> None:
    name, command = (trainer / "name").get(), trainer / "command"
    is_replaceable = template.is_shared and name == template.trainer_name
    if command.sequence():
        wrap(command, name)
    elif not is_replaceable:
        raise UserError(
            f"container {name!r} has no `command`, and its image's entrypoint is not known here: write the "
            f"entrypoint as `command`, or give --no-tee and have the trainer write its log to {LOGS}"
        )
    if is_replaceable:
        advice = (
            "a TrainJob's trainer.command replaces the wrapper, so inject each TrainJob that has one"
            if command.sequence()
            else f"container {name!r} has no `command`, so give each TrainJob a trainer.command and inject it"
        )
        report(
            f"{advice}. Otherwise nothing reads its output, since node agents skip pods with a sidecar. Keep "
            "a runtime without the sidecar for TrainJobs that you cannot inject, such as the Python SDK's"
        )


def _report_other_containers(
    template: PodTemplate, trainers: list[YamlPath], report: Callable[[str], None]
) -> None:
    spec, read = template.path / "spec", [trainer.path for trainer in trainers]
    pods = f" of the {template.role} pods" if template.role else ""
    reason = "it is not taken for a trainer; --container names those"
    if template.ray_cluster:
        reason = "only Ray's driver log is read"
    for container in (spec / "containers").items():
        if container.path not in read and not is_wrapped(container / "command"):
            report(f"skipped container {(container / 'name').get()!r}{pods}: {reason}")
    for container in (spec / "initContainers").items():
        if (name := (container / "name").get()) != sidecar.NAME:
            report(f"skipped container {name!r}{pods}: the sidecar does not read init containers")


def _label(template: YamlPath) -> None:
    if "metadata" not in template.mapping():
        template.editable(dict).insert(0, "metadata", None)
    (template / "metadata" / "labels" / _LABEL).set(DoubleQuotedScalarString("true"))
