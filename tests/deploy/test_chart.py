"""What the chart renders."""

import itertools
import json

import pytest
import yaml

from tests.deploy.manifests import CHART, EVERYTHING, helm, rendered, try_helm
from tests.support.needs import REPOSITORY
from tests.support.prometheus import promtool
from traintail import __version__
from traintail.cli.main import command_module

OPERATOR_KINDS = {"PodMonitor", "ServiceMonitor", "PrometheusRule"}
SECOND_RELEASE = {"monitoring": {"alerts": False, "sidecars": False}, "dashboards": {"enabled": False}}


@pytest.fixture(scope="module")
def everything():
    return rendered(EVERYTHING, "--api-versions", "monitoring.coreos.com/v1")


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["default", "everything"])
def test_it_passes_lint(values):
    assert "0 chart(s) failed" in helm("lint", "--strict", CHART, values=values)


def test_its_version_is_the_packages():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == __version__


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"image": {}}, "set image.repository"),
        ({"agent": {"kernellog": True}}, "kernellog"),
        ({"rules": {"site.txt": "rules: []"}}, "site.txt"),
        ({"networkPolicy": {"nodeCidrs": ["10.0.0.1"]}}, "nodeCidrs"),
        ({"ingress": {"enabled": True}}, "needs ingress.host"),
        ({"hub": {"options": {"notify": "slack://a/b/c"}}}, "use notify.existingSecret"),
        (
            {"notify": {"existingSecret": "urls", "routes": [{"name": "a", "url": "slack://a/b/c"}]}},
            "url_env",
        ),
        ({"notify": {"routes": [{"name": "a", "url_env": "A"}]}}, "needs notify.existingSecret"),
    ],
)
def test_wrong_values_are_refused_by_name(values, message):
    result = try_helm("template", CHART, values=values)
    assert result.returncode == 1
    assert message in result.stderr


def test_the_hub_gets_its_routes_from_the_values_and_their_urls_from_a_secret():
    route = {"name": "operators", "audience": ["operators"], "url_env": "PAGER"}
    objects = rendered(
        {"notify": {"existingSecret": "urls", "routes": [route]}, "pageUrl": "https://page.example"}
    )
    (hub,) = objects["Deployment", "traintail-hub"]["spec"]["template"]["spec"]["containers"]
    assert hub["envFrom"] == [{"secretRef": {"name": "urls"}}]
    options = command_module("hub").Options(
        **yaml.safe_load(objects["ConfigMap", "traintail-config"]["data"]["hub.yaml"])
    )
    assert (options.page_url, [spec.url_env for spec in options.routes]) == (
        "https://page.example",
        ["PAGER"],
    )


def test_the_operators_kinds_appear_only_where_they_exist(everything):
    assert not OPERATOR_KINDS & {kind for kind, _ in rendered()}
    assert OPERATOR_KINDS.issubset(kind for kind, _ in everything)


def test_monitors_select_a_port_that_exists(everything):
    agent = everything["DaemonSet", "traintail-agent"]["spec"]["template"]
    monitor = everything["PodMonitor", "traintail-agent"]["spec"]
    assert monitor["selector"]["matchLabels"].items() <= agent["metadata"]["labels"].items()
    assert monitor["podMetricsEndpoints"][0]["port"] == agent["spec"]["containers"][0]["ports"][0]["name"]

    service = everything["Service", "traintail-hub"]
    monitor = everything["ServiceMonitor", "traintail-hub"]["spec"]
    assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]

    job = yaml.safe_load((CHART.parent / "kubernetes/tensorflow.injected.yaml").read_text())["spec"][
        "template"
    ]
    monitor = everything["PodMonitor", "traintail-sidecars"]["spec"]
    assert monitor["selector"]["matchLabels"].items() <= job["metadata"]["labels"].items()
    assert monitor["podMetricsEndpoints"][0]["port"] == job["spec"]["initContainers"][0]["ports"][0]["name"]


def test_it_carries_the_generated_alerts(everything, tmp_path):
    rules = everything["PrometheusRule", "traintail"]["spec"]
    assert "TraintailNewErrorClass" in [r.get("alert") for group in rules["groups"] for r in group["rules"]]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(rules))
    promtool("check", "rules", tmp_path / "rules.yaml")


def test_links_lead_to_the_ingress(everything):
    text = json.dumps(list(everything.values()))
    assert "https://traintail.example.com/incidents" in text
    assert "127.0.0.1" not in text


def test_it_carries_every_dashboard():
    maps = [found for found in rendered().values() if "grafana_dashboard" in found["metadata"]["labels"]]
    carried = [json.loads(text) for found in maps for text in found["data"].values()]
    assert carried
    assert carried == [json.loads(file.read_text()) for file in sorted(REPOSITORY.glob("dashboards/*.json"))]


@pytest.mark.parametrize(
    ("file", "command"), [("agent.yaml", "run"), ("receiver.yaml", "run"), ("hub.yaml", "hub")]
)
def test_its_configuration_has_only_the_commands_own_options(everything, file, command):
    options = yaml.safe_load(everything["ConfigMap", "traintail-config"]["data"][file])
    assert options.keys() <= command_module(command).Options.model_fields.keys()


def test_the_shippers_configurations_name_the_receivers_service():
    objects = rendered({"receiver": {"enabled": True}, "agent": {"enabled": False}})
    assert "DaemonSet" not in {kind for kind, _ in objects}
    service, pod = objects["Service", "traintail-receiver"], objects["StatefulSet", "traintail-receiver"]
    assert service["spec"]["selector"].items() <= pod["spec"]["template"]["metadata"]["labels"].items()
    host = "{name}.{namespace}.svc".format(**service["metadata"])
    assert [host in file.read_text() for file in REPOSITORY.glob("deploy/shippers/*")] == [True] * 3


def test_without_pod_events_the_agent_sends_none():
    def agent_options(**agent):
        return yaml.safe_load(
            rendered({"agent": agent})["ConfigMap", "traintail-config"]["data"]["agent.yaml"]
        )

    run = command_module("run").Options
    assert run(paths=["/var/log/pods"], hub_token="t", **agent_options()).kubernetes_events
    assert not run(paths=["/var/log/pods"], hub_token="t", **agent_options(podEvents=False)).kubernetes_events


@pytest.mark.parametrize(
    ("agent", "granted"),
    [
        ({}, {"get pods", "list pods", "watch pods", "create events.events.k8s.io"}),
        ({"podEvents": False}, {"get pods", "list pods", "watch pods"}),
        ({"podStatus": False}, {"get pods"}),
        ({"podStatus": None, "podEvents": None}, {"get pods"}),  # As after `helm upgrade --reuse-values`.
    ],
)
def test_the_agent_is_granted_only_what_its_switches_need(agent, granted):
    rules = rendered({"agent": agent})["ClusterRole", "traintail-traintail-agent"]["rules"]
    assert granted | {"get rayclusters.ray.io"} == {
        f"{verb} {resource}.{group}".rstrip(".")
        for rule in rules
        for verb, resource, group in itertools.product(rule["verbs"], rule["resources"], rule["apiGroups"])
    }


def test_by_default_every_container_is_confined_probed_and_sized():
    objects = rendered()
    for workload in (objects["DaemonSet", "traintail-agent"], objects["Deployment", "traintail-hub"]):
        [container] = workload["spec"]["template"]["spec"]["containers"]
        assert container["securityContext"] == {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        }
        assert {"livenessProbe", "readinessProbe"} <= container.keys()
        assert container["resources"]["requests"].keys() == {"cpu", "memory"}
        assert [mount["name"] for mount in container["volumeMounts"] if not mount.get("readOnly")] == [
            "state"
        ]


NODES = {
    "cpu": {},
    "own": {"example.com/gpu": "a"},
    "operator": {"nvidia.com/gpu.present": "true"},
    "eks": {"eks.amazonaws.com/instance-gpu-count": "8", "eks.amazonaws.com/compute-type": "auto"},
    "3d": {"feature.node.kubernetes.io/pci-0302_10de.present": "true"},
    "vga": {"feature.node.kubernetes.io/pci-0300_10de.present": "true"},
    "windows": {"kubernetes.io/os": "windows", "nvidia.com/gpu.present": "true"},
    "fargate": {"eks.amazonaws.com/compute-type": "fargate"},
    "virtual": {"type": "virtual-kubelet", "example.com/gpu": "a"},
}
GPU_NODES = {"operator", "eks", "3d", "vga"}
LINUX_HOSTS = {"cpu", "own", *GPU_NODES}


def is_scheduled_on(pod, labels):
    def holds(rule):
        value = labels.get(rule["key"])
        return {"Exists": value is not None, "NotIn": value not in rule.get("values", ())}[rule["operator"]]

    labels = {"kubernetes.io/os": "linux"} | labels
    terms = pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    has_affinity = any(all(map(holds, term["matchExpressions"])) for term in terms["nodeSelectorTerms"])
    return has_affinity and pod["nodeSelector"].items() <= labels.items()


@pytest.mark.parametrize(
    ("agent", "nodes", "only_training"),
    [
        ({}, LINUX_HOSTS, True),
        ({"nodeSelector": NODES["own"], "select": {"labels": ["!quiet"]}}, {"own"}, True),
        ({"gpuNodesOnly": True}, GPU_NODES, False),
        ({"gpuNodesOnly": True, "select": {"trainingOnly": True}}, GPU_NODES, True),
        ({"select": {"trainingOnly": False}}, LINUX_HOSTS, False),
        # These values are older than trainingOnly, and have all the pods that they choose read.
        ({"gpuNodeLabels": ["example.com/gpu"]}, {"own"}, False),
        ({"gpuNodeLabels": []}, LINUX_HOSTS, False),
        ({"gpuNodeLabels": None}, LINUX_HOSTS, False),
        ({"select": {"namespaces": ["ml-*"]}}, LINUX_HOSTS, False),
        ({"select": {"annotations": ["watch"]}}, LINUX_HOSTS, False),
    ],
)
def test_where_agents_run_and_what_they_read(agent, nodes, only_training):
    objects = rendered({"agent": agent})
    pod = objects["DaemonSet", "traintail-agent"]["spec"]["template"]["spec"]
    assert {name for name, labels in NODES.items() if is_scheduled_on(pod, labels)} == nodes
    options = yaml.safe_load(objects["ConfigMap", "traintail-config"]["data"]["agent.yaml"])
    assert options.get("select_training", False) == only_training


def test_every_pod_runs_on_linux_and_gets_renewed_certificates(everything):
    workloads = [found for found in everything.values() if "template" in found.get("spec", {})]
    assert len(workloads) == 3
    for pod in (found["spec"]["template"]["spec"] for found in workloads):
        assert pod["nodeSelector"] == {"kubernetes.io/os": "linux", "pool": "a"}
        secrets = {volume["name"] for volume in pod["volumes"] if "secret" in volume}
        mounts = [mount for mount in pod["containers"][0]["volumeMounts"] if mount["name"] in secrets]
        assert len(mounts) == len(secrets) > 0
        # The kubelet never updates a file that is mounted with subPath.
        assert all(mount.keys() == {"name", "mountPath", "readOnly"} for mount in mounts)


def test_the_network_policy_lets_in_host_network_pods_by_their_nodes_addresses():
    policy = rendered({"networkPolicy": {"enabled": True, "nodeCidrs": ["10.0.0.0/16", "fd00::/64"]}})
    [rule] = policy["NetworkPolicy", "traintail"]["spec"]["ingress"]
    assert [peer["ipBlock"]["cidr"] for peer in rule["from"] if "ipBlock" in peer] == [
        "10.0.0.0/16",
        "fd00::/64",
    ]
    assert "monitoring" in json.dumps(rule["from"])


def test_a_second_release_is_scraped_and_repeats_no_rule_dashboard_or_target():
    flags = ("--api-versions", "monitoring.coreos.com/v1")
    first, second = rendered({}, *flags), rendered(SECOND_RELEASE, *flags, release="traintail-b")
    assert first.keys().isdisjoint(second)
    assert {key for key in second if key[0] in {*OPERATOR_KINDS, "ConfigMap"}} == {
        ("ServiceMonitor", "traintail-b-hub"),
        ("PodMonitor", "traintail-b-agent"),
        ("ConfigMap", "traintail-b-config"),
    }
    both = first | second
    for name in ("traintail", "traintail-b"):
        for monitor, kind, part in (
            ("ServiceMonitor", "Service", "hub"),
            ("PodMonitor", "DaemonSet", "agent"),
        ):
            wanted = both[monitor, f"{name}-{part}"]["spec"]["selector"]["matchLabels"].items()
            targets = {key[1]: x["spec"].get("template", x) for key, x in both.items() if key[0] == kind}
            assert [key for key, x in targets.items() if wanted <= x["metadata"]["labels"].items()] == [
                f"{name}-{part}"
            ]
