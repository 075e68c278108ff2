"""What `inject` adds to each kind of pod."""

import pytest

from tests.deploy.manifests import inject_text, injected, injected_together, pod, pod_template, workload
from traintail.errors import UserError

TEMPLATE = pod_template()
REPLICAS = {"Master": {"template": TEMPLATE}, "Worker": {"template": TEMPLATE}}
JOBS = [{"name": name, "template": {"spec": {"template": TEMPLATE}}} for name in ("a", "b")]
GROUP = {"leaderTemplate": TEMPLATE, "workerTemplate": TEMPLATE}
LWS = "leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet"
HUB = "http://traintail-hub.traintail.svc:9877"


def specs_in(node):
    if isinstance(node, dict) and "containers" in node:
        return [node]
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
    return [spec for child in children for spec in specs_in(child)]


def sidecar_of(manifest, **options):
    return injected(manifest, **options)["spec"]["initContainers"][-1]


@pytest.mark.parametrize(
    ("manifest", "pods"),
    [
        (pod(), 1),
        (workload("batch/v1", "Job", spec={"template": TEMPLATE}), 1),
        (workload("jobset.x-k8s.io/v1alpha2", "JobSet", spec={"replicatedJobs": JOBS}), 2),
        (workload("kubeflow.org/v1", "PyTorchJob", spec={"pytorchReplicaSpecs": REPLICAS}), 2),
        (workload("kubeflow.org/v1", "TFJob", spec={"tfReplicaSpecs": REPLICAS}), 2),
        (workload("kubeflow.org/v1", "JAXJob", spec={"jaxReplicaSpecs": REPLICAS}), 2),
        (workload("kubeflow.org/v1", "PaddleJob", spec={"paddleReplicaSpecs": REPLICAS}), 2),
        (workload("kubeflow.org/v1", "XGBoostJob", spec={"xgbReplicaSpecs": REPLICAS}), 2),
        (workload("batch/v1", "CronJob", spec={"jobTemplate": {"spec": {"template": TEMPLATE}}}), 1),
        (workload("batch.volcano.sh/v1alpha1", "Job", spec={"tasks": [{"template": TEMPLATE}] * 2}), 2),
        (workload(*LWS, spec={"leaderWorkerTemplate": GROUP}), 2),
        (workload(*LWS, spec={"leaderWorkerTemplate": {"workerTemplate": TEMPLATE}}), 1),
        ({"apiVersion": "v1", "kind": "List", "items": [pod(), workload("v1", "Service"), pod()]}, 2),
    ],
    ids=lambda value: value["kind"] if isinstance(value, dict) else "",
)
def test_every_pod_gets_one_native_sidecar_however_often_it_is_injected(manifest, pods):
    result = injected(manifest)
    assert injected(result) == result
    assert len(specs_in(result)) == pods
    for spec in specs_in(result):
        [trainer], [sidecar] = spec["containers"], spec["initContainers"]
        assert sidecar["restartPolicy"] == "Always"
        assert trainer["command"][-3:] == ["/var/log/traintail/trainer", "python", "train.py"]
        assert trainer["volumeMounts"][0] | {"readOnly": True} in sidecar["volumeMounts"]
        assert {mount["name"] for mount in sidecar["volumeMounts"]} == {v["name"] for v in spec["volumes"]}


def test_injecting_again_applies_the_new_options():
    assert injected(injected(pod()), hub="http://hub:9877") == injected(pod(), hub="http://hub:9877")


@pytest.mark.parametrize("version", ["v1", "v2beta1"])
def test_an_mpi_job_is_read_in_its_launcher(version):
    worker = {"template": {"spec": {"containers": [{"name": "worker", "image": "trainer:1"}]}}}
    replicas = {"Launcher": {"template": pod_template(["mpirun", "train"])}, "Worker": worker}
    job = workload(f"kubeflow.org/{version}", "MPIJob", spec={"mpiReplicaSpecs": replicas})
    [result], messages = injected_together(job)
    launcher, _ = specs_in(result)
    assert launcher["containers"][0]["command"][-3:] == ["/var/log/traintail/trainer", "mpirun", "train"]
    assert launcher["initContainers"][0]["name"] == "traintail"
    assert result["spec"]["mpiReplicaSpecs"]["Worker"] == worker
    assert messages == [
        "job.yaml: MPIJob bert: skipped the Worker pods: mpirun forwards their output to the launcher"
    ]


@pytest.mark.parametrize(
    ("script", "is_read"),
    [
        ("mkdir -p /var/run/sshd; /usr/sbin/sshd -D;\n", False),
        ("/usr/sbin/sshd -De -f /etc/sshd_config", False),
        ("/usr/sbin/sshd; mpiexec -np 2 train", True),
        ("/usr/sbin/sshd -D &\nmpiexec -np 2 train", True),
    ],
)
def test_a_volcano_task_that_only_runs_sshd_is_left_alone(script, is_read):
    tasks = [
        {"name": "a", "template": TEMPLATE},
        {"name": "b", "template": pod_template(["sh", "-c", script])},
    ]
    [result], messages = injected_together(
        workload("batch.volcano.sh/v1alpha1", "Job", spec={"tasks": tasks})
    )
    assert ("initContainers" in specs_in(result)[1], not messages) == (is_read, is_read)


def test_each_workload_that_is_skipped_is_named_and_left_as_it_was():
    half = GROUP | {"workerTemplate": {"spec": {"containers": [{"name": "worker"}]}}}
    others = [
        workload("apps/v1", "Deployment", spec={"template": TEMPLATE}),
        workload("argoproj.io/v1alpha1", "Workflow", spec={"templates": [{"container": {"image": "a"}}]}),
        workload(*LWS, spec={"leaderWorkerTemplate": half}),
        workload("v1", "ConfigMap", data={"image": "trainer:1"}),
        workload("v1", "Service", spec={"ports": [{"port": 80}]}),
    ]
    [*kept, _], messages = injected_together(*others, pod())
    assert kept == others
    service, unknown, without_command = messages
    assert service.startswith("job.yaml: skipped Deployment bert: is taken for a service")
    assert unknown.startswith("job.yaml: skipped Workflow bert: is of a kind that inject does not know")
    assert without_command.startswith("job.yaml: skipped LeaderWorkerSet bert: container 'worker' has no `c")
    with pytest.raises(UserError, match="every workload was skipped"):
        injected_together(*others)


def test_a_stateful_set_is_injected_once_its_trainer_is_named():
    result = injected(workload("apps/v1", "StatefulSet", spec={"template": TEMPLATE}), container=["trainer"])
    assert specs_in(result) == specs_in(injected(pod()))


def test_each_container_that_is_not_read_is_named():
    containers = [{"name": "proxy"}, {"name": "jax", "command": ["train"]}]
    replicas = {
        "Worker": {"template": pod_template(containers=containers, initContainers=[{"name": "fetch"}])}
    }
    once, messages = injected_together(
        workload("kubeflow.org/v1", "JAXJob", spec={"jaxReplicaSpecs": replicas})
    )
    assert [message.split(": ")[2] for message in messages] == [
        "skipped container 'proxy' of the Worker pods",
        "skipped container 'fetch' of the Worker pods",
    ]
    assert injected_together(*once) == (once, messages)


def test_the_sidecar_gets_the_variables_that_its_mount_needs():
    name = {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}
    mount = {"name": "shared", "mountPath": "/var/log/traintail", "subPathExpr": "logs/$(POD)"}
    trainer = {"name": "trainer", "command": ["train"], "volumeMounts": [mount]}
    assert name in sidecar_of(pod(containers=[trainer | {"env": [name]}]))["env"]
    with pytest.raises(UserError, match="needs POD for a subPathExpr"):
        injected(pod(containers=[trainer]))


def test_only_the_trainer_is_wrapped():
    proxy = {"name": "proxy", "command": ["envoy"]}
    trainer = {"name": "main", "command": ["train"], "resources": {"limits": {"amd.com/gpu": 1}}}

    def wrapped(**options):
        containers = injected(pod(containers=[proxy, trainer]), **options)["spec"]["containers"]
        return [container["name"] for container in containers if "traintail-tee" in container["command"]]

    assert wrapped() == ["main"]
    assert wrapped(container=["proxy"]) == ["proxy"]
    with pytest.raises(UserError, match=r"--container names none of spec\.containers: proxy, main"):
        wrapped(container=["mian"])


def test_a_container_without_a_command_is_told_what_to_do():
    manifest = pod(containers=[{"name": "trainer", "args": ["--fast"]}])
    with pytest.raises(UserError, match=r"Pod bert: container 'trainer' has no `command`.*--no-tee"):
        injected(manifest)
    assert "command" not in injected(manifest, tee=False)["spec"]["containers"][0]


def test_nothing_that_the_sidecar_lacks_can_hold_the_pod_back():
    options = {"hub": "https://hub", "hub_ca_secret": "ca", "rules_configmap": "rules"}
    spec = injected(pod(initContainers=[{"name": "fetch"}]), **options)["spec"]
    fetch, sidecar = spec["initContainers"]
    references = [volume.get("configMap") or volume.get("secret") for volume in spec["volumes"]]
    references += [variable.get("valueFrom", {}).get("secretKeyRef") for variable in sidecar["env"]]
    assert [reference["optional"] for reference in references if reference] == [True] * 3
    assert fetch == {"name": "fetch"}
    assert not [key for key in sidecar if key.endswith("Probe")]


def test_a_pod_that_runs_as_root_does_not_make_the_sidecar_unstartable():
    assert sidecar_of(pod(securityContext={"runAsUser": 0}))["securityContext"]["runAsUser"] > 0
    assert "runAsUser" not in sidecar_of(pod())["securityContext"]


def test_the_sidecar_claims_no_port_of_the_host():
    assert "ports" not in sidecar_of(pod(hostNetwork=True), hub="http://hub:9877")
    with pytest.raises(UserError, match="give --hub"):
        injected(pod(hostNetwork=True))


@pytest.mark.parametrize(
    ("spec", "hub", "policy", "warnings"),
    [
        ({"hostNetwork": True}, HUB, "ClusterFirstWithHostNet", 0),
        ({"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"}, HUB, "ClusterFirstWithHostNet", 0),
        ({"hostNetwork": True, "dnsPolicy": "ClusterFirst"}, HUB, "ClusterFirst", 1),
        ({"hostNetwork": True, "dnsPolicy": "None"}, HUB, "None", 1),
        ({"hostNetwork": True, "dnsPolicy": "Default"}, "http://10.0.0.1:9877", "Default", 0),
        ({"hostNetwork": True}, "http://[fd00::1]:9877", None, 0),
        ({"hostNetwork": "no"}, HUB, None, 0),
        ({}, HUB, None, 0),
    ],
)
def test_a_pod_on_the_hosts_network_can_resolve_the_hub_or_is_warned(spec, hub, policy, warnings):
    [result], messages = injected_together(pod(**spec), hub=hub)
    assert result["spec"].get("dnsPolicy") == policy
    assert ["kept spec.dnsPolicy" in message for message in messages] == [True] * warnings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "job.yaml: holds no Pod, Job, JobSet"),
        ("apiVersion: example.com/v1\nkind: Job\n", "holds no Pod"),
        ("a: 1\n---\nb: 1\nb: 2\n", "job.yaml:4: not valid YAML"),
        ("a: \x00", "not valid YAML"),
        ("[" * 1000, "not valid YAML"),
        ("apiVersion: v1\nkind: Pod\nspec: {containers: 3}", r"spec\.containers should be a list"),
        ("apiVersion: v1\nkind: Pod\nspec: {containers: [a]}", r"containers\[0\] should be a mapping"),
        ("apiVersion: v1\nkind: Pod\nspec: {containers: [{command: ls}]}", "command should be a list"),
        ("apiVersion: v1\nkind: List\nitems: 1", "job.yaml: items should be a list"),
        ("apiVersion: batch/v1\nkind: Job\n", r"spec\.template\.spec has no containers"),
        ("apiVersion: kubeflow.org/v1\nkind: PyTorchJob\n", "has no pod template"),
        ("apiVersion: ray.io/v1\nkind: RayJob\nspec: {clusterSelector: {a: b}}", "use the node agent"),
    ],
    ids=range(12),
)
def test_a_bad_manifest_is_refused_with_its_cause(text, message):
    with pytest.raises(UserError, match=message):
        inject_text(text)


def test_a_trainer_whose_volume_the_sidecar_lacks_is_named():
    own = {
        "name": "a",
        "command": ["a"],
        "volumeMounts": [{"name": "own", "mountPath": "/var/log/traintail"}],
    }
    _, messages = injected_together(
        pod(containers=[own, {"name": "b", "command": ["b"]}]), container=["a", "b"]
    )
    assert ["cannot read container 'a'" in message for message in messages] == [True]
