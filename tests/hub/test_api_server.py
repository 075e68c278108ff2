"""A node agent that may only `get` pods, as in release 0.1.0's chart, against a real kube-apiserver."""

import os

import pytest

from tests.hub.parts import RANK_LOGS
from tests.kubernetes.statuses import exited, running
from tests.support.checks import check
from tests.support.daemon import daemon
from tests.support.kubernetes import api_server
from tests.support.processes import free_port
from traintail.sources.kubernetes.options import PodOptions
from traintail.sources.kubernetes.pod_origins import PodOrigins
from traintail.sources.origins import Origins

PYTORCH = "training.kubeflow.org/job-name"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_namespace("team")
        cluster.kubectl("create", "serviceaccount", "agent", "-n", "team")
        cluster.kubectl("create", "clusterrole", "agent", "--verb=get", "--resource=pods")
        cluster.kubectl(
            "create", "clusterrolebinding", "agent", "--clusterrole=agent", "--serviceaccount=team:agent"
        )
        cluster.variables = cluster.mount_service_account("team", "agent", cluster.folder / "agent")
        yield cluster


def manifest(name, labels=None, annotations=None, owner=None):
    metadata = {"name": name, "namespace": "team", "labels": labels, "annotations": annotations}
    if owner:
        metadata["ownerReferences"] = [
            {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "name": "j", "uid": owner}
        ]
    container = {"name": "c", "image": "trainer", "resources": {"limits": {"nvidia.com/gpu": 8, "cpu": 0.5}}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container]}}


def log_paths(cluster, *manifests):
    """Creates the pods."""
    return [
        f"/team_{pod['metadata']['name']}_{pod['metadata']['uid']}/c/0.log"
        for pod in cluster.create(*manifests)
    ]


class Agent:
    def __init__(self, cluster, account=None, variables=None, **given):
        self.now = 0.0
        options = PodOptions(
            kubernetes=True, service_account=str(account or cluster.folder / "agent"), **given
        )
        self._origins = Origins(options, {})
        self._pods = PodOrigins(options, cluster.variables | (variables or {}), lambda: self.now)

    def origin(self, path):
        return self._pods.refine(path, self._origins.of(path))


def test_labels_name_the_job_where_a_pods_name_would_mislead(cluster):
    index = {"batch.kubernetes.io/job-completion-index": "0"}
    paths = log_paths(
        cluster,
        manifest("a-1-worker-0", {PYTORCH: "a-1"}, owner="owner-1"),
        manifest(
            "b-1-gpu-pool-0-0-bcdfg", {"jobset.sigs.k8s.io/jobset-name": "b-1", "job-name": "b-1-gpu-pool-0"}
        ),
        manifest("c-1-big-gpus-worker-bcdfg", {"ray.io/cluster": "c-1"}),
        manifest("d-1-param-server-0", {"volcano.sh/job-name": "d-1"}),
        manifest("e-job-2024-0-bcdfg", {"job-name": "e-job-2024", "controller-uid": "owner-5"}, index),
        manifest("f-worker-0"),
    )
    origins = list(map(Agent(cluster).origin, paths))
    assert [origin.job for origin in origins] == ["a-1", "b-1", "c-1", "d-1", "e-job-2024", "f"]
    assert [origin.member.owner_uid for origin in origins] == ["owner-1", None, None, None, "owner-5", None]
    assert {origin.gpus for origin in origins} == {8}


def test_pods_are_selected_by_annotation_also_later_and_never_those_that_report_for_themselves(cluster):
    yes = {"watch": "yes"}
    paths = log_paths(
        cluster,
        manifest("chosen", None, yes),
        manifest("other"),
        manifest("with-sidecar", {"traintail/sidecar": "true"}, yes),
        manifest("own-hub", {"app.kubernetes.io/name": "traintail"}, yes),
    )
    agent = Agent(cluster, select_annotation=["watch=yes"])
    assert [bool(agent.origin(path)) for path in paths] == [True, False, False, False]
    cluster.kubectl("annotate", "-n", "team", "pod", "other", "watch=yes")
    assert agent.origin(paths[1]) is None  # The server is spared.
    agent.now += 301
    assert agent.origin(paths[1]).job == "other"


def test_a_pod_that_is_gone_goes_by_its_name_unless_only_labelled_ones_are_read(cluster):
    path = "/team_gone-worker-0_u1/c/0.log"
    assert Agent(cluster).origin(path).job == "gone"
    assert Agent(cluster, select_label=["team"]).origin(path) is None


def test_of_the_pods_that_are_gone_only_those_named_like_trainers_are_selected_as_such(cluster):
    agent = Agent(cluster, select_training=True)
    logs = ["m-launcher-x7k2p_u1/c", "r-x7k2p_u2/ray-job-submitter", "my-db-0_u3/c", "backup-290-x7k2p_u4/c"]
    origins = [agent.origin(f"/team_{log}/0.log") for log in logs]
    assert [origin and origin.job for origin in origins] == ["m", "r", None, None]


def test_an_agent_that_may_not_get_ray_clusters_says_so_once_and_goes_by_their_names(cluster, capfd):
    names = ("tune-b7x2k", "tune-q9z4m")
    paths = log_paths(cluster, *(manifest(f"{name}-head", {"ray.io/cluster": name}) for name in names))
    agent = Agent(cluster)
    for path in paths:
        assert agent.origin(path).job == "tune"
        agent.now += 61
    assert capfd.readouterr().err.count("needs `get` on rayclusters") == 1


def test_a_namesake_lends_its_jobs_name_and_not_its_owner(cluster):
    log_paths(cluster, manifest("again-x-y-0", {PYTORCH: "again"}, owner="second"))
    origin = Agent(cluster).origin("/team_again-x-y-0_earlier/c/0.log")
    assert (origin.job, origin.member.owner_uid) == ("again", None)


def test_a_sidecar_is_a_service_of_its_own_and_an_init_containers_restarts_are_the_pods(cluster):
    pod = manifest("meshed-worker-0", {PYTORCH: "meshed"})
    proxy, setup = {"name": "proxy", "image": "p", "restartPolicy": "Always"}, {"name": "setup", "image": "s"}
    pod["spec"]["initContainers"] = [proxy, setup]
    (path,) = log_paths(cluster, pod)
    status = {"initContainerStatuses": [running("proxy", 5), exited(0, "setup", 2)]}
    cluster.call("PATCH", "/api/v1/namespaces/team/pods/meshed-worker-0/status", {"status": status})
    agent = Agent(cluster)
    origins = [agent.origin(path.replace("c/0", log)) for log in ("c/0", "setup/2", "proxy/5")]
    assert [(each.job, each.workload, each.attempt) for each in origins] == [
        ("meshed", "job", 2),
        ("meshed", "job", 2),
        ("meshed/proxy", "service", 5),
    ]
    assert origins[0].job_id == origins[1].job_id != origins[2].job_id


def test_a_log_waits_while_the_token_is_refused_and_a_renewed_one_is_used(cluster, tmp_path, capfd):
    (path,) = log_paths(cluster, manifest("waits-x-y-0", {PYTORCH: "waits"}))
    cluster.mount_service_account("team", "default", tmp_path)
    agent = Agent(cluster, tmp_path)
    assert agent.origin(path) is None
    assert "needs `get` on pods" in capfd.readouterr().err
    (tmp_path / "token").write_text((cluster.folder / "agent/token").read_text())
    agent.now += 11
    assert agent.origin(path).job == "waits"


def test_after_a_minute_with_no_server_names_must_do(cluster):
    agent, path = (
        Agent(cluster, variables={"KUBERNETES_SERVICE_PORT": str(free_port())}),
        "/team_x-worker-0_u1/c/0.log",
    )
    assert agent.origin(path) is None
    agent.now += 61
    assert agent.origin(path).job == "x"


def test_an_agent_reads_a_resubmitted_job_as_two_and_passes_over_a_system_pod(cluster, tmp_path):
    def write(path, text):
        file = tmp_path / f"pods{path}"
        file.parent.mkdir(parents=True)
        file.write_text("".join(f"2026-01-01T00:00:00Z stderr F {line}\n" for line in text.splitlines()))

    write("/kube-system_dns_u1/c/0.log", RANK_LOGS[1])
    flags = ["--kubernetes", "--service-account", cluster.folder / "agent", "--select-namespace", "!kube-*"]
    with daemon(
        tmp_path, tmp_path / "pods", *flags, "--settle", "0s", env=os.environ | cluster.variables
    ) as agent:
        for run in (1, 2):
            names = [f"gpt-2-gpu-pool-{rank}" for rank in range(3)]
            pods = [manifest(name, {PYTORCH: "gpt-2"}, owner=f"run-{run}") for name in names]
            for path, text in zip(log_paths(cluster, *pods), RANK_LOGS, strict=True):
                write(path, text)
            agent.wait_for_metric("traintail_events_total", run, category="shape")
            cluster.kubectl("delete", "-n", "team", "pod", *names)
        incidents = agent.api("incidents")["incidents"]
        assert [(each["job"], each["pod"]) for each in incidents] == [("gpt-2", "gpt-2-gpu-pool-1")] * 2
        assert agent.api("jobs")["total"] == 2
        assert agent.said().count("needs `list` and `watch` on pods") == 1


def test_check_names_the_permissions_that_are_missing_and_the_jobs_that_it_finds(
    cluster, tmp_path, capfd, monkeypatch
):
    for name, value in cluster.variables.items():
        monkeypatch.setenv(name, value)
    (path,) = log_paths(cluster, manifest("odd-name", {PYTORCH: "checked"}))
    (log := tmp_path / path[1:]).parent.mkdir(parents=True)
    log.touch()
    found = check(capfd, tmp_path, "--kubernetes", "--service-account", cluster.folder / "agent")
    assert "1 job: checked" in found["ok logs"]
    assert (
        "may not list pods or watch pods or get rayclusters or create events." in found["warning kubernetes"]
    )
    assert "ca.crt" in check(capfd, "--kubernetes", "--service-account", tmp_path)["FAILED kubernetes"]
