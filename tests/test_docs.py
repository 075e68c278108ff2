"""The manual agrees with the product. `make generate` mends a stale reference."""

import os
import re
import shlex

import pytest

from tests.support.needs import REPOSITORY
from tests.support.processes import traintail
from traintail.classify.schema import RuleSpec
from traintail.cli import reference

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/**/*.md"))]


def page(name):
    return (REPOSITORY / name).read_text()


def test_the_configuration_reference_is_current():
    assert page("docs/configuration.md") == reference.markdown() + "\n"


def test_the_catalog_is_current():
    assert page("docs/catalog.md") == traintail("rules", "list", "--format", "markdown").stdout


def test_every_key_of_a_rule_is_explained():
    assert [key for key in RuleSpec.model_fields if f"`{key}`" not in page("docs/rules.md")] == []


def test_the_example_rules_pass_their_test(tmp_path):
    (tmp_path / "site.yaml").write_text(re.search(r"```yaml\n(.*?)```", page("docs/rules.md"), re.DOTALL)[1])
    assert traintail("rules", "test", tmp_path).stdout.endswith("failed: 0\n")


def test_the_readme_shows_what_scan_prints():
    command, shown = re.search(
        r"```console\n\$ \S*traintail (.*?)\n(.*?)```", page("README.md"), re.DOTALL
    ).groups()
    assert (
        traintail(*shlex.split(command), cwd=REPOSITORY, env=os.environ | {"COLUMNS": "110"}).stdout == shown
    )


def test_the_readme_lists_every_page():
    names = (str(file.relative_to(REPOSITORY)) for file in PAGES[1:])
    assert [name for name in names if f"]({name})" not in page("README.md")] == []


@pytest.mark.parametrize("file", PAGES, ids=lambda file: str(file.relative_to(REPOSITORY)))
def test_links_lead_somewhere(file):
    broken, prose = [], re.sub(r"`[^`\n]+`", "", file.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = file.parent / path if path else file
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def anchors_in(file):
    headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
