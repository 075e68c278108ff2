"""This module decides who hears of a failure, under which title, and with which others it is grouped."""

import re
from typing import NamedTuple

from traintail.classify.unknown import ROUTINE_CLASSES
from traintail.diagnose.faults import host_of
from traintail.model import Audience
from traintail.notify.wording import cause_of, headline, job_name
from traintail.report.formats import retry
from traintail.store.queries import Json

# These are the defaults of the alerts for the same things.
_SHARED_FAULT_OWNERS, _SPREAD_JOBS = 2, 5


class Grouping(NamedTuple):
    """Problems with the same key are one message, and then counts."""

    key: tuple[str, ...]
    subject: str  # A count lists this problem by this text, which names its job or node.
    party: str = ""  # This job or owner counts once towards `least_parties`.
    least_parties: int = 1  # Nothing is sent until the group has so many different parties.
    retry: str = ""  # A count gives the latest verdict, since repeated failures change it.


class Addressing(NamedTuple):
    """This says how one audience is told of a failure."""

    audience: Audience
    title: str
    filters: dict[str, str]  # These find the group's incidents on the page.
    grouping: Grouping


def for_owner(job: Json, incident: Json, family: str, *, is_known: bool, is_correction: bool) -> Addressing:
    owner, frame = job["owner"] or "", incident["user_frame"]
    title = headline(job, incident, is_known=is_known)
    if is_correction:
        title = f"Cause found for {job_name(job)}: {cause_of(incident, is_known=is_known)}"
    # A sweep's names may have nothing in common, but its jobs die on one line of one owner's code.
    siblings = (owner, frame) if owner and frame else (family,)
    key = (job["namespace"], *siblings, incident["class"], incident["variant"])
    filters = {"class": incident["class"], "namespace": job["namespace"], "owner": owner}
    return Addressing("owner", title, filters, Grouping(key, job_name(job), retry=retry(incident)))


def for_others(job: Json, incident: Json, *, is_known: bool) -> Addressing | None:
    name, cause, node = job_name(job), cause_of(incident, is_known=is_known), incident["node"]
    subject = f"{name} ({job['owner']})" if job["owner"] else name
    class_id = incident["class"]
    by_class, variant = {"class": class_id}, (class_id, incident["variant"])
    if incident["fault"] == "node" and node:
        title = f"A fault on {node} killed {name}: {cause}"
        return Addressing("operators", title, {"node": node}, by_node(node, subject, class_id))
    if incident["fault"] == "node":
        title = f"A node's fault killed {name}: {cause}"
        return Addressing("operators", title, by_class, Grouping((class_id,), subject))
    if incident["fault"]:  # One person's jobs may all write to a full folder of their own.
        grouping = Grouping((class_id,), subject, job["owner"] or name, _SHARED_FAULT_OWNERS)
        return Addressing("operators", f"A shared fault is killing jobs: {cause}", by_class, grouping)
    if not (is_known or re.fullmatch(ROUTINE_CLASSES, class_id)):
        title = f"An unknown error killed {name}: {cause}"
        return Addressing("triage", title, by_class, Grouping(variant, subject))
    if incident["blame"] == "scheduler":
        return None
    title = f"One error killed {_SPREAD_JOBS} jobs: {cause}"
    return Addressing("triage", title, by_class, Grouping(variant, subject, subject, _SPREAD_JOBS))


def by_node(node: str, subject: str, class_id: str) -> Grouping:
    """Group a node's kernel faults with the failures that they cause. Their classes may differ."""
    return Grouping(("node", host_of(node)), f"{subject} with {class_id}")
