"""A node agent that watches pods, against a real kube-apiserver. The tests play the kubelet's part."""

import time
from datetime import UTC, datetime

import pytest
import yaml

from tests.deploy.manifests import rendered
from tests.hub.parts import running_hub, with_token
from tests.kubernetes import operators
from tests.kubernetes.statuses import condition, container, exited, owned_by, running, terminated
from tests.support.daemon import daemon
from tests.support.kubernetes import api_server
from tests.support.logs import with_rays_report
from tests.support.processes import free_port, wait_for
from traintail.daemon.pod_events import PodEvents
from traintail.daemon.rules import Rules
from traintail.model import Origin, Outcome
from traintail.sources.kubernetes.api_server import ApiServer, NoAnswerError
from traintail.sources.kubernetes.options import PodOptions
from traintail.sources.kubernetes.pod_cache import PodCache
from traintail.sources.kubernetes.pod_origins import PodOrigins
from traintail.sources.kubernetes.pod_scheduler import PodScheduler
from traintail.sources.kubernetes.pod_watch import PodWatch
from traintail.sources.scheduler import ProcessEnd

STEPS = [f"step {step}/100 loss 0.{9 - step}" for step in range(1, 4)]
TRACEBACK = ["Traceback (most recent call last):", '  File "train.py", line 9, in main']
CRASH = [*TRACEBACK, "RuntimeError: mat1 and mat2 shapes cannot be multiplied (64x784 and 512x10)"]
SHUTDOWN = [*TRACEBACK, "RuntimeError: DataLoader worker (pid 7) is killed by signal: Terminated."]
# Each service account has the chart's role for these values.
ACCOUNTS = {"default": {}, "no-events": {"podEvents": False}, "get-only": {"podStatus": False}}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_namespace("team")
        for name, values in ACCOUNTS.items():
            objects = rendered({"agent": values}, release=f"{name}-traintail", namespace="team")
            kinds = ("ServiceAccount", "ClusterRole", "ClusterRoleBinding")
            cluster.create(*(found for (kind, _), found in objects.items() if kind in kinds))
            account = f"{name}-traintail-agent"
            cluster.variables = cluster.mount_service_account("team", account, cluster.folder / name)
        yield cluster


class Node:
    def __init__(self, cluster, folder):
        self.cluster, self.folder, self.logs = cluster, folder, folder / "pods"
        self.name = f"gpu-{free_port()}"
        self.logs.mkdir()

    def agent(self, *flags, account="default"):
        flags += ("--kubernetes", "--service-account", self.cluster.folder / account, "--node", self.name)
        flags += ("--settle", "0.2s", "--select-label", "!unwatched")
        return daemon(self.folder, self.logs, *flags, env=with_token() | self.cluster.variables)

    def start(self, name, lines=STEPS, **metadata):
        pod = Pod(self, name, metadata)
        pod.set_status(running(), phase="Running")
        pod.write(lines)
        return pod


class Pod:
    def __init__(self, node, name, metadata=None, **spec):
        self.cluster, self.name, self.url = node.cluster, name, f"/api/v1/namespaces/team/pods/{name}"
        spec = {"nodeName": node.name, "containers": [container(gpus=1)], **spec}
        manifest = {"metadata": {"name": name, **(metadata or {})}, "spec": spec}
        uid = self.cluster.call("POST", "/api/v1/namespaces/team/pods", manifest)["metadata"]["uid"]
        self.folder = node.logs / f"team_{name}_{uid}" / spec["containers"][0]["name"]

    def write(self, lines, restarts=0):
        self.folder.mkdir(parents=True, exist_ok=True)
        now = datetime.now(UTC).isoformat()
        with open(self.folder / f"{restarts}.log", "a") as log:
            log.writelines(f"{now} stderr F {line}\n" for line in lines)

    def set_status(self, *containers, **status):
        status |= {"containerStatuses": containers} if containers else {}
        self.cluster.call("PATCH", f"{self.url}/status", {"status": status})

    def delete(self, grace=30):
        self.cluster.call("DELETE", self.url, gracePeriodSeconds=grace)

    def notes(self):
        selector = f"involvedObject.name={self.name}"
        events = self.cluster.call("GET", "/api/v1/namespaces/team/events", fieldSelector=selector)
        return [event["message"] for event in events["items"]]


def jobs(server):
    return {job["name"]: job for job in server.api("jobs")["jobs"]}


def classes(server, job):
    """The classes of the job's counted incidents."""
    incidents = server.api("incidents")["incidents"]
    return sorted(each["class"] for each in incidents if each["job"] == job and each["reported_at"])


def outcome(server, job):
    found = jobs(server).get(job, {}).get("outcome")
    return found and (found["reason"], found["exit_code"])


def next_second():
    """A status has whole seconds, and an end that seems older than the agent is not news."""
    time.sleep(1 - time.time() % 1)


@pytest.fixture(scope="module")
def site(cluster, tmp_path_factory):
    """An agent and its hub, after each of the node's pods has met its end. One wait serves all tests."""
    folder = tmp_path_factory.mktemp("site")
    node = Node(cluster, folder)
    with running_hub(folder / "hub") as hub, node.agent("--hub", hub.url):
        names = ("oom", "crash", "loop", "noisy", "evicted", "preempted", "deleted", "forced", "alive")
        pods = {name: node.start(name) for name in names}
        pods["notebook"] = node.start("notebook", labels={"notebook-name": "n"}, **owned_by("StatefulSet"))
        pods["service"] = node.start("service", ["listening"], **owned_by("ReplicaSet"))
        pods["tuner"] = node.start("tuner", **owned_by("StatefulSet"))
        wait_for(lambda: jobs(hub).keys() == pods.keys(), "the jobs")
        next_second()
        _end_pods(node, pods)
        wait_for(lambda: outcome(hub, "deleted") == ("Deleted", None), "the cancellation")
        pods["deleted"].write(SHUTDOWN)
        pods["deleted"].set_status(exited(1))
        pods["deleted"].delete(grace=0)
        wait_for(lambda: outcome(hub, "deleted") == ("Deleted", 1), "the cancellation's exit code")
        last = node.start("last")
        last.set_status(exited(1))
        wait_for(lambda: classes(hub, "last") and last.notes(), "the last failure")
        yield hub, pods


def _end_pods(node, pods):
    for name in ("crash", "loop", "alive", "notebook", "service", "tuner"):
        pods[name].write(CRASH)
    for name in ("crash", "notebook", "service", "tuner"):
        pods[name].set_status(exited(1))
    for name in ("notebook", "service", "crash", "deleted"):
        pods[name].delete()
    pods["forced"].delete(grace=0)
    pods["oom"].set_status(exited(137, reason="OOMKilled"), phase="Failed")
    pods["loop"].write(STEPS, restarts=1)
    pods["loop"].set_status(exited(137, "c", 1, terminated(1), reason="OOMKilled"))
    pods["noisy"].write([*CRASH, "step 100/100 loss 0.1"])
    pods["noisy"].set_status(exited(0), phase="Succeeded")
    short_of = "The node was low on resource: ephemeral-storage. " + "\x85é" * 900
    pods["evicted"].set_status(exited(137), phase="Failed", reason="Evicted", message=short_of)
    pods["preempted"].set_status(conditions=condition("PreemptionByScheduler"))
    pods["preempted"].delete()
    pods["preempted"].set_status(exited(143))
    pods["preempted"].delete(grace=0)

    refused = {"phase": "Failed", "reason": "UnexpectedAdmissionError", "message": "no healthy devices"}
    pods["refused"] = Pod(node, "refused")
    pods["unwatched"] = Pod(node, "unwatched", {"labels": {"unwatched": "yes"}})
    pods["elsewhere"] = Pod(node, "elsewhere", nodeName="another")
    for name in ("refused", "unwatched", "elsewhere"):
        pods[name].set_status(**refused)
    pods["setup"] = Pod(node, "setup", initContainers=[container("fetch")])
    pods["setup"].set_status(initContainerStatuses=[exited(2, "fetch")])
    pods["mute"] = node.start("mute", [])
    pods["mute"].set_status(exited(139))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("oom", ["oom_killed"]),
        ("crash", ["shape_matmul"]),
        ("loop", ["oom_killed", "shape_matmul"]),
        ("evicted", ["pod_evicted"]),
        ("preempted", ["preempted"]),
        ("tuner", ["shape_matmul"]),
        ("refused", ["job_not_started"]),
        ("setup", ["unexplained_exit"]),
        ("mute", ["segmentation_fault"]),
    ],
)
def test_each_failure_is_one_incident_and_one_event(site, name, expected):
    hub, pods = site
    wait_for(lambda: min(len(classes(hub, name)), len(pods[name].notes())) >= len(expected), name, 15)
    assert classes(hub, name) == expected
    assert jobs(hub)[name]["state"] == "failed"
    notes = pods[name].notes()
    assert [sum(f"({each}," in note for note in notes) for each in expected] == [1] * len(notes)


@pytest.mark.parametrize(
    ("name", "state", "ending"),
    [
        ("noisy", "finished", ("Completed", 0)),
        ("deleted", "unknown", ("Deleted", 1)),
        ("forced", "unknown", ("Deleted", None)),
        ("alive", "running", None),
        ("notebook", "unknown", None),
        ("service", "unknown", None),
    ],
)
def test_these_are_no_failures(site, name, state, ending):
    hub, pods = site
    assert (jobs(hub)[name]["state"], outcome(hub, name)) == (state, ending)
    assert (classes(hub, name), pods[name].notes()) == ([], [])


def test_pods_that_are_not_selected_or_on_another_node_are_left_alone(site):
    hub, pods = site
    assert not {"unwatched", "elsewhere"} & jobs(hub).keys()
    assert pods["unwatched"].notes() == pods["elsewhere"].notes() == []


def test_kubectl_describe_shows_the_diagnosis(site, cluster):
    wait_for(site[1]["crash"].notes, "the Event")
    events = cluster.kubectl("describe", "pod", "-n", "team", "crash").partition("\nEvents:")[2]
    print(events)
    for words in ("TrainingFailed", "64x784 and 512x10", "train.py", "with exit status 1"):
        assert words in events


def test_a_refused_event_warns_once_and_a_restart_repeats_no_incident(cluster, tmp_path):
    node = Node(cluster, tmp_path)
    with node.agent(account="no-events") as agent:
        logged, unlogged = node.start("logged"), Pod(node, "unlogged")
        next_second()
        logged.set_status(exited(137, reason="OOMKilled"))
        unlogged.set_status(phase="Failed", reason="Evicted")
        agent.wait_for_metric("traintail_incidents_total", 2)
        before = agent.api("incidents")["incidents"]
        assert agent.stop() == 0
        assert agent.said().count("needs `create` on events") == 1
    with node.agent() as agent:
        next_second()
        later = node.start("later")
        later.set_status(exited(1))
        wait_for(lambda: classes(agent, "later") and later.notes(), "a later failure")
        assert [each for each in agent.api("incidents")["incidents"] if each["job"] != "later"] == before
        assert logged.notes() == unlogged.notes() == []


class Watcher:
    """A watch that takes one turn at a time, on a clock that the test moves."""

    def __init__(self, cluster, node, account="default", api=ApiServer):
        self.now = time.time()
        pods, account = PodCache(lambda: self.now), str(cluster.folder / account)
        self.watch = PodWatch(api(account, cluster.variables), pods, node.name)
        self.scheduler = PodScheduler(pods, PodOrigins(PodOptions()), [str(node.logs)])

    def status(self, pod):
        return self.scheduler.status_of(str(pod.folder / "0.log"), Origin("id", pod.name))


def test_an_expired_watch_lists_again_and_misses_no_end(cluster, tmp_path):
    seen = []

    class LongAway(ApiServer):
        def watch_pods(self, node, version, seconds):
            try:
                for change in super().watch_pods(node, version if seen else "1", seconds):
                    seen.append(change.kind)
                    yield change
            except NoAnswerError as error:
                seen.append(error.status)
                raise

    node = Node(cluster, tmp_path)
    dies, vanishes = node.start("dies"), node.start("vanishes")
    watcher = Watcher(cluster, node, api=LongAway)
    assert watcher.watch.watch_once(1) == 1
    assert seen == ["BOOKMARK", 410]
    dies.set_status(exited(3))
    vanishes.delete(grace=0)
    assert watcher.watch.watch_once(1) == 1
    assert [end.outcome.exit_code for end in watcher.status(dies).ends] == [3]
    assert watcher.status(vanishes) is None  # A list does not say why a pod has gone.


def test_a_watch_that_stays_broken_stops_vouching_for_a_pod_until_it_is_back(cluster, tmp_path, capfd):
    node = Node(cluster, tmp_path)
    pod = node.start("vouched")
    cluster.mount_service_account("team", "default-traintail-agent", tmp_path / "account")
    watcher, token = Watcher(cluster, node, tmp_path / "account"), tmp_path / "account/token"
    watcher.watch.watch_once(1)
    good, version = token.read_text(), watcher.scheduler.version
    token.write_text("expired")
    assert [watcher.watch.watch_once(1) for _ in range(7)] == [1, 2, 4, 8, 16, 30, 30]
    assert capfd.readouterr().err.count("cannot watch pods") == 1
    assert watcher.status(pod).is_running
    watcher.now += 181
    assert watcher.status(pod) is None
    assert watcher.scheduler.version != version
    token.write_text(good)
    watcher.watch.watch_once(1)
    assert watcher.status(pod).is_running


def test_a_refused_watch_warns_once_and_spares_the_server(cluster, tmp_path, capfd):
    watcher = Watcher(cluster, Node(cluster, tmp_path), "get-only")
    assert [watcher.watch.watch_once(1) for _ in range(2)] == [300, 300]
    assert capfd.readouterr().err.count("needs `list` and `watch` on pods") == 1


def test_an_event_that_exists_is_done(cluster, tmp_path, capfd):
    node = Node(cluster, tmp_path)
    pod = node.start("twice", [*["é" * 5000] * 150, *TRACEBACK, "ValueError: token=hunter2 " + "é" * 900])
    rulebook, api = (
        Rules([]).classifier.rulebook,
        ApiServer(str(cluster.folder / "default"), cluster.variables),
    )
    events = PodEvents(api, lambda: rulebook, node.name)
    end = ProcessEnd("ended", Outcome("kubernetes", "failure", 1, "Error"), time.time())
    after = node.start("after")
    with events.running():
        for each in (pod, pod, after):
            events.add(str(each.folder / "0.log"), Origin("id", each.name), end)
        wait_for(after.notes, "the last Event")
    [note] = pod.notes()
    assert "ValueError: token=[REDACTED] éé" in note
    assert capfd.readouterr().err == ""


def _add_ray_clusters(cluster, jobs):
    """`jobs` has each cluster's RayJob, or None for one that stands alone."""
    schema = {"openAPIV3Schema": {"type": "object"}}
    spec = {
        "group": "ray.io",
        "scope": "Namespaced",
        "names": {"plural": "rayclusters", "kind": "RayCluster"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    definition = {"metadata": {"name": "rayclusters.ray.io"}, "spec": spec}
    cluster.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
    path = "/apis/ray.io/v1/namespaces/team/rayclusters"
    wait_for(lambda: cluster.http.get(path).is_success, "the RayCluster kind")
    for name, job in jobs.items():
        metadata = operators.manifest(name, owner=job and ("ray.io/v1", "RayJob", job))["metadata"]
        cluster.call("POST", path, {"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": metadata})


def test_the_charts_agent_joins_launchers_to_their_workers_and_leaves_other_pods_alone(cluster, tmp_path):
    def start(manifest, lines=("started",), code=None):
        pod = Pod(node, manifest["metadata"]["name"], manifest["metadata"], **manifest["spec"])
        pod.write(lines)
        pod.set_status(running(pod.folder.name) if code is None else exited(code, pod.folder.name))

    def runs(name):
        return [job for job in agent.api("jobs")["jobs"] if job["name"] == name]

    _add_ray_clusters(cluster, {"tune-b7x2k": "tune", "tune-q9z4m": "tune", "lab-bf256": None})
    node, config = Node(cluster, tmp_path), tmp_path / "agent.yaml"
    options = yaml.safe_load(rendered()["ConfigMap", "traintail-config"]["data"]["agent.yaml"])
    config.write_text(yaml.safe_dump({key: options[key] for key in options if key.startswith("select_")}))
    ray_failure = with_rays_report("\n".join([*STEPS, *CRASH, ""]), 1).splitlines()
    with node.agent("--config", config) as agent:
        for other in (operators.of_deployment("web"), operators.of_job("backup-29012345")):
            start(other, CRASH, 1)
        launcher, worker = operators.mpi_job("mpi")
        start(worker)
        start(launcher, [*STEPS, *CRASH], 1)
        start(operators.ray_cluster("lab-bf256")[0])
        for pod in [*operators.ray_cluster("tune-b7x2k"), *operators.ray_cluster("tune-q9z4m")]:
            start(pod)
        # The second submitter replaces the first, and prints its log again.
        start(operators.ray_submitter("tune", "tune-b7x2k", "bbbbb"), ray_failure, 1)
        start(operators.ray_submitter("tune", "tune-b7x2k", "ccccc"), ray_failure, 0)
        start(operators.ray_submitter("tune", "tune-q9z4m", "ddddd"), ray_failure, 0)
        lines = [3 + len(ray_failure), 3 + 2 * len(ray_failure)]
        wait_for(lambda: sorted(run["lines"] for run in runs("tune")) == lines, "both retries")
        wait_for(lambda: len(classes(agent, "tune")) >= 2 and classes(agent, "mpi"), "the failures")
        assert (classes(agent, "mpi"), classes(agent, "tune")) == (["shape_matmul"], ["shape_matmul"] * 2)
        assert [run["lines"] for run in runs("mpi")] == [1 + len(STEPS + CRASH)]
        assert [run["state"] for run in runs("mpi") + runs("tune")] == ["failed"] * 3
        assert jobs(agent).keys() == {"mpi", "tune", "lab-bf256"}
