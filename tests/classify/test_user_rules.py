"""Rules that users write."""

import hyperscan
import msgspec
import pytest

from tests.support.logs import CPU_NOTICE, catalog, counts_in, findings, incident_in, job_of, traceback
from tests.support.processes import traintail
from traintail.classify import loading
from traintail.classify.loading import load_classifier
from traintail.classify.scanner import Scanner
from traintail.daemon.rules import Rules
from traintail.errors import UserError

OWN_RULES = """
rules:
  - id: shard_haunted
    category: data
    severity: FATAL
    blame: data
    patterns: 'shard \\d+ is haunted on rank (?P<rank>\\d+)'
    examples: shard 7 is haunted on rank 2
  - id: shape_matmul
    advice: Ask the modelling team.
  - id: cpu_feature
    mute: true
"""


def test_users_rules_add_override_and_mute(tmp_path):
    (tmp_path / "own.yaml").write_text(OWN_RULES)
    rules = load_classifier([str(tmp_path)])
    own, overridden = incident_in("shard 3 is haunted on rank 5\n", rules), incident_in(traceback(), rules)
    assert (own["class"], own["blame"], own["rank"]) == ("shard_haunted", "data", 5)
    assert (overridden["category"], overridden["advice"]) == ("shape", "Ask the modelling team.")
    assert counts_in(CPU_NOTICE, rules) == {}


def test_a_rule_that_singles_out_some_lengths_of_number_counts_only_those(tmp_path):
    (tmp_path / "own.yaml").write_text(
        r"[{id: odd, severity: warning, patterns: 'odd shard number (\d|\d{4,}) '}]"
    )
    log = "".join(f"odd shard number {number} seen\n" for number in [1, 2000, 30000, 400000] + [55] * 20)
    assert counts_in(log, load_classifier([str(tmp_path)])) == {"odd": 4}


def test_a_pattern_without_fixed_text_still_works(tmp_path):
    (tmp_path / "own.yaml").write_text(r"[{id: code, severity: warning, patterns: '^\d{3}\W\d{3}$'}]")
    assert counts_in("123-456\n12-34\n", load_classifier([str(tmp_path)])) == {"code": 1}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("- {id: a, pattern: x}", "rule a: unknown key 'pattern' (did you mean patterns?)"),
        ("- {id: a, patterns: x, severity: bad}", "rule a: severity: should be 'notice'"),
        ("- {id: a, patterns: '(?<=x)y'}", "no lookaround"),
        ("- {id: a, patterns: 'x*'}", "matches the empty text"),
        ("- {id: cpu_features}", "did you mean cpu_feature?"),
        ("- {id: a, patterns: x}\n- {id: a, patterns: y}", "this id is taken"),
        ("- id: a\n  patterns:\n    - Error: x", "single quotes"),
        ("- id: a\n  patterns: x\n  patterns: y", ":3: the key 'patterns' is given twice"),
        ("- id: a\n\tpatterns: x", ":2: not valid YAML: indent with spaces"),
        ("- id:\xa0a\n  patterns: x", "no-break space"),
        ("```yaml\n- id: a", "take out the ```"),
        ("rule: []", "unknown key 'rule'"),
        ("[" * 50, "nested too deeply"),
        ("#" * (2 << 20), "larger than the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_rule_file_is_refused_with_its_name_and_fault(tmp_path, content, complaint):
    (tmp_path / "own.yaml").write_text(content)
    with pytest.raises(UserError, match=r"own\.yaml") as refusal:
        load_classifier([str(tmp_path)])
    assert complaint in str(refusal.value)


def test_rules_test_fails_for_an_example_that_does_not_match(tmp_path):
    (tmp_path / "own.yaml").write_text(OWN_RULES.replace("shard 7", "shard seven"))
    done = traintail("rules", "test", tmp_path)
    assert done.returncode == 1
    assert "shard_haunted: example gets no class" in done.stdout


def test_a_suggested_rule_is_ready_and_keeps_the_class(tmp_path):
    log, rule = tmp_path / "train.log", tmp_path / "rule.yaml"
    log.write_text(traceback("acme.FluxError: cell (3, 4) of 'left' isn't charged: 12% [low]"))
    (name,) = counts_in(log.read_text())
    rule.write_text(traintail("rules", "suggest", name, log).stdout)
    assert traintail("rules", "test", rule).returncode == 0
    other = traceback("acme.FluxError: cell (1, 9) of 'right' isn't charged: 80% [low]")
    incident = incident_in(other, load_classifier([str(rule)]))
    assert (incident["class"], incident["advice"][:17]) == (name, "Say what happened")


def from_another_vectorscan(cache):
    """A stored database has Vectorscan's version in its second four bytes."""
    book = msgspec.msgpack.decode(cache)
    book["message_database"] = book["message_database"][:4] + bytes(4) + book["message_database"][8:]
    with pytest.raises(ValueError, match="error code -5"):
        Scanner(book["message_database"])
    return msgspec.msgpack.encode(book)


@pytest.mark.parametrize("damage", [lambda cache: cache[:1000], from_another_vectorscan])
@pytest.mark.parametrize("load", [load_classifier, lambda: Rules([]).classifier], ids=["scan", "run"])
@pytest.mark.slow
def test_a_cache_that_does_not_load_is_rebuilt(tmp_path, monkeypatch, damage, load):
    (tmp_path / "traintail").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cache = damage(msgspec.msgpack.encode(catalog().rulebook))
    loading._cache_file(loading.read_rule_files([])[0]).write_bytes(cache)
    assert loading.cached_classifier([]) is None
    assert counts_in(CPU_NOTICE, load()) == {"cpu_feature": 1}
    assert loading.cached_classifier([]) is not None


def test_each_version_of_hyperscan_has_a_cache_of_its_own(monkeypatch):
    before = loading._cache_file([])
    monkeypatch.setattr(hyperscan, "__version__", "0.0.1")
    assert loading._cache_file([]) != before


def test_a_class_is_known_once_a_rule_takes_its_id(tmp_path):
    log = traceback("FluxError: low")
    (name,) = counts_in(log)
    (tmp_path / "own.yaml").write_text(f"- {{id: {name}, title: Flux, patterns: 'FluxError: low'}}")
    (entry,) = job_of(findings(log), findings(log, load_classifier([str(tmp_path)])))["classes"]
    assert (entry["title"], entry["by_rule"], entry["count"]) == ("Flux", True, 2)
