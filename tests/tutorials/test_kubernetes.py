"""This runs the Kubernetes tutorial's helm and kubectl commands against a real API server.

Three kinds of command cannot run without a container engine and a kubelet. `docker` and `kubectl port-forward`
are left out. For `kubectl exec`, the command after `--` runs with the container's mounts and variables.
The test also does the controllers' and the kubelet's work: it makes the pods, runs their containers as local
processes, and writes their logs and statuses.
"""

import contextlib
import copy
import functools
import os
import re
import shlex
import time
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest

from tests.deploy.kubelet import LocalPod
from tests.kubernetes.statuses import exited, running
from tests.support.kubernetes import api_server
from tests.support.needs import program
from tests.support.processes import wait_for
from tests.support.receivers import HttpReceiver
from tests.tutorials.reader import fits, following

HUB = "traintail-hub.traintail.svc:9877"


class Node:
    def __init__(self, cluster, folder):
        self.cluster, self.folder, self.logs = cluster, folder, folder / "pods"
        self.services = {}

    def schedule(self, namespace, group, kind, name):
        """Makes the pod that the workload's controller would make."""
        workload = self.cluster.call("GET", f"/apis/{group}/v1/namespaces/{namespace}/{kind}/{name}")
        pod = workload["spec"]["template"]
        pod["metadata"]["name"], pod["spec"]["nodeName"] = f"{name}-x7k2p", "node-1"
        if not pod["spec"].get("serviceAccountName"):
            self.cluster.kubectl("create", "serviceaccount", "default", "-n", namespace)
        pod = self.cluster.call("POST", f"/api/v1/namespaces/{namespace}/pods", pod)
        # LocalPod reads variables only from `env`.
        container = pod["spec"]["containers"][0]
        for source in container.get("envFrom", []):
            secret = source["secretRef"]["name"]
            keys = self.cluster.call("GET", f"/api/v1/namespaces/{namespace}/secrets/{secret}")["data"]
            references = [{"name": secret, "key": key} for key in keys]
            container["env"] += [{"name": x["key"], "valueFrom": {"secretKeyRef": x}} for x in references]
        return self._local(pod, name, self.services)

    def set_status(self, local, phase, container):
        path = "/api/v1/namespaces/{namespace}/pods/{name}/status".format(**local.pod["metadata"])
        self.cluster.call("PATCH", path, {"status": {"phase": phase, "containerStatuses": [container]}})

    @contextlib.contextmanager
    def serving(self, local, name):
        with local.run(name):
            self.set_status(local, "Running", running(name) | {"ready": True})
            yield

    def run_to_failure(self, local, name):
        self.set_status(local, "Running", running(name))
        with local.run(name) as process:
            status = process.wait(60)
        folder = self.logs / "{namespace}_{name}_{uid}".format(**local.pod["metadata"]) / name
        folder.mkdir(parents=True)
        now = datetime.now(UTC).isoformat()
        lines = local.output(name).splitlines()
        (folder / "0.log").write_text("".join(f"{now} stdout F {line}\n" for line in lines))
        # A status has whole seconds, and an end that seems older than the agent is not news.
        self.set_status(local, "Failed", exited(status, name, at=time.time() + 1))

    def execute(self, local, command):
        """Stands in for `kubectl exec`, and shows the hub's address as the pod knows it."""
        kubectl, inside = map(shlex.split, command.split(" -- "))
        name = self.cluster.kubectl("get", *kubectl[1:3], kubectl[4], "-o", "jsonpath={.metadata.name}")
        assert local.pod["metadata"]["name"].startswith(name)
        pod = copy.deepcopy(local.pod)
        container = {k: v for k, v in pod["spec"]["containers"][0].items() if not k.endswith("Probe")}
        pod["spec"]["containers"] = [container | {"command": inside, "args": []}]
        beside = self._local(pod, f"{name}-exec", self.services | {":9877": local.address})
        with beside.run(container["name"]) as process:
            return process.wait(60), beside.output(container["name"]).replace(self.services[HUB], HUB)

    def _local(self, pod, name, services):
        host_paths = {"/var/log/pods": self.logs}
        return LocalPod(pod, self.folder / name, self.cluster, host_paths=host_paths, services=services)


@pytest.mark.slow
def test_a_pod_fails_and_someone_is_told(tmp_path):
    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(api_server(tmp_path))
        receiver = stack.enter_context(HttpReceiver().up())
        tools = ":".join(str(Path(program(name)).parent) for name in ("helm", "kubectl"))
        environment = {"KUBECONFIG": str(cluster.kubeconfig), "PATH": f"{tools}:{os.environ['PATH']}"}
        reader = stack.enter_context(
            following("kubernetes.md", tmp_path, {"YOUR_URL": receiver.url}, environment)
        )
        reader.run_through("IMAGE=")
        reader.skip("docker build")
        reader.run_through("helm install")

        node = Node(cluster, tmp_path)
        hub = node.schedule("traintail", "apps", "deployments", "traintail-hub")
        hub.pod["spec"]["containers"][0]["args"] += ["--settle", "0.5s"]
        node.services[HUB] = hub.address
        agent = node.schedule("traintail", "apps", "daemonsets", "traintail-agent")
        stack.enter_context(node.serving(hub, "hub"))
        stack.enter_context(node.serving(agent, "agent"))

        reader.run_through("kubectl -n default apply")
        node.run_to_failure(node.schedule("default", "batch", "jobs", "first-job"), "trainer")
        reader.run_through("kubectl -n default describe", repeat=True)
        [message] = wait_for(lambda: receiver.messages, "the message")
        shown = re.search(r"```text\n(.*?)```", reader.page, re.DOTALL)[1]
        text = f"{message['title']}\n{message['message']}".replace(hub.address, ":9877")
        assert fits(shown, text), text

        reader.skip("kubectl -n traintail port-forward")
        token = reader.run_through("kubectl -n traintail get secret").strip()
        link = f"http://{hub.address}/incidents/{text.rpartition('/')[2]}"
        page = httpx.get(link, headers={"Authorization": f"Bearer {token}"}, trust_env=False)
        assert "data/shard-2.bin" in page.text

        for local in (hub, agent):
            reader.run_through("kubectl -n traintail exec", instead=functools.partial(node.execute, local))
        reader.run_through("kubectl -n default delete")
