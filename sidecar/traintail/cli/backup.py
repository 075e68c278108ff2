"""`traintail backup` writes a consistent copy of a state, which may be in use."""

import logging
import shutil
import sqlite3
import sys
from pathlib import Path

from pydantic import Field

from traintail.errors import UserError
from traintail.sources.names import is_own_state
from traintail.store.backups import copy_of_state
from traintail.store.options import StateFolderOptions

logger = logging.getLogger(__name__)


class Options(StateFolderOptions):
    """Writes a consistent copy of a state to one file. The daemon may go on running."""

    out: str = Field(title="FILE", description="Where to write the copy, or - for standard output.")


def main(options: Options) -> int:
    folder = options.state_folder()
    try:
        if options.out == "-":
            _to_standard_output(folder)
        else:
            _to_file(folder, Path(options.out).expanduser())
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", error)
        raise UserError(f"cannot copy the state in {folder} to {options.out}: {reason}") from None
    return 0


def _to_standard_output(folder: Path) -> None:
    if sys.stdout.isatty():
        raise UserError("a backup is binary, so redirect it to a file (with `kubectl exec`, leave out -t)")
    # The state's folder may be the only one that a container can write to.
    with copy_of_state(folder, beside=folder) as copy, copy.open("rb") as file:
        shutil.copyfileobj(file, sys.stdout.buffer)


def _to_file(folder: Path, out: Path) -> None:
    out = out.resolve()
    if out.exists() and not out.is_file():
        raise UserError(f"{out} is not a regular file; give --out a file's name, or - for standard output")
    if out.parent == folder.resolve() and is_own_state(out.name):
        raise UserError(f"{out} would be taken for part of the state; give --out another name")
    out.parent.mkdir(parents=True, exist_ok=True)
    with copy_of_state(folder, beside=out.parent) as copy:
        copy.replace(out)  # An earlier backup stays whole until the new one is.
    logger.info(f"wrote {out} ({out.stat().st_size / 1e6:.1f} MB)")
