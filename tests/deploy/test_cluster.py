"""The chart and injected manifests, judged by a real API server."""

import json

import pytest
import yaml

from tests.deploy.manifests import CHART, DEPLOY, EVERYTHING, helm, injected, rendered, workload

OPTIONS = {"hub": "https://hub:9877", "hub_ca_secret": "ca", "rules_configmap": "rules"}


def dry_run(cluster, namespace, *objects):
    flags = ("--dry-run=server", "--validate=strict", "--warnings-as-errors", "-o", "json")
    return cluster.try_kubectl(
        "create", "-n", namespace, *flags, "-f", "-", input=yaml.safe_dump_all(objects)
    )


def restricted_job():
    return yaml.safe_load((DEPLOY / "kubernetes/tensorflow.yaml").read_text())


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["default", "everything"])
def test_the_server_accepts_the_chart(cluster, values):
    objects = rendered(values, release="dry-traintail")
    result = dry_run(cluster, "traintail", *objects.values())
    assert (result.returncode, result.stderr) == (0, "")


def test_all_but_the_node_agent_is_within_restricted(cluster):
    objects = rendered(namespace="restricted")
    agent = objects.pop(("DaemonSet", "traintail-agent"))
    assert "hostPath" in dry_run(cluster, "restricted", agent).stderr
    result = dry_run(cluster, "restricted", *objects.values())
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("options", [{}, OPTIONS], ids=["alone", "hub"])
def test_an_injected_job_and_pod_stay_within_restricted(cluster, options):
    job = restricted_job()
    pod = workload("v1", "Pod", **job["spec"]["template"])
    result = dry_run(cluster, "restricted", injected(job, **options), injected(pod, **options))
    assert (result.returncode, result.stderr) == (0, "")


def test_the_restore_pod_is_within_restricted_and_mounts_the_hubs_volume_as_the_hub_does(cluster):
    pod = yaml.safe_load((DEPLOY / "backup/restore-pod.yaml").read_text())
    result = dry_run(cluster, "restricted", pod)
    assert (result.returncode, result.stderr) == (0, "")
    hub = rendered()["Deployment", "traintail-hub"]["spec"]["template"]["spec"]
    assert pod["spec"]["volumes"][0] in hub["volumes"]
    assert pod["spec"]["containers"][0]["volumeMounts"][0] in hub["containers"][0]["volumeMounts"]


def test_the_pods_of_the_pytorch_example_are_valid(cluster):
    example = yaml.safe_load((DEPLOY / "kubernetes/pytorch.injected.yaml").read_text())
    templates = [replica["template"] for replica in example["spec"]["pytorchReplicaSpecs"].values()]
    result = dry_run(cluster, "traintail", *(workload("v1", "PodTemplate", template=t) for t in templates))
    assert (result.returncode, result.stderr) == (0, "")


def test_a_guaranteed_pod_stays_guaranteed(cluster):
    pod = workload("v1", "Pod", **restricted_job()["spec"]["template"])
    pod["spec"]["containers"][0]["resources"]["limits"] |= {"cpu": 8, "memory": "64Gi"}
    assert (
        json.loads(dry_run(cluster, "restricted", injected(pod)).stdout)["status"]["qosClass"] == "Guaranteed"
    )


def test_the_tokens_survive_an_upgrade(cluster):
    def tokens(verb):
        helm(verb, "kept", CHART, "-n", "restricted", "--kubeconfig", cluster.kubeconfig)
        return cluster.kubectl(
            "get", "secret", "kept-traintail", "-n", "restricted", "-o", "jsonpath={.data}"
        )

    first = tokens("install")
    assert len(set(json.loads(first).values())) == 2
    assert tokens("upgrade") == first


def test_two_releases_share_a_namespace_and_nothing_else(cluster):
    cluster.add_namespace("shared")
    for pool in "ab":
        values = {"agent": {"nodeSelector": {"pool": pool}}}
        helm("install", pool, CHART, "-n", "shared", "--kubeconfig", cluster.kubeconfig, values=values)
    for agent, pool in zip(
        cluster.call("GET", "/apis/apps/v1/namespaces/shared/daemonsets")["items"], "ab", strict=True
    ):
        pod = agent["spec"]["template"]["spec"]
        config = cluster.call("GET", f"/api/v1/namespaces/shared/configmaps/{pool}-traintail-config")
        assert pod["nodeSelector"]["pool"] == pool
        assert f"/var/lib/traintail/shared_{pool}" in json.dumps(pod["volumes"])
        assert (
            yaml.safe_load(config["data"]["agent.yaml"])["hub"]
            == f"http://{pool}-traintail-hub.shared.svc:9877"
        )


def test_the_notes_advice_for_a_pending_hub_can_be_followed_by_an_upgrade(cluster):
    def notes(verb, values):
        return helm(verb, "eks", CHART, "-n", "traintail", "--kubeconfig", cluster.kubeconfig, values=values)

    first = notes("install", {"networkPolicy": {"enabled": True}})
    policy = {"enabled": True, "nodeCidrs": ["10.0.0.0/16"]}
    second = notes("upgrade", {"networkPolicy": policy, "hub": {"storage": {"className": "gp3"}}})
    for advice in ("hub.storage.className", "networkPolicy.nodeCidrs"):
        assert (advice in first, advice in second) == (True, False)
    claim = cluster.call("GET", "/api/v1/namespaces/traintail/persistentvolumeclaims/eks-traintail-hub")
    assert claim["spec"]["storageClassName"] == "gp3"
