import pytest

from tests.alerts.story import DAY

GROUPS = ("traintail-class",)
NEW, RETURNED = "TraintailNewErrorClass", "TraintailErrorClassReturned"
LABELS = {"class_": "keyerror_1", "category": "code", "blame": "code"}


def meet(
    story, minute, *, new_at=None, last_seen=None, template="KeyError: '<b>{{ x }}'", kills=True, **where
):
    """A ledger exports the class from `minute` on."""
    new_at = minute * 60 if new_at is None else new_at
    where["since"] = minute
    story.export("class_info", 1, template=template, severity="error", known="false", **LABELS, **where)
    if kills:
        story.export("recent_incident_reported_timestamp_seconds", minute * 60, **LABELS, **where)
    story.export("class_new_timestamp_seconds", new_at, class_="keyerror_1", **where)
    story.export("class_last_seen_timestamp_seconds", last_seen or minute * 60, class_="keyerror_1", **where)


def come_back(story, minute, days, **where):
    where |= {"since": minute, "class_": "keyerror_1"}
    story.export("class_last_seen_timestamp_seconds", minute * 60, **where)
    story.export("class_returned_timestamp_seconds", minute * 60, **where)
    story.export("class_absent_seconds", days * DAY, **where)


def test_a_new_class_pages_with_its_message_as_text(story):
    meet(story, 10)
    story.fires(NEW, 10, 24)
    story.says(NEW, 10, "New error class keyerror_1: KeyError: '<b>{{ x }}'", "/classes/keyerror_1", **LABELS)
    story.check()


def test_without_templates_the_summary_names_the_class(story):
    meet(story, 10, template="")
    story.fires(NEW, 10, 24)
    story.says(NEW, 10, "New error class keyerror_1", "/classes/keyerror_1", **LABELS)
    story.check()


def test_short_lived_pods_page_once_even_long_after_the_first_has_gone(story):
    story.minutes = 600
    for minute in (10, 12, 24, 26, 60, 500):
        meet(story, minute, until=minute + 1, instance=f"pod-{minute}", template=f"wording {minute}")
    story.fires(NEW, 10, 24)
    story.check()


def test_a_restart_under_another_instance_does_not_page_again(story):
    meet(story, 10, until=12)
    meet(story, 20, new_at=600, until=40, instance="hub-2")
    meet(story, 110, new_at=600, instance="hub-3")
    story.fires(NEW, 10, 24)
    story.check()


def test_a_class_from_old_logs_is_quiet_also_when_another_ledger_meets_it(story):
    meet(story, 5, new_at=0, until=6)
    meet(story, 10, instance="pod-1")
    meet(story, 90, instance="pod-2")
    story.check()


def test_a_notice_is_never_new(story):
    story.export("class_info", 1, since=10, severity="notice", **LABELS)
    story.export("class_last_seen_timestamp_seconds", 600, since=10, class_="keyerror_1")
    story.check()


def test_a_warning_that_turns_into_an_error_is_new_then(story):
    story.export("class_last_seen_timestamp_seconds", 60, class_="keyerror_1")
    meet(story, 60)
    story.fires(NEW, 60, 74)
    story.check()


def test_learning_a_class_ends_its_alert(story):
    meet(story, 10)
    story.export("class_new_timestamp_seconds", 0, since=13, class_="keyerror_1")
    story.fires(NEW, 10, 12)
    story.check()


@pytest.mark.parametrize(("scraped", "pages"), [(120, True), (400, False)])
def test_a_class_that_prometheus_sees_late_pages_within_the_limit(story, scraped, pages):
    story.minutes = 450
    meet(story, scraped, new_at=60, last_seen=60)
    if pages:
        story.fires(NEW, scraped, scraped + 14)
    story.check()


def test_a_class_back_after_long_pages_as_returned(story):
    meet(story, 0, new_at=0, last_seen=-10 * DAY)
    come_back(story, 30, days=10)
    story.fires(RETURNED, 30, 44)
    summary = "Error class keyerror_1 is back after 7d or more: KeyError: '<b>{{ x }}'"
    story.says(RETURNED, 30, summary, "/classes/keyerror_1", **LABELS)
    story.check()


def test_a_class_back_in_a_fresh_pod_is_returned_and_not_new(story):
    meet(story, 0, new_at=0, last_seen=-10 * DAY, until=1, instance="pod-1")
    meet(story, 90, until=91, instance="pod-2")
    story.fires(RETURNED, 90, 104)
    story.check()


def test_a_short_absence_is_quiet(story):
    meet(story, 0, new_at=0, last_seen=-2 * DAY)
    come_back(story, 5, days=2)
    story.check()


def test_a_class_that_another_hub_saw_lately_is_not_back(story):
    meet(story, 0, new_at=0, last_seen=-10 * DAY)
    meet(story, 0, new_at=0, last_seen=-DAY, instance="hub-2")
    come_back(story, 30, days=10)
    story.check()


def test_an_unknown_error_that_kills_nothing_is_for_the_digest(story):
    meet(story, 10, kills=False)
    story.fires(NEW, 11, 24, audience="digest")
    story.check()


@pytest.mark.parametrize("blame", ["code", "infrastructure"])
def test_a_known_error_is_news_only_as_a_fault_even_if_an_older_release_calls_it_new(story, blame):
    story.export("class_info", 1, 10, known="true", class_="ecc", category="hardware", blame=blame)
    for name in ("new", "last_seen"):
        story.export(f"class_{name}_timestamp_seconds", 600, 10, class_="ecc")
    if blame == "infrastructure":
        story.fires(NEW, 11, 24, audience="operators")
    story.check()


@pytest.mark.parametrize("kills", [False, True])
def test_a_secondary_error_alerts_only_if_it_kills(story, kills):
    meet(story, 10, kills=kills)
    story.export("class_secondary_info", 1, 10, class_="keyerror_1")
    if kills:
        story.fires(NEW, 10, 24, audience="triage")
    story.check()


def test_a_key_error_is_no_news(story):
    name = {"class_": "keyerror_0123456789"}
    story.export("class_info", 1, 10, known="false", **LABELS | name)
    for metric in ("class_new", "class_last_seen", "recent_incident_reported"):
        story.export(f"{metric}_timestamp_seconds", 600, 10, **name)
    story.check()


def test_a_regression_alerts_triage_once_and_until_someone_deals_with_it(story):
    for name, dealt_with in (("left", 200), ("handled", 15)):
        story.export(
            "class_regressed_timestamp_seconds", lambda m, end=dealt_with: 600 * (m < end), 10, class_=name
        )
    story.fires("TraintailClassRegressed", 10, 24, class_="left", audience="triage")
    story.fires("TraintailClassRegressed", 10, 14, class_="handled")
    story.check()
