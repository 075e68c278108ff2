"""This module chooses the gauges of one scrape: first what alerts read, and then detail while there is room.

Alerts have a reserve that nothing else can use. Those that do not fit even there are counted in a summary.
"""

import itertools
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from traintail.serve.metrics.candidates import Candidate, Candidates, find_candidates
from traintail.store.limits import SeriesBudget

_SUMMARIZED_CLASSES = 5
# This names the option that would keep each kind of detail.
_SETTING = "--max-series"


@dataclass
class Selection:
    """The metrics' SQL reads each field as a JSON parameter."""

    chosen: defaultdict[str, list[object]] = field(default_factory=lambda: defaultdict(list))
    summaries: list[tuple[str, str, int]] = field(default_factory=list)  # Each is a problem, class and count.
    shed: list[tuple[str, str, int]] = field(default_factory=list)  # Each is what, a setting and a count.


def select(db: sqlite3.Connection) -> Selection:
    found = find_candidates(db)
    budget, selection = SeriesBudget.of(found.max_series), Selection()
    recent = [alert for alert in found.alerts if alert.is_recent]
    older = [alert for alert in found.alerts if not alert.is_recent]
    alerts = _within(budget.alerts, _in_turns(recent, _ALERT_GROUPS) + _in_turns(older, _ALERT_GROUPS))
    wanted = _details(found, alerts)
    details = _within(budget.total - found.counters - sum(alert.cost for alert in alerts), wanted)
    for each in alerts + details:
        selection.chosen[each.kind].append(each.key)
    selection.summaries = _summarize(recent, alerts)
    left_out = Counter(each.kind for each in wanted[len(details) :])
    shed = {
        "jobs": found.jobs_without_series,
        "progress": left_out["progress"],
        "incidents": left_out["latest_incident"] + left_out["earlier_incident"],
        "troubles": left_out["trouble"],
        "classes": left_out["class"],
        "alerts": len(found.alerts) - len(alerts),
    }
    selection.shed = [(what, _SETTING, count) for what, count in shed.items()]
    return selection


_Group = Callable[[Candidate], Hashable]
_JOB_GROUPS: Sequence[_Group] = (lambda x: x.namespace, lambda x: x.family, lambda x: x.subject)
_ALERT_GROUPS: Sequence[_Group] = (lambda x: x.kind, lambda x: x.class_id, *_JOB_GROUPS)


def _in_turns(candidates: list[Candidate], groups: Sequence[_Group]) -> list[Candidate]:
    """Order candidates so that every group has its first before any has its second, at each level."""
    if len(candidates) < 2 or not groups:
        return candidates
    members: defaultdict[Hashable, list[Candidate]] = defaultdict(list)
    for each in candidates:
        members[groups[0](each)].append(each)
    queues = [_in_turns(each, groups[1:]) for each in members.values()]
    turns = ((turn, each) for queue in queues for turn, each in enumerate(queue))
    return [each for _, each in sorted(turns, key=lambda pair: pair[0])]


def _within(room: int, candidates: list[Candidate]) -> list[Candidate]:
    return candidates[: sum(cost <= room for cost in itertools.accumulate(x.cost for x in candidates))]


def _details(found: Candidates, alerts: list[Candidate]) -> list[Candidate]:
    """List the details in the order in which they get room."""
    shown = {alert.key for alert in alerts if alert.kind == "new_class"}
    classes = [each for each in found.classes if each.key not in shown]
    latest = [each for each in found.incidents if each.kind == "latest_incident"]
    earlier = [each for each in found.incidents if each.kind == "earlier_incident"]
    first = _in_turns(found.troubles, _JOB_GROUPS) + _in_turns(latest, _JOB_GROUPS) + classes
    first += _in_turns(found.progress, _JOB_GROUPS) + found.costs
    return _in_turns(first, [lambda x: x.kind]) + _in_turns(earlier, _JOB_GROUPS)


def _summarize(recent: Iterable[Candidate], shown: Iterable[Candidate]) -> list[tuple[str, str, int]]:
    """Count all the subjects of each problem and class in which some subject has no alert of its own."""
    alerted = {(alert.kind, alert.subject) for alert in shown if alert.is_recent}
    subjects: defaultdict[tuple[str, str], set[Hashable]] = defaultdict(set)
    for alert in recent:
        subjects[alert.kind, alert.class_id].add(alert.subject)
    counts = Counter(
        {key: len(each) for key, each in subjects.items() if any((key[0], x) not in alerted for x in each)}
    )
    named: Counter[str] = Counter()
    summaries: Counter[tuple[str, str]] = Counter()
    for (problem, class_id), count in counts.most_common():
        named[problem] += 1
        summaries[problem, class_id if named[problem] <= _SUMMARIZED_CLASSES else "other"] += count
    return [(*key, count) for key, count in summaries.items()]
