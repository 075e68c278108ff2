"""`traintail restore` makes a backup the state of a daemon that is stopped."""

import contextlib
import logging
import sys
from typing import Annotated

from pydantic import Field

from traintail.config import POSITIONAL
from traintail.errors import UserError
from traintail.store.backups import restore
from traintail.store.options import StateFolderOptions

logger = logging.getLogger(__name__)


class Options(StateFolderOptions):
    """Makes a backup the state of a stopped daemon. The former database is kept beside it."""

    backup: Annotated[str, POSITIONAL] = Field(
        title="FILE", description="What `traintail backup` wrote, or - for standard input."
    )


def main(options: Options) -> int:
    folder, is_piped = options.state_folder(), options.backup == "-"
    name = "standard input" if is_piped else options.backup
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if is_piped else open(options.backup, "rb") as backup:
            aside = restore(folder, backup, name)
    except OSError as error:
        raise UserError(f"cannot restore {name} into {folder}: {error.strerror}") from None
    logger.info(f"restored {name} into {folder}" + (f"; the former database is {aside}" if aside else ""))
    logger.info("triage since the backup is lost; start the daemon again, and it will catch up on the logs")
    return 0
