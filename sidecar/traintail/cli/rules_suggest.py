"""`traintail rules suggest` drafts a rule for an unknown class, from logs or from the state."""

import contextlib
import sqlite3
from pathlib import Path
from typing import Annotated

from pydantic import Field

from traintail.classify.classifier import Classifier
from traintail.classify.suggest import suggest_rule
from traintail.cli.options import RuleOptions
from traintail.config import POSITIONAL
from traintail.errors import UserError
from traintail.scanning import read_logs
from traintail.sources.finished import find_finished_logs
from traintail.store.options import StateFolderOptions
from traintail.store.state_folder import DATABASE_NAME
from traintail.store.variants import stored_examples

# This holds an example message, and its class's category, severity and blame.
Observation = tuple[str, str, str, str]
Examples = list[tuple[str, bool, str]]


class Options(StateFolderOptions, RuleOptions):
    """Prints a rule for a class that no rule knows. The example comes from the logs that you name,
    or else from the state of `run` or `hub`, which may be running."""

    class_id: Annotated[str, POSITIONAL] = Field(title="CLASS", description="Such as keyerror_3fa1c29b07.")
    logs: Annotated[list[str], POSITIONAL] = Field([], title="PATH", description="Logs that hold it.")


def main(options: Options) -> int:
    classifier = options.classifier()
    if any(rule.kind.id == options.class_id for rule in classifier.rulebook.rules):
        raise UserError(f"{options.class_id} has a rule already; a rule of yours with that id overrides it")
    observation, stored = (
        _in_logs(options, classifier) if options.logs else _in_state(options.state_folder(), options.class_id)
    )
    if observation is None:
        place = "these logs" if options.logs else f"{options.state_folder()}; name a log that holds it"
        raise UserError(f"no class {options.class_id!r} in {place}")
    suggestion = suggest_rule(options.class_id, *observation, stored=stored)
    print(*(f"# Warning: {warning}\n" for warning in suggestion.warnings), suggestion.text, sep="", end="")
    return 0


def _in_logs(options: Options, classifier: Classifier) -> tuple[Observation | None, Examples]:
    parts = read_logs(find_finished_logs(options.logs), classifier, lambda _: None)
    tallies = [tally for readings in parts for reading in readings for tally in reading.findings.tallies]
    own = (
        (x.example, x.kind.category, x.kind.severity, x.kind.blame)
        for x in tallies
        if x.kind.id == options.class_id
    )
    return next(own, None), [(tally.kind.id, tally.kind.by_rule, tally.example) for tally in tallies]


def _in_state(folder: Path, class_id: str) -> tuple[Observation | None, Examples]:
    file = folder.absolute() / DATABASE_NAME
    if not file.exists():
        return None, []
    query = "SELECT example, category, severity, blame FROM classes WHERE id = ?"
    try:
        with contextlib.closing(sqlite3.connect(file.as_uri() + "?mode=ro", uri=True)) as db:
            has_variants = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'variants'").fetchone()
            return db.execute(query, (class_id,)).fetchone(), stored_examples(db) if has_variants else []
    except sqlite3.Error as error:
        raise UserError(f"{file}: {error}") from None
