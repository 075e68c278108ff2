"""These tests check which volume `inject` puts at Ray's log folder."""

import json

import pytest

from tests.deploy.manifests import injected, injected_together, pod_template, workload

RAY_LOGS = {"name": "ray-logs", "mountPath": "/tmp/ray"}
WORKERS = [{"groupName": "gpu", "template": pod_template()}]


def ray_job(mounts=(), volumes=()):
    head = {"containers": [{"name": "ray-head", "volumeMounts": mounts}], "volumes": volumes}
    cluster = {"headGroupSpec": {"template": {"spec": head}}, "workerGroupSpecs": WORKERS}
    return workload("ray.io/v1", "RayJob", spec={"entrypoint": "python a.py", "rayClusterSpec": cluster})


def head_of(job):
    return job["spec"]["rayClusterSpec"]["headGroupSpec"]["template"]["spec"]


def log_volumes(job):
    return [
        each for each in head_of(job)["volumes"] if each["name"] not in ("traintail-state", "traintail-pod")
    ]


def test_ray_is_read_from_the_drivers_log_on_the_head_alone():
    [job], [message] = injected_together(ray_job())
    assert job["spec"]["rayClusterSpec"]["workerGroupSpecs"] == WORKERS
    assert "skipped the gpu pods" in message
    assert head_of(job)["containers"] == [{"name": "ray-head", "volumeMounts": [RAY_LOGS]}]
    assert log_volumes(job) == [{"name": "ray-logs", "emptyDir": {}}]
    assert head_of(job)["initContainers"][0]["args"][-1].startswith("/tmp/ray/")


def test_a_ray_cron_job_is_injected_as_its_job_is():
    cron = workload("ray.io/v1", "RayCronJob", spec={"jobTemplate": ray_job()["spec"]})
    assert injected(cron)["spec"]["jobTemplate"] == injected(ray_job())["spec"]


@pytest.mark.parametrize(
    ("name", "path", "added", "is_warned"),
    [
        ("ray-logs", "/tmp/ray", [], False),
        ("ray-logs", "/tmp/ray/", [], False),
        ("ray-logs", "/var/log/ray", [RAY_LOGS], False),
        ("scratch", "/tmp/ray", [], True),
    ],
)
def test_a_volume_that_the_head_has_is_kept_and_shared(name, path, added, is_warned):
    mount, volume = {"name": name, "mountPath": path}, {"name": name, "emptyDir": {"sizeLimit": "9Gi"}}
    [job], messages = injected_together(ray_job([mount], [volume]))
    mounts = head_of(job)["containers"][0]["volumeMounts"]
    assert (mounts, log_volumes(job)) == ([mount, *added], [volume])
    assert mounts[-1] | {"readOnly": True} in head_of(job)["initContainers"][0]["volumeMounts"]
    assert any("share only a volume named 'ray-logs'" in message for message in messages) == is_warned
    assert injected(job) == job


def test_a_config_map_named_ray_logs_is_not_made_rays_folder():
    job = injected(ray_job(volumes=[{"name": "ray-logs", "configMap": {"name": "fluent-bit"}}]))
    assert head_of(job)["containers"][0]["volumeMounts"] == [RAY_LOGS | {"name": "traintail-logs"}]
    assert injected(job) == job


@pytest.mark.parametrize("has_ray_logs", [False, True])
def test_the_volume_of_an_earlier_release_is_renamed_wherever_it_is_mounted(has_ray_logs):
    current = injected(ray_job())
    current["spec"]["rayClusterSpec"]["autoscalerOptions"] = {"volumeMounts": [RAY_LOGS]}
    head_of(current)["containers"].append({"name": "fluent-bit", "volumeMounts": [RAY_LOGS]})
    earlier = json.loads(json.dumps(current).replace("ray-logs", "traintail-logs"))
    if has_ray_logs:
        head_of(earlier)["volumes"].insert(0, {"name": "ray-logs", "emptyDir": {}})
    assert injected(earlier) == current
