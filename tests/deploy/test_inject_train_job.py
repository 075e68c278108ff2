"""These tests check what `inject` does to Kubeflow's TrainJobs and to the runtimes that they share."""

import pytest

from tests.deploy.manifests import (
    injected,
    injected_together,
    pod_of_train_job,
    runtime,
    runtime_job,
    train_job,
)
from traintail.errors import UserError


@pytest.mark.parametrize("kind", ["TrainingRuntime", "ClusterTrainingRuntime"])
@pytest.mark.parametrize(
    ("default", "trainer", "expected"),
    [
        (None, {"command": ["torchrun", "a.py"]}, ["torchrun", "a.py"]),
        (["python"], {"command": ["torchrun"], "args": ["a.py"]}, ["torchrun", "a.py"]),
        (["python"], {"args": ["a.py"]}, ["python", "a.py"]),
    ],
)
def test_the_command_that_runs_is_wrapped_once(kind, default, trainer, expected):
    given = train_job(reference={"kind": kind}, **trainer), runtime(runtime_job(command=default), kind=kind)
    result, [message] = injected_together(*given)
    spec = pod_of_train_job(*result)["spec"]
    [node], [sidecar] = spec["containers"], spec["initContainers"]
    assert node["command"][3:] + node.get("args", []) == [
        "traintail-tee",
        "/var/log/traintail/node",
        *expected,
    ]
    assert node["volumeMounts"][0] | {"readOnly": True} in sidecar["volumeMounts"]
    assert "Otherwise nothing reads its output" in message
    assert injected_together(*result)[0] == result


def test_only_the_launcher_of_an_mpi_runtime_gets_a_sidecar():
    others = [
        runtime_job("dataset-initializer", "dataset-initializer"),
        runtime_job("node", None, ["/usr/sbin/sshd"]),
        runtime_job("cache", None),
    ]
    [result], messages = injected_together(runtime(*others, runtime_job("launcher"), policy="mpi"))
    *kept, launcher = result["spec"]["template"]["spec"]["replicatedJobs"]
    assert kept == others
    assert launcher["template"]["spec"]["template"]["spec"]["initContainers"][0]["name"] == "traintail"
    assert [message.split(": ")[2] for message in messages[:-1]] == [
        f"skipped the {job['name']} pods" for job in others
    ]


def test_a_train_job_can_still_make_its_pods_guaranteed():
    spec = pod_of_train_job(train_job(), injected(runtime(runtime_job())))["spec"]
    resources = spec["initContainers"][0]["resources"]
    assert resources["requests"] == resources["limits"]


def test_a_train_job_alone_is_told_to_inject_its_runtime():
    [job], [message] = injected_together(train_job(command=["torchrun"]))
    assert job["spec"]["trainer"]["command"][-2:] == ["/var/log/traintail/node", "torchrun"]
    assert "ClusterTrainingRuntime shared, which is not in this file. Inject that runtime too" in message
    [job], messages = injected_together(train_job(args=["a.py"]))
    assert job == train_job(args=["a.py"])
    assert "has no trainer.command" in messages[0]


@pytest.mark.parametrize(
    ("job", "reason"),
    [
        (train_job(command=["tune", "run"]), "write the whole command as trainer.command"),
        (train_job(args=["a.py"]), "write the image's entrypoint as trainer.command"),
        (train_job(reference={"name": "flux-distributed"}, command=["lmp"]), "uses Flux"),
    ],
)
def test_a_train_job_that_cannot_be_wrapped_is_told_what_to_do(job, reason):
    [kept, _], [_, message] = injected_together(job, runtime(runtime_job()))
    assert kept == job
    assert message.startswith("job.yaml: skipped TrainJob bert: ")
    assert reason in message


def test_a_flux_runtime_and_its_jobs_are_refused():
    with pytest.raises(UserError, match="every workload was skipped"):
        injected_together(train_job(command=["lmp"]), runtime(runtime_job(), policy="flux"))


def test_without_tee_a_train_job_keeps_its_command():
    job = train_job(command=["tune", "run"])
    [kept, _], messages = injected_together(job, runtime(runtime_job()), tee=False)
    assert (kept, messages) == (job, [])
