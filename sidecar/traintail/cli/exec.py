"""`traintail exec` runs a command, passes on its output, signals and status, and explains a failure."""

import logging
import os
import sys
from collections.abc import Callable
from typing import ClassVar

from pydantic import Field

from traintail.cli.options import RuleOptions
from traintail.config import Duration, load_options
from traintail.errors import UserError
from traintail.notify.options import NotifyOptions

logger = logging.getLogger(__name__)


class Options(RuleOptions, NotifyOptions):
    """Runs a command, writes its exit line, and explains a failure. Exits with the command's status."""

    usage: ClassVar[str] = "%(prog)s [OPTION...] -- COMMAND..."

    diagnosis_timeout: Duration = Field(
        validate_default=True,
        default="30s",
        le=3600,
        title="TIME",
        description="How long the diagnosis may delay the exit line. A message may take as long again.",
    )
    retries: int = Field(
        0,
        ge=0,
        le=1000,
        title="N",
        description="Runs the command again up to N times, where its verdict is `retry`.",
    )
    retry_pause: Duration = Field(
        validate_default=True,
        default="5s",
        le=86400,
        title="TIME",
        description="The pause before the first retry. It doubles each time, up to 5 minutes.",
    )
    exit_on_stop: int | None = Field(
        None, ge=0, le=255, title="N", description="Exits with N after a failure whose verdict is `stop`."
    )
    exit_on_retry: int | None = Field(
        None,
        ge=0,
        le=255,
        title="N",
        description="Exits with N after a failure whose verdict is `retry` or `retry_elsewhere`.",
    )
    history: str | None = Field(
        None,
        title="FILE",
        description="Keeps the job's failures here, so that a verdict knows them after a scheduler's retry.",
    )
    job: str | None = Field(
        None, title="NAME", description="The job's name in messages. By default, Slurm's or the command's."
    )
    owner: str | None = Field(
        None, title="NAME", description="The job's owner. By default, the current user."
    )


def main(arguments: list[str], keys_of_all_commands: Callable[[], set[str]]) -> int:
    """Take the raw arguments, since neither the parser nor a variable may touch the command's words."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    flags, command = arguments[:end], arguments[end + 1 :]
    if not command and flags[:1] not in (["-h"], ["--help"]):
        raise UserError("give the command after `--`, as in `traintail exec -- python train.py`")
    options = _options(flags, keys_of_all_commands)
    if sys.platform != "linux":
        raise UserError("`exec` needs Linux")

    from traintail.wrapper.attempt import MessageSettings, Settings
    from traintail.wrapper.retries import RetryPolicy, run_with_retries

    messages = MessageSettings(options, options.job, options.owner) if options.notify else None
    policy = RetryPolicy(
        options.retries, options.retry_pause, options.exit_on_stop, options.exit_on_retry, options.history
    )
    return run_with_retries(Settings(command, options.rules, options.diagnosis_timeout, messages), policy)


def _options(flags: list[str], keys_of_all_commands: Callable[[], set[str]]) -> Options:
    try:
        return load_options(Options, "exec", flags, os.environ, keys_of_all_commands)
    except UserError as error:
        # A mistake in a site's variables or file must not cost a job that has waited days in the queue.
        options = load_options(Options, "exec", flags, {}, keys_of_all_commands)
        logger.warning(f"going on without the TRAINTAIL_* variables: {error}")
        return options
