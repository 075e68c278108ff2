"""This module appends to the history of changes, in the same transaction as what each change describes."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Literal

MAX_CHANGES = 50_000
# docs/api.md says what each means.
ChangeKind = Literal[
    "incident_confirmed", "incident_revised", "job_state_changed", "nan_loss_logged", "node_fault_logged",
    "class_first_seen", "class_first_failed", "class_returned", "class_learned", "condition_began",
    "condition_ended", "class_triaged", "class_regressed", "class_replaced", "mute_ended",
]  # fmt: skip


def add_change(
    db: sqlite3.Connection,
    now: float,
    kind: ChangeKind,
    details: Mapping[str, object],
    *,
    job_id: str | None = None,
    incident_id: str | None = None,
    class_id: str | None = None,
) -> None:
    row = (now, kind, job_id, incident_id, class_id, json.dumps(details, ensure_ascii=False))
    latest = db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
    db.execute("DELETE FROM changes WHERE id <= ? - ?", (latest, MAX_CHANGES))
