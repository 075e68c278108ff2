"""Pods with the names, labels and owners that their operators give them."""

from tests.kubernetes.statuses import container


def manifest(name, labels=None, owner=None, containers=None, annotations=None, **spec):
    """`owner` is an API version, a kind and a name."""
    metadata = {"name": name, "namespace": "team", "labels": labels or {}, "annotations": annotations or {}}
    if owner:
        reference = dict(zip(("apiVersion", "kind", "name"), owner, strict=True))
        metadata["ownerReferences"] = [reference | {"uid": f"uid-of-{reference['name']}"}]
    return {"metadata": metadata, "spec": {"containers": containers or [container()], **spec}}


def of_job(job, suffix="x7k2p", labels=None, **more):
    own = {"batch.kubernetes.io/job-name": job, "batch.kubernetes.io/controller-uid": f"uid-of-{job}"}
    return manifest(f"{job}-{suffix}", own | (labels or {}), ("batch/v1", "Job", job), **more)


def of_deployment(name, **more):
    owner = ("apps/v1", "ReplicaSet", f"{name}-7d9f8b6c5")
    return manifest(f"{owner[2]}-x7k2p", {"pod-template-hash": "7d9f8b6c5"}, owner, **more)


def of_stateful_set(name, index, labels=None, **more):
    own = {"controller-revision-hash": f"{name}-7d9f8b6c5"}
    return manifest(f"{name}-{index}", own | (labels or {}), ("apps/v1", "StatefulSet", name), **more)


def mpi_job(name):
    """Returns the launcher and a worker."""
    labels = {"training.kubeflow.org/job-name": name}
    owner = ("kubeflow.org/v2beta1", "MPIJob", name)
    worker = manifest(f"{name}-worker-0", labels, owner, [container(gpus=8)])
    return [of_job(f"{name}-launcher", labels=labels), worker]


def ray_cluster(name, labels=None, worker_name="{}-small-group-worker-{}"):
    """Returns the head and two workers."""

    def node(pod, kind, gpus):
        own = {"ray.io/cluster": name, "ray.io/node-type": kind} | (labels or {})
        return manifest(pod, own, ("ray.io/v1", "RayCluster", name), [container(f"ray-{kind}", gpus)])

    workers = [node(worker_name.format(name, suffix), "worker", 8) for suffix in ("bcdfg", "z2456")]
    return [node(f"{name}-head-m4n5p", "head", 0), *workers]


def ray_submitter(job, cluster, suffix, name="ray-job-submitter"):
    variables = {"RAY_DASHBOARD_ADDRESS": f"{cluster}-head-svc.team.svc.cluster.local:8265"}
    variables |= {"RAY_JOB_SUBMISSION_ID": f"{job}-{suffix}", "HF_TOKEN": "secret"}
    env = [{"name": key, "value": value} for key, value in variables.items()]
    return of_job(job, suffix, containers=[container(name, env=env)])


def leader_worker_group(name, group):
    """Returns the leader and a worker, which belong to different StatefulSets."""

    def labels(worker):
        values = {"name": name, "group-index": str(group), "worker-index": str(worker)}
        return {f"leaderworkerset.sigs.k8s.io/{key}": value for key, value in values.items()}

    return [of_stateful_set(name, group, labels(0)), of_stateful_set(f"{name}-{group}", 1, labels(1))]
