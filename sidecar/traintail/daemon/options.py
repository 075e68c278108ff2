"""This module defines the options that say which logs the daemon follows."""

import re
from typing import Annotated, Self

from pydantic import Field, model_validator

from traintail.config import POSITIONAL, Duration
from traintail.serve.options import ServeOptions
from traintail.sources.options import SourceOptions
from traintail.store.options import StateOptions


class DaemonOptions(SourceOptions, StateOptions, ServeOptions):
    paths: Annotated[list[str], POSITIONAL] = Field(
        default=[],
        title="PATH",
        description="Files, globs, or - for standard input. A folder means the logs in and below it, "
        "present and future.",
    )
    since: Duration | None = Field(
        None, title="TIME", description="Skip what is in files that were last written longer ago than this."
    )
    wait_for_paths: bool = Field(False, description="Wait for a missing path, where it would be an error.")

    @model_validator(mode="after")
    def _paths_are_no_urls(self) -> Self:
        if any(re.match(r"\w+://", path) for path in self.paths):  # It is not shown, as it may hold a secret.
            raise ValueError("a PATH is a URL: each URL for messages needs a --notify of its own")
        return self
