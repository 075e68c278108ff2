"""The retry verdict, from the cause's class and from what came before."""

import pytest

from tests.support.logs import SHAPE_ERROR, catalog, explained, incident_in
from tests.support.timeline import MINUTE, Timeline, crash
from traintail.classify.loading import load_classifier

ECC = "RuntimeError: CUDA error: uncorrectable ECC error encountered"
LAUNCH = "RuntimeError: CUDA error: unspecified launch failure"
HTTP = "requests.exceptions.HTTPError: 503 Server Error: Service Unavailable for url: https://data.example/a"
UNKNOWN = "RuntimeError: the flux tables drifted apart"
TIMEOUT = "[rank0]:[E101 10:00:00.0 ProcessGroupNCCL.cpp:6] [Rank 0] Watchdog caught collective operation timeout: Work"
PREEMPTED = "slurmstepd: error: *** JOB 7 ON gpu-1 CANCELLED AT 2025-01-01T10:00:00 DUE TO PREEMPTION ***"
SEGFAULT = "Fatal Python error: Segmentation fault"


def text_of(error):
    return error if error in (TIMEOUT, PREEMPTED, SEGFAULT) else crash(error, rank=0)


def verdicts(*attempts, job="gpt", run=None, **origin):
    """Each attempt is an error, the step that it reached or None, and perhaps its node."""
    run = run or Timeline()
    for number, (error, step, *node) in enumerate(attempts):
        place = {
            "source": f"{job}{number}",
            "job": job,
            "attempt": number,
            "node": (*node, "gpu-1")[0],
            **origin,
        }
        run.write("hello" if step is None else f"step {step} loss 2.0", **place)
        run.write(text_of(error), **place)
        run.wait(3 * MINUTE)
    return [(x["retry"]["verdict"], *x["retry"]["exclude_nodes"]) for x in run.job(job)["incidents"]]


RETRY, STOP, AWAY = ("retry",), ("stop",), ("retry_elsewhere", "gpu-1")
STORIES = {
    "a shape error": ([(SHAPE_ERROR, 5)], [STOP]),
    "a typo that no rule knows": ([("KeyError: 'lable'", 5)], [STOP]),
    "a bad GPU, however often": ([(ECC, 5), (ECC, 5)], [AWAY, AWAY]),
    "the same on another node": ([(ECC, 5), (ECC, 5, "gpu-2")], [AWAY, STOP]),
    "a server that is down now and then": ([(HTTP, 5), (HTTP, 90), (HTTP, 200)], [RETRY] * 3),
    "the same cause at the same step": ([(HTTP, 5), (HTTP, 90), (HTTP, 90)], [RETRY, RETRY, STOP]),
    "another cause at the same step": ([(HTTP, 5), (TIMEOUT, 5)], [RETRY, RETRY]),
    "no step at all": ([(HTTP, None)] * 5, [RETRY] * 4 + [STOP]),
    "no step after the first attempt": ([(HTTP, 5), (HTTP, None), (HTTP, None)], [RETRY] * 3),
    "an unknown error": ([(UNKNOWN, 5), (UNKNOWN, 90)], [RETRY, STOP]),
    "unknown errors that differ": ([(UNKNOWN, 5), ("RuntimeError: no wombat", 5)], [RETRY, STOP]),
    "one that is worded anew each time": (
        [(f"RuntimeError: no {word}", 50 * len(word)) for word in ("yak", "mule", "zebra")],
        [RETRY, RETRY, STOP],
    ),
    "preemptions": ([(PREEMPTED, 5)] * 6, [RETRY] * 6),
    "timeouts, which are no evidence": ([(TIMEOUT, 5), (TIMEOUT, 90)], [RETRY, RETRY]),
    "a GPU error that follows a node": ([(LAUNCH, 5), (LAUNCH, 90)], [RETRY, AWAY]),
    "one that does not": ([(LAUNCH, 5), (LAUNCH, 90, "gpu-2")], [RETRY, RETRY]),
    "a crash on the job's only node": ([(SEGFAULT, 5), (SEGFAULT, 90)], [RETRY, STOP]),
}


@pytest.mark.parametrize("name", STORIES)
def test_the_verdicts_of_a_jobs_attempts(name):
    attempts, expected = STORIES[name]
    assert verdicts(*attempts) == expected


def test_a_crash_that_keeps_to_one_of_several_nodes_speaks_against_it():
    assert verdicts((SEGFAULT, 5), (SEGFAULT, 90), nodes=("gpu-1", "gpu-2")) == [RETRY, AWAY]


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({"bert": "gpu-1", "vit": "gpu-1"}, AWAY),
        ({"bert": "gpu-1", "vit": "gpu-1", "llama": "gpu-2"}, RETRY),
        ({"77_1": "gpu-1", "77_2": "gpu-1"}, RETRY),
    ],
)
def test_an_error_that_only_one_node_gives_to_other_jobs_speaks_against_it(others, expected):
    run = Timeline()
    for job, node in others.items():
        verdicts((LAUNCH, 5, node), job=job, run=run)
    assert verdicts((LAUNCH, 5), run=run) == [expected]


def test_only_the_node_with_the_fault_is_named_and_not_those_that_timed_out():
    run = Timeline()
    run.write(TIMEOUT, "a", node="gpu-1", pod="a")
    assert run.incident["retry"]["exclude_nodes"] == []
    run.write(crash(ECC, rank=9), "b", node="gpu-2", pod="b")
    assert run.incident["retry"]["exclude_nodes"] == ["gpu-2"]


@pytest.mark.parametrize(("ends", "expected"), [((40, 40), "stop"), ((40, 70), "retry")])
def test_the_attempts_within_one_file_have_their_own_steps(ends, expected):
    runs = ("".join(f"step {n} loss 2.0\n" for n in range(30, end + 1)) for end in ends)
    log = "".join(f"traintail: start\n{each}{crash(HTTP)}\ntraintail: exit 1\n" for each in runs)
    incidents = explained(log)["incidents"]
    assert [(x["step"], x["retry"]["verdict"]) for x in incidents] == [(40, "retry"), (ends[1], expected)]


def test_the_node_that_slurm_names_goes_before_the_one_that_holds_the_log():
    lost = "srun: error: Node failure on gpu-9"
    run = Timeline()
    run.write(lost, node="gpu-1")
    assert (run.incident["node"], run.incident["retry"]["exclude_nodes"]) == ("gpu-9", ["gpu-9"])


def test_a_site_overrides_a_default_and_gives_one_to_its_own_rule(tmp_path):
    (tmp_path / "site.yaml").write_text(
        "- {id: shape_matmul, retry: retry}\n- {id: flux, patterns: flux tables, retry: retry_elsewhere}"
    )
    site = load_classifier([str(tmp_path)])
    found = [incident_in(crash(each), site)["retry"]["verdict"] for each in (SHAPE_ERROR, UNKNOWN)]
    assert found == ["retry", "retry_elsewhere"]


def test_no_symptom_sends_a_job_elsewhere():
    kinds = (rule.kind for rule in catalog().rulebook.rules)
    assert [x.id for x in kinds if x.role == "symptom" and x.retry_default == "retry_elsewhere"] == []
