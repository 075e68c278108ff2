"""What is committed is what the commands write. `make generate` mends a failure here."""

import pytest
import yaml

from tests.support.needs import REPOSITORY
from tests.support.processes import traintail
from tests.support.prometheus import promtool

RULES = REPOSITORY / "deploy/prometheus/alerts.yaml"


def texts(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_the_committed_dashboards_are_current(tmp_path):
    assert traintail("dashboards", "--out", tmp_path / "new").returncode == 0
    assert texts(tmp_path / "new") == texts(REPOSITORY / "dashboards")


@pytest.mark.parametrize(
    ("form", "file"),
    [
        ("rules", RULES),
        ("prometheusrule", RULES.with_name("prometheusrule.yaml")),
        ("runbook", REPOSITORY / "docs/runbook.md"),
    ],
)
def test_the_committed_alerts_are_current(form, file):
    assert traintail("alerts", "--format", form).stdout == file.read_text()


def test_promtool_accepts_the_example_configuration_and_its_rules():
    promtool("check", "config", "--lint=all", "--lint-fatal", RULES.with_name("prometheus.yaml"))


def test_the_resource_holds_the_same_rules_and_takes_labels():
    done = traintail("alerts", "--format", "prometheusrule", "--resource-label", "release=a=b")
    resource = yaml.safe_load(done.stdout)
    assert resource["spec"] == yaml.safe_load(RULES.read_text())
    assert resource["metadata"]["labels"]["release"] == "a=b"


def test_options_set_thresholds_and_links(tmp_path):
    links = ["--page-url", "https://page.example/t/", "--runbook-url", "https://wiki.example/runbook"]
    traintail("alerts", "--spread-jobs", "9", *links, "--out", tmp_path / "rules.yaml")
    promtool("check", "rules", tmp_path / "rules.yaml")
    groups = yaml.safe_load((tmp_path / "rules.yaml").read_text())["groups"]
    alerts = {rule["alert"]: rule for group in groups for rule in group["rules"] if "alert" in rule}
    assert ") >= 9\n" in alerts["TraintailClassSpreading"]["expr"]
    for name, alert in alerts.items():
        assert alert["annotations"]["evidence_url"].startswith("https://page.example/t/")
        assert alert["annotations"]["runbook_url"] == f"https://wiki.example/runbook#{name.lower()}"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["alerts", "--page-url", "https://a/{{ x }}"], "--page-url"),
        (["alerts", "--spread-window", "5s"], "--spread-window"),
        (["alerts", "--resource-label", "release"], "--resource-label"),
        (["dashboards"], "--out"),
        (["dashboards", "--out", __file__], __file__),
    ],
)
def test_a_bad_option_gives_one_line_that_names_it(arguments, named):
    done = traintail(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert named in line
    assert "internal error" not in line
