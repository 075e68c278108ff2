"""A site's own rule acts like one of ours when it has the same trait."""

import msgspec
import pytest

from tests.support.logs import NOW, SHAPE_ERROR, catalog, findings, incident_in, traceback
from traintail.classify.loading import load_classifier
from traintail.classify.schema import parse_rule_file
from traintail.errors import UserError
from traintail.model import Batch, Origin, Reading
from traintail.store.conditions import jobs_with_conditions
from traintail.store.database import Database
from traintail.store.ledger import Ledger

RULES = """
- {id: gave_up, role: symptom, category: distributed, traits: peer_timeout, patterns: 'gave up on the ring'}
- {id: link_cut, role: symptom, category: distributed, traits: [peer_lost], patterns: 'ring link was cut'}
- {id: reaped, severity: fatal, traits: [signal_only], patterns: 'reaped by the warden'}
- {id: culled, severity: fatal, patterns: 'culled by the warden'}
- {id: diverged, severity: warning, traits: [non_finite_loss], patterns: 'objective blew up'}
- {id: fan_stopped, category: hardware, traits: [kernel_event], patterns: 'chassis fan stopped'}
- {id: kernel_site, category: hardware, patterns: 'riser card loose'}
- {id: stage, role: wrapper, traits: [holds_cause], exception_patterns: StageError}
- {id: collective_timeout, advice: Ask the network team.}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    (rules := tmp_path_factory.mktemp("rules") / "site.yaml").write_text(RULES)
    return load_classifier([str(rules)])


def test_a_sites_rule_can_declare_a_wrapper(site):
    log = traceback("StageError: stage 2 gave up with FluxError: the flux is low")
    assert incident_in(log)["message"].startswith("StageError")
    assert incident_in(log, site)["message"] == "FluxError: the flux is low"


def test_the_rank_that_neither_timed_out_nor_lost_a_peer_is_the_suspect(site):
    log = "[rank0]: gave up on the ring\n[rank1]: ring link was cut\n[rank3]: gave up on the ring\n"
    assert incident_in(log, site)["suspects"] == [2]


def test_a_bare_kill_yields_to_an_error_with_a_message(site):
    assert (
        incident_in("reaped by the warden\n" + traceback(prefix="[rank1]: "), site)["message"] == SHAPE_ERROR
    )
    assert incident_in("culled by the warden\n" + traceback(prefix="[rank1]: "), site)["class"] == "culled"


def test_a_sites_own_words_for_nan_mark_the_job(site):
    ledger = Ledger(Database())
    ledger.commit(
        Batch([Reading("a", "a.log", Origin("a", "a"), NOW, findings("step 5\nobjective blew up\n", site))]),
        NOW,
    )
    with ledger.database.snapshot() as db:
        assert len(jobs_with_conditions(db)) == 1
        assert msgspec.json.decode(db.execute("SELECT record FROM jobs").fetchone()[0])["nan_loss_at"] == NOW


@pytest.mark.parametrize(
    "message", ["chassis fan stopped", "riser card loose"], ids=["by trait", "by released id"]
)
def test_a_kernel_event_is_counted_by_node(site, message):
    (tally,) = findings(f"May  1 10:00:00 gpu7 kernel: {message}\n", site).tallies
    assert tally.device.node == "gpu7"


def test_only_our_kernel_rules_are_kernel_events_and_an_override_keeps_traits(site):
    ours, kinds = ({rule.kind.id: rule.kind for rule in each.rulebook.rules} for each in (catalog(), site))
    assert (ours["kernel_oom_kill"].has("kernel_event"), ours["kernel_fallback"].has("kernel_event")) == (
        True,
        False,
    )
    assert kinds["collective_timeout"].has("peer_timeout")


def test_an_unknown_trait_is_refused_with_the_known_ones():
    with pytest.raises(UserError, match=r"^site.yaml: rule a: traits: should be 'peer_timeout'"):
        parse_rule_file("site.yaml", b"- {id: a, traits: [timeout], patterns: x}")
