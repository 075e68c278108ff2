import pytest

from traintail.errors import UserError
from traintail.sources.kubernetes.metadata import Metadata
from traintail.sources.kubernetes.options import PodOptions
from traintail.sources.kubernetes.pod_origins import PodOrigins
from traintail.sources.kubernetes.selection import PodSelection
from traintail.sources.origins import Origins

SIDECAR_LOG = "/var/log/traintail/trainer/0.err"


def origin_of(path, environment=None, **given):
    options, environment = PodOptions(**given), environment or {}
    return PodOrigins(options, environment).refine(path, Origins(options, environment).of(path))


def in_sidecar(folder, pod, labels, path=SIDECAR_LOG, **given):
    (folder / "labels").write_text("\n".join(f'{key}="{value}"' for key, value in labels.items()))
    return origin_of(path, pod=pod, pod_uid=pod, namespace="team", pod_labels=str(folder / "labels"), **given)


@pytest.mark.parametrize(
    ("label", "pods"),
    [
        ("training.kubeflow.org/job-name", ["my-run-7-master-0", "my-run-7-worker-12"]),
        ("jobset.sigs.k8s.io/jobset-name", ["my-run-7-gpu-pool-0-1-bcdfg", "my-run-7-node-0-0-x2z45"]),
        ("ray.io/cluster", ["my-run-7-head-bcdfg", "my-run-7-big-gpus-worker-x2z45"]),
        ("volcano.sh/job-name", ["my-run-7-param-server-0", "my-run-7-trainer-3"]),
        ("batch.kubernetes.io/job-name", ["my-run-7-0-bcdfg", "my-run-7-1-x2z45"]),
    ],
)
def test_a_sidecar_takes_its_job_from_the_downward_api(tmp_path, label, pods):
    labels = {"batch.kubernetes.io/job-name": "child", "batch.kubernetes.io/job-completion-index": "0"}
    first, second = (in_sidecar(tmp_path, pod, labels | {label: "my-run-7"}) for pod in pods)
    assert (first.job, first.job_id) == ("my-run-7", second.job_id)
    assert first.member.seat != second.member.seat


def test_the_pods_of_a_plain_job_share_its_name_and_fail_alone(tmp_path):
    pods = ("sweep-2024-bcdfg", "sweep-2024-x2z45")
    first, retry = (in_sidecar(tmp_path, pod, {"job-name": "sweep-2024"}) for pod in pods)
    assert (first.job, retry.job) == ("sweep-2024", "sweep-2024")
    assert first.job_id != retry.job_id


def test_a_containers_restart_is_a_new_attempt_of_the_same_job(tmp_path):
    first, third = (
        in_sidecar(tmp_path, "gpt-worker-0", {}, f"/var/log/traintail/c/{n}") for n in ("0.out", "2.err")
    )
    assert (first.job, first.job_id, first.attempt, third.attempt) == ("gpt", third.job_id, 0, 2)
    assert origin_of("/var/log/pods/team_gpt-worker-0_u1/c/2.log").attempt == 2
    assert in_sidecar(tmp_path, "gpt-worker-0", {}, "/ranks/2.out").attempt == 0


@pytest.mark.parametrize(
    ("pod", "seat"),
    [
        ("gpt-worker-3", "gpt-worker-3"),
        ("gpt-node-0-1-bcdfg", "gpt-node-0-1"),
        ("gpt-head-bcdfg", "gpt-head"),
        ("gpt-gpus-worker-bcdfg", "gpt-gpus-worker-bcdfg"),
        ("gpt-4-bcdfg", "gpt-4"),
    ],
)
def test_without_labels_a_pods_name_gives_the_same_job_as_they_would(tmp_path, pod, seat):
    guessed = origin_of(f"/var/log/pods/team_{pod}_u1/c/0.log")
    assert (guessed.job, guessed.member.seat) == ("gpt", seat)
    assert guessed.job_id == in_sidecar(tmp_path, "any", {"ray.io/cluster": "gpt"}).job_id


def test_the_users_own_words_come_before_labels(tmp_path):
    labels = {"ray.io/cluster": "gpt"}
    named = in_sidecar(tmp_path, "gpt-head", labels, job="mine")
    by_pattern = in_sidecar(
        tmp_path, "gpt-head", labels, "/l/bert/rank5.log", path_pattern=["{job}/rank{rank}.log"]
    )
    assert (named.job, named.member, by_pattern.job, by_pattern.rank) == ("mine", None, "bert", 5)


def test_slurm_jobs_and_array_tasks_come_from_file_names_and_the_environment():
    out, err, other_task = (origin_of(f"/l/slurm-{name}") for name in ("12_3.out", "12_3.err", "12_4.out"))
    assert (out.job, out.job_id) == ("slurm-12_3", err.job_id)
    assert other_task.job_id != out.job_id
    variables = {
        "JOB_ID": "15",
        "ARRAY_JOB_ID": "12",
        "ARRAY_TASK_ID": "3",
        "JOB_NAME": "bert",
        "RESTART_COUNT": "1",
    }
    inside = {f"SLURM_{name}": value for name, value in variables.items()}
    own, other = (origin_of(f"/l/slurm-12_{task}.out", inside) for task in (3, 4))
    assert (own.job, own.attempt, other.job) == ("bert", 1, "slurm-12_4")


def test_namespaces_are_selected_with_no_api_server():
    def read(*globs):
        paths = {
            name: f"/var/log/pods/{name}_p_u1/c/0.log" for name in ("kube-system", "ml-a", "ml-b", "web")
        }
        return [name for name, path in paths.items() if origin_of(path, select_namespace=list(globs))]

    assert read("!kube-*") == ["ml-a", "ml-b", "web"]
    assert read("ml-*", "web", "!ml-b") == ["ml-a", "web"]


def test_one_wanted_label_is_enough_and_one_unwanted_is_too_many():
    selection = PodSelection([], ["team=ml-*", "ray.io/cluster", "!quiet"], [])
    pods = [{"team": "ml-a"}, {"ray.io/cluster": ""}, {"team": "web"}, {"team": "ml-a", "quiet": "x"}, {}]
    assert [selection.takes(Metadata(labels=labels)) for labels in pods] == [True, True, False, False, False]


def test_what_is_missing_is_named(tmp_path):
    with pytest.raises(UserError, match="KUBERNETES_SERVICE_HOST"):
        origin_of(SIDECAR_LOG, kubernetes=True, service_account=str(tmp_path))
    with pytest.raises(UserError, match="--service-account"):
        origin_of(
            SIDECAR_LOG,
            {"KUBERNETES_SERVICE_HOST": "127.0.0.1"},
            kubernetes=True,
            service_account=str(tmp_path),
        )
    with pytest.raises(UserError, match="--pod-labels"):
        origin_of(SIDECAR_LOG, pod="p", pod_labels=str(tmp_path / "none"))
    with pytest.raises(ValueError, match="need --kubernetes"):
        PodOptions(select_label=["team"])
    with pytest.raises(ValueError, match="needs --kubernetes"):
        PodOptions(select_training=True)


def test_an_owner_comes_from_the_path_then_the_option_then_slurm():
    pattern, slurm = ["{owner}/logs/{job}.log"], {"SLURM_JOB_ID": "7", "SLURM_JOB_USER": "cy"}
    ada, bo = (
        origin_of(f"/home/{name}/logs/train.log", path_pattern=pattern, owner="x") for name in ("ada", "bo")
    )
    assert (ada.job, ada.owner, bo.owner) == (bo.job, "ada", "bo")
    assert ada.job_id != bo.job_id
    assert [origin_of("/slurm-7.out", slurm, **given).owner for given in ({"owner": "x"}, {})] == ["x", "cy"]
    assert origin_of("/slurm-8.out", slurm).owner is None


@pytest.mark.parametrize(
    ("labels", "given", "owner"),
    [
        ({}, {}, "from-annotation"),
        ({"traintail/owner": "ada", "skypilot-user": "bo"}, {}, "ada"),
        ({"site/submitter": "cy"}, {"owner_label": ["site/submitter"]}, "cy"),
        ({"user": "cy"}, {"owner_label": ["site/submitter"]}, None),
        ({"user": "cy"}, {"owner": "di"}, "di"),
    ],
)
def test_a_pods_owner_is_in_its_labels_or_annotations(tmp_path, labels, given, owner):
    (annotations := tmp_path / "annotations").write_text('note="a \\"b\\"\\n"\nuser="from-annotation"')
    assert (
        in_sidecar(tmp_path, "gpt-worker-0", labels, pod_annotations=str(annotations), **given).owner == owner
    )
