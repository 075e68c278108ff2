"""The chart's containers and the injected ones, run as local processes beside a real API server."""

import contextlib
import json
import ssl
import subprocess
import sys
from datetime import UTC, datetime

import httpx
import pytest

from tests.deploy.kubelet import LocalPod
from tests.deploy.manifests import (
    CHART,
    SITE_RULES,
    helm,
    injected,
    injected_together,
    pod,
    pod_of_train_job,
    runtime,
    runtime_job,
    train_job,
)
from tests.support.needs import program
from tests.support.processes import wait_for
from tests.support.prometheus import prometheus

pytestmark = pytest.mark.slow

QUICK = {"hub": {"options": {"settle": "0.2s"}}}
SHAPE_ERROR = "mat1 and mat2 shapes cannot be multiplied (64x784 and 512x10)"
CRASH = ["Traceback (most recent call last):", '  File "train.py", line 9', f"RuntimeError: {SHAPE_ERROR}"]
CRASHING = [sys.executable, "-S", "-c", f"raise RuntimeError({SHAPE_ERROR!r})"]


class Release:
    """The chart, installed in a namespace of its own."""

    def __init__(self, cluster, folder, namespace, values):
        self.cluster, self.folder, self.namespace = cluster, folder, namespace
        helm(
            "install", "traintail", CHART, "-n", namespace, "--kubeconfig", cluster.kubeconfig, values=values
        )
        self.hub = self._pod_of("deployment", "hub")
        self.services = {f"traintail-hub.{namespace}.svc:9877": self.hub.address}
        self.pod_logs, self.kernel_log = folder / "pods", folder / "kmsg"
        self.kernel_log.touch()
        host_paths = {"/var/log/pods": self.pod_logs, "/dev/kmsg": self.kernel_log}
        self.agent = self._pod_of("daemonset", "agent", host_paths=host_paths, services=self.services)

    def _pod_of(self, kind, part, **options):
        found = self.cluster.kubectl("get", kind, f"traintail-{part}", "-n", self.namespace, "-o", "json")
        template = json.loads(found)["spec"]["template"]
        return LocalPod(scheduled(template, self.namespace), self.folder / part, self.cluster, **options)

    def write_pod_log(self, name, lines, labels):
        manifest = pod() | {"metadata": {"name": name, "namespace": self.namespace, "labels": labels}}
        [stored] = self.cluster.create(manifest)
        folder = self.pod_logs / f"{self.namespace}_{name}_{stored['metadata']['uid']}/trainer"
        folder.mkdir(parents=True)
        now = datetime.now(UTC).isoformat()
        (folder / "0.log").write_text("".join(f"{now} stderr F {line}\n" for line in lines))


def scheduled(manifest, namespace, **labels):
    manifest["metadata"] |= {"namespace": namespace, "name": "bert-x7k2p", "uid": "1234"}
    manifest["metadata"]["labels"] |= labels
    manifest["spec"]["nodeName"] = "gpu-07"
    return manifest


def with_sidecar(job, namespace="team", **options):
    manifest = injected(pod(command=CRASHING), **options)
    return scheduled(manifest, namespace, **{"batch.kubernetes.io/job-name": job})


def incident_in(server, job):
    """One that may page: the metric is absent for old logs."""
    selector = f'{{training_job="{job}"}}'
    reported = f"traintail_recent_incident_reported_timestamp_seconds{selector}"
    wait_for(lambda: server.query(reported), f"the incident of {job}")
    [(labels, count)] = [row for row in server.query(f"traintail_incidents_total{selector}") if row[1]]
    return count, labels["training_namespace"], labels["training_node"], labels["category"]


@pytest.fixture(scope="module")
def site(cluster, tmp_path_factory):
    """The default release with its hub and an agent running, and a Prometheus that scrapes them."""
    folder = tmp_path_factory.mktemp("site")
    cluster.add_namespace("team")
    release = Release(cluster, folder, "team", QUICK)
    alone = LocalPod(with_sidecar("alone"), folder / "alone")
    targets = [f"http://{each.address}" for each in (release.hub, release.agent, alone)]
    with (
        prometheus(folder / "prometheus", *targets) as server,
        release.hub.run("hub"),
        release.agent.run("agent"),
    ):
        yield release, server, alone


def test_a_crash_in_a_pods_log_reaches_prometheus_through_agent_and_hub(site):
    release, server, _ = site
    release.write_pod_log("skipped", CRASH, {"traintail/sidecar": "true"})
    release.write_pod_log("any-name", CRASH, {"training.kubeflow.org/job-name": "gpt"})
    assert incident_in(server, "gpt") == (1, "team", "gpu-07", "shape")
    assert not server.query('traintail_lines_total{training_job="skipped"}')
    wait_for(lambda: server.value(f'up{{instance="{release.agent.address}"}}'), "the agent's own metrics")
    assert list(release.agent.folder.glob("state/cache/traintail/rules-*"))


def test_a_trainer_that_fails_before_its_sidecar_has_started_reaches_the_hub(site, tmp_path):
    release, server, _ = site
    manifest = with_sidecar("sent", hub="http://traintail-hub.team.svc:9877")
    local = LocalPod(manifest, tmp_path / "pod", release.cluster, services=release.services)
    with local.run("traintail") as sidecar, local.run("trainer") as trainer:
        assert trainer.wait(60) == 1
        sidecar.terminate()
        assert sidecar.wait(60) == 0
    assert incident_in(server, "sent") == (1, "team", "gpu-07", "shape")


def test_two_train_jobs_of_one_runtime_share_a_hosts_network_and_keep_their_names(site, tmp_path):
    release, server, _ = site
    [shared, *jobs], _ = injected_together(
        runtime(runtime_job(command=CRASHING[:-1], hostNetwork=True)),
        train_job("own-command", command=CRASHING),
        train_job("own-args", args=CRASHING[-1:]),
        hub="http://traintail-hub.team.svc:9877",
    )
    with contextlib.ExitStack() as stack:
        for job in jobs:
            name, manifest = job["metadata"]["name"], scheduled(pod_of_train_job(job, shared), "team")
            manifest["metadata"] |= {"name": f"{name}-node-0-0-x7k2p", "uid": name}
            local = LocalPod(manifest, tmp_path / name, release.cluster, services=release.services)
            stack.enter_context(local.run("traintail"))
            assert stack.enter_context(local.run("node")).wait(60) == 1
        for name in ("own-command", "own-args"):
            assert incident_in(server, name) == (1, "team", "gpu-07", "shape")


def test_a_sidecar_with_no_hub_stays_for_a_scrape_and_leaves_a_termination_message(site):
    _, server, alone = site
    with alone.run("traintail") as sidecar:
        wait_for(lambda: server.value(f'up{{instance="{alone.address}"}}'), "a first scrape")
        with alone.run("trainer") as trainer:
            assert trainer.wait(60) == 1
        sidecar.terminate()
        assert sidecar.wait(60) == 0
    counted = 'sum(last_over_time(traintail_incidents_total{training_job="alone",category="shape"}[5m]))'
    assert wait_for(lambda: server.value(counted), "the last scrape") == 1
    assert SHAPE_ERROR in alone.termination_log.read_text()


def test_a_sidecar_that_cannot_start_neither_exits_nor_fails_its_pod(tmp_path):
    local = LocalPod(with_sidecar("broken"), tmp_path / "pod")
    (local.folder / "traintail-state").touch()
    with local.run("traintail") as sidecar:
        wait_for(lambda: "cannot keep state" in local.output("traintail"), "the complaint")
        with pytest.raises(subprocess.TimeoutExpired):
            sidecar.wait(0.5)
        sidecar.terminate()
        assert sidecar.wait(60) == 0


def test_tls_custom_rules_and_the_kernel_log_work_together(cluster, tmp_path):
    cluster.add_namespace("secure")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=hub -addext subjectAltName=IP:127.0.0.1"
    openssl = [program("openssl"), *request.split(), "-keyout", "tls.key", "-out", "tls.crt"]
    subprocess.run(openssl, cwd=tmp_path, check=True, capture_output=True)
    certificate, key = ((tmp_path / name).read_text() for name in ("tls.crt", "tls.key"))
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "tls", "namespace": "secure"}}
    cluster.create(secret | {"stringData": {"tls.crt": certificate, "ca.crt": certificate, "tls.key": key}})
    values = {"hub": QUICK["hub"] | {"tlsSecret": "tls"}, "agent": {"kernelLog": True}}
    release = Release(cluster, tmp_path, "secure", values | {"rules": {"site.yaml": SITE_RULES}})
    trust = ssl.create_default_context(cadata=certificate)
    client = httpx.Client(base_url=f"https://{release.hub.address}", verify=trust, trust_env=False)
    token = {"Authorization": f"Bearer {release.hub.secret('traintail')['api-token']}"}
    with release.hub.run("hub"), release.agent.run("agent"), contextlib.closing(client):
        release.write_pod_log("bert", ["the tokenizer quota is gone"], {})
        release.kernel_log.write_text(
            "4,7,1000,-;NVRM: Xid (PCI:0000:05:00): 48, pid=7, A double bit error\n"
        )
        wait_for(lambda: "quota_gone" in client.get("/api/v1/incidents", headers=token).text, "the incident")
        wait_for(lambda: 'xid="48"' in client.get("/metrics").text, "the GPU fault")
        assert client.get("/api/v1/incidents").status_code == 401
