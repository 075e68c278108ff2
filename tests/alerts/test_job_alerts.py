import pytest
import yaml

from tests.alerts.story import team
from traintail.grafana.alerts.documents import rule_file
from traintail.grafana.options import AlertOptions

GROUPS = ("traintail-failures", "traintail-silent-failures")
FAILED, LOOP, STALLED = "TraintailJobFailed", "TraintailCrashLoop", "TraintailJobStalled"
SHAPE = {"class_": "shape", "category": "shape", "blame": "code"}
ECC = {"class_": "ecc", "category": "hardware", "blame": "infrastructure"}
STOPPED = {"class_": "sigterm", "category": "scheduler", "blame": "scheduler"}
TIMEOUT = {"class_": "timeout", "category": "distributed", "blame": "unknown"}
DISK = {"class_": "disk_full", "category": "storage", "blame": "infrastructure"}
QUOTA = DISK | {"class_": "disk_quota"}
HIT, SPREADING = "TraintailJobHitByNodeFault", "TraintailClassSpreading"


def fail(story, job, minute, cause, *, since=None, node="", backlog=False, info=None, **where):
    """Without `info` the incident is as release 0.1.0 exports it."""
    incident = team(job) | where | {"incident": f"{job}-{minute}", "class_": cause["class_"]}
    if info:
        story.export("recent_incident_info", 1, since or minute, **incident, **info)
    labels = incident | cause | {"training_node": node, "template": f"text of {cause['class_']}"}
    labels["only_symptoms"] = str(cause is TIMEOUT).lower()
    for metric in ["timestamp"] if backlog else ["timestamp", "reported_timestamp"]:
        story.export(f"recent_incident_{metric}_seconds", minute * 60, since or minute, **labels)


def test_a_failure_pages_with_its_message_and_a_link(story):
    fail(story, "a&b c", 10, SHAPE)
    story.fires(FAILED, 11, 25)
    summary, path = "team/a&b c failed with shape: text of shape", "/incidents?namespace=team&job=a%26b+c"
    story.says(FAILED, 11, summary, path, **team("a&b c"), **SHAPE)
    story.check()


def test_old_logs_page_nobody(story):
    for job in "abcdef":
        for minute in (1, 5, 9):
            fail(story, job, minute, ECC, node="gpu-1", backlog=True)
    story.check()


def test_sixty_four_pods_page_once_with_the_cause(story):
    fail(story, "gpt", 10, SHAPE, until=11, instance="pod-0")
    for pod in range(1, 64):
        minute, cause = [(10, TIMEOUT), (11, STOPPED), (20, TIMEOUT), (40, TIMEOUT)][pod % 4]
        fail(story, "gpt", minute, cause, until=minute + 2, instance=f"pod-{pod}")
    story.fires(FAILED, 11, 25, blame="code")
    story.check()


def test_pods_with_only_symptoms_page_once(story):
    for minute in (10, 20, 40):
        fail(story, "gpt", minute, TIMEOUT, until=minute + 2, instance=f"pod-{minute}")
    story.fires(FAILED, 11, 25, blame="unknown")
    story.check()


def test_a_restart_of_traintail_does_not_page_again(story):
    fail(story, "gpt", 10, SHAPE, until=13)
    fail(story, "gpt", 10, SHAPE, since=18, until=30, instance="hub-2")
    fail(story, "gpt", 10, SHAPE, since=35, instance="hub-3")
    story.fires(FAILED, 11, 25)
    story.check()


def test_a_corrected_cause_goes_to_those_who_must_act(story):
    fail(story, "gpt", 10, TIMEOUT, until=15)
    fail(story, "gpt", 10, ECC, since=15)
    story.fires(FAILED, 11, 14, blame="unknown")
    story.fires(FAILED, 16, 25, blame="infrastructure", audience="operators")
    story.fires(HIT, 16, 25, audience="owner")
    story.check()


def test_a_hang_after_an_earlier_crash_pages_too(story):
    fail(story, "gpt", 10, SHAPE)
    fail(story, "gpt", 40, TIMEOUT)
    story.fires(FAILED, 11, 25, blame="code")
    story.fires(FAILED, 41, 55, blame="unknown")
    story.check()


@pytest.mark.parametrize("new_pods", [False, True])
def test_a_third_failure_is_a_crash_loop(story, new_pods):
    for minute in (10, 15, 20):
        fail(story, "gpt", minute, SHAPE, instance=f"pod-{minute}" if new_pods else "hub")
    story.fires(FAILED, 11, 35)
    story.fires(LOOP, 20, 69)
    summary = "team/gpt failed 3 times in 1h: text of shape"
    story.says(LOOP, 20, summary, "/incidents?namespace=team&job=gpt", **team("gpt"))
    story.check()


def test_preemptions_are_no_crash_loop_and_do_not_spread(story):
    for job in "abcde":
        for minute in (10, 15, 20):
            fail(story, job, minute, STOPPED)
        story.fires(FAILED, 11, 35, training_job=job, blame="scheduler")
    story.check()


@pytest.mark.parametrize("jobs", ["abcd", "abcde"])
def test_a_class_spreads_at_the_fifth_job(story, jobs):
    for job in jobs:
        fail(story, job, 10, SHAPE)
        story.fires(FAILED, 11, 25, training_job=job)
    if len(jobs) == 5:
        story.fires("TraintailClassSpreading", 10, 39)
        summary = "shape killed 5 jobs in 30m: text of shape"
        story.says("TraintailClassSpreading", 10, summary, "/classes/shape", **SHAPE)
    story.check()


def test_a_node_is_suspect_when_its_faults_kill_a_second_job(story):
    failures = [("a", 10, ECC, "gpu-1"), ("b", 60, ECC, "gpu-1"), ("c", 10, ECC, "gpu-2")]
    failures += [("d", 10, SHAPE, "gpu-2"), ("e", 10, ECC, ""), ("f", 10, ECC, "")]
    for job, minute, cause, node in failures:
        fail(story, job, minute, cause, node=node)
        story.fires(FAILED, minute + 1, minute + 15, training_job=job)
        if cause is ECC:
            story.fires(HIT, minute + 1, minute + 15, training_job=job)
    story.fires("TraintailSuspectNode", 60, 120, training_node="gpu-1")
    summary = "2 jobs failed on gpu-1 in 1d: text of ecc"
    labels = {"training_node": "gpu-1", "blame": "infrastructure"}
    story.says("TraintailSuspectNode", 60, summary, "/incidents?node=gpu-1", **labels)
    story.check()


def test_a_stall_pages_until_it_ends_and_once_across_a_restart(story):
    for instance, since, until in (("hub", 10, 20), ("hub-2", 28, 40)):
        story.export("job_stalled_timestamp_seconds", 600, since, until, instance, **team("gpt"))
        story.export("job_state", 1, since, until, instance, state="stalled", **team("gpt"))
    story.export("job_state", 1, 40, instance="hub-2", state="running", **team("gpt"))
    story.fires(STALLED, 10, 39)
    summary = "team/gpt has stopped making progress"
    story.says(STALLED, 10, summary, "/jobs?namespace=team&name=gpt", **team("gpt"))
    story.check()


def test_a_quiet_pod_of_a_job_that_advances_is_no_stall(story):
    story.export("job_stalled_timestamp_seconds", 600, 10, instance="pod-1", **team("gpt"))
    story.export("job_last_progress_timestamp_seconds", lambda m: m * 60, instance="pod-0", **team("gpt"))
    story.check()


@pytest.mark.parametrize(
    ("condition", "alert"),
    [("nan_loss", "TraintailNanLoss"), ("loss_spike", "TraintailLossSpike"), ("slow", "TraintailJobSlow")],
)
def test_a_condition_pages_once_through_a_restart_and_ends_when_the_job_recovers(story, condition, alert):
    for pod, since, until in (("pod-0", 10, 20), ("pod-1", 12, 20), ("restarted", 23, 40)):
        story.export("job_condition", 1, since, until, pod, condition=condition, owner="bo", **team("gpt"))
        story.export("job_state", 1, since, 20 if until == 20 else None, pod, state="running", **team("gpt"))
    story.export("job_nan_loss_timestamp_seconds", 600, 10, **team("one-skipped-step"))
    story.fires(alert, 10, 39, training_job="gpt", owner="bo", audience="owner")
    story.check()


def test_a_hardware_fault_pages_and_an_applications_xid_does_not(story):
    story.export("node_fault_timestamp_seconds", 600, 10, training_node="gpu-1", class_="ecc", xid="48")
    story.export("class_info", 1, 10, template="Xid <N>", **ECC)
    story.export("node_events_total", lambda m: m, training_node="gpu-2", class_="xid_application", xid="13")
    story.fires("TraintailNodeFault", 10, 24)
    labels = {"training_node": "gpu-1", "class_": "ecc", "blame": "infrastructure"}
    story.says("TraintailNodeFault", 10, "gpu-1 reports ecc: Xid <N>", "/classes/ecc", **labels)
    story.check()


def test_a_mass_failure_pages_once_through_a_restart_and_says_of_what(story):
    for instance, since, until in (("hub", 10, 14), ("restarted", 16, 25)):
        for name, jobs in (("shape", 12_000_000), ("ecc", 40)):
            story.export("summarized_problems", jobs, since, until, instance, problem="failed", class_=name)
    story.export("summarized_problems", 3000, 60, 70, problem="stalled")
    story.fires("TraintailMassFailure", 10, 29, problem="failed")
    story.fires("TraintailMassFailure", 60, 74, problem="stalled")
    summary = "12000040 jobs failed: 12000000 with shape, 40 with ecc"
    story.says("TraintailMassFailure", 11, summary, "/incidents", problem="failed")
    story.says("TraintailMassFailure", 61, "3000 jobs are stalled", "/", problem="stalled")
    story.check()


def test_two_owners_jobs_of_one_name_each_alert_their_owner(story):
    fail(story, "train", 10, SHAPE, info={"owner": "ada"})
    fail(story, "train", 12, SHAPE, info={"owner": "b&o"})
    story.fires(FAILED, 11, 25, owner="ada", audience="owner")
    story.fires(FAILED, 13, 27, owner="b&o", audience="owner")
    path = "/incidents?namespace=team&job=train&owner=b%26o"
    story.says(
        FAILED, 27, "team/train failed with shape: text of shape", path, owner="b&o", **team("train"), **SHAPE
    )
    story.check()


def test_a_loop_and_a_stall_name_their_owners(story):
    for minute in (10, 15, 20):
        fail(story, "loop", minute, SHAPE, info={"owner": "ada"})
    story.fires(FAILED, 11, 35, owner="ada")
    story.fires(LOOP, 20, 69, owner="ada")
    story.export("job_state", 1, state="running", **team("gpt"))
    story.export("job_stalled_timestamp_seconds", 600, 10, 40, **team("gpt"))
    story.export("job_problem_info", 1, 10, 40, owner="bo", problem="stalled", **team("gpt"))
    story.export("job_problem_info", 1, 20, 30, owner="cy", problem="stalled", **team("gpt"))
    story.fires(STALLED, 10, 39, owner="bo")
    story.fires(STALLED, 20, 29, owner="cy")
    story.check()


def test_only_one_variant_spreads(story):
    for job in "abcdefghi":
        fail(story, job, 10, SHAPE, info={"variant": "same" if job > "d" else job})
        story.fires(FAILED, 11, 25, training_job=job)
    story.fires(SPREADING, 10, 39, variant="same", audience="triage")
    story.check()


def test_a_shared_fault_is_one_alert_for_operators_and_neither_it_nor_a_quota_blames_the_node(story):
    for job in "abcdef":
        fail(story, job, 10, DISK, node="gpu-1", info={"variant": "v", "fault": "shared"})
    for job in "xy":
        fail(story, job, 10, QUOTA, node="gpu-1", info={"variant": "v"})
    for job in "abcdefxy":
        story.fires(FAILED, 11, 25, training_job=job, audience="owner", blame="infrastructure")
    story.fires("TraintailSharedFault", 10, 39, class_="disk_full", audience="operators")
    story.check()


@pytest.mark.parametrize("most", ["warning", "info"])
def test_an_option_lowers_the_severity_of_all_but_the_operators_alerts(most):
    def labels(**options):
        groups = yaml.safe_load(rule_file(AlertOptions(**options)))["groups"]
        return [rule["labels"] for group in groups for rule in group["rules"] if "alert" in rule]

    lowered = labels(non_operator_severity=most)
    assert {each["audience"] for each in lowered} == {"operators", "owner", "triage", "digest"}
    assert lowered == [x if x["audience"] == "operators" else x | {"severity": most} for x in labels()]


def test_a_shared_fault_waits_for_a_second_owner(story):
    for job, minute, owner in (("a", 10, "ada"), ("b", 10, "ada"), ("c", 20, "bo")):
        fail(story, job, minute, DISK, info={"owner": owner, "fault": "shared"})
        story.fires(FAILED, minute + 1, minute + 15, training_job=job)
    story.fires("TraintailSharedFault", 20, 39, class_="disk_full")
    story.check()


def test_a_mute_silences_a_spreading_class_and_a_node_fault_but_no_death(story):
    for number in range(5):
        fail(story, f"job-{number}", 10, SHAPE, info={"variant": "a"})
        story.fires(FAILED, 11, 25, training_job=f"job-{number}")
    story.export("node_fault_timestamp_seconds", 600, 10, training_node="gpu-1", class_="ecc")
    for name in ("shape", "ecc"):
        story.export("class_status_info", 1, 14, class_=name, status="muted")
    story.fires("TraintailClassSpreading", 10, 13)
    story.fires("TraintailNodeFault", 10, 13)
    story.check()
