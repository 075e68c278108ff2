"""This module notices when files that were loaded once, such as certificates, have been replaced."""

import logging
import os
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from traintail.errors import UserError

logger = logging.getLogger(__name__)

LoadedT = TypeVar("LoadedT")


class Renewed(Generic[LoadedT]):
    """This holds what `load` made of some files. `load` raises `UserError` if they are not usable."""

    def __init__(self, paths: Iterable[str | os.PathLike[str] | None], load: Callable[[], LoadedT]) -> None:
        self._paths, self._load = [str(path) for path in paths if path], load
        self._versions = list(map(_version_of, self._paths))
        self._loaded = load()

    def current(self) -> LoadedT:
        """Load the files again if they have changed. A renewal that is half written leaves the old in use."""
        if (versions := list(map(_version_of, self._paths))) != self._versions:
            self._versions = versions
            try:
                self._loaded = self._load()
                logger.info(f"loaded {' and '.join(self._paths)} again")
            except UserError as error:
                logger.warning(f"{error}; going on with what was loaded before")
        return self._loaded


def _version_of(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # It follows links, by which Kubernetes swaps the files of a Secret.
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_ctime_ns
