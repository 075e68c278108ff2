"""This module finds the command and runs it. Commands are imported late, so that `scan` starts fast."""

import gc
import importlib
import logging
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from traintail import __version__
from traintail.errors import UserError
from traintail.logging_setup import configure_logging

logger = logging.getLogger(__name__)

COMMANDS = {
    "scan": "Explain finished logs.",
    "run": "Follow logs, and serve metrics, an API and a page.",
    "exec": "Run a command, record how it ends, and explain a failure.",
    "demo": "Run on a simulated cluster.",
    "hub": "Join the batches of many readers into one view of the cluster.",
    "check": "Check an installation, and say what to do about each fault.",
    "notify": "Send a test message on each route.",
    "learn": "Mark the classes in old logs as known.",
    "backup": "Copy a state while it is in use.",
    "restore": "Put a backup in the place of a state.",
    "dashboards": "Write the Grafana dashboards.",
    "alerts": "Write the Prometheus alert rules.",
    "inject": "Add the sidecar to a Kubernetes manifest.",
    "rules list": "List the catalog.",
    "rules test": "Check rules against their examples.",
    "rules suggest": "Print a ready rule for an unknown class.",
    "rules fingerprint": "Print the fingerprint of each line of standard input.",
}


def command_module(command: str) -> ModuleType:
    return importlib.import_module("traintail.cli." + command.replace(" ", "_"))


def main(arguments: Sequence[str] | None = None) -> int:
    configure_logging()
    try:
        status = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        if sys.stdout:  # It is None if the caller has closed it.
            sys.stdout.flush()
    except UserError as error:
        logger.error(error)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader of our output has gone, as after `| head`; the exit must not write to it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception:
        # Python's own status would be 1, which `scan` uses for "an incident was found".
        logger.exception("internal error")
        return 2
    return status


def _dispatch(arguments: list[str]) -> int:
    if arguments[:1] == ["--version"]:
        print("traintail", __version__)
        return 0
    words = 2 if arguments[:1] == ["rules"] else 1
    command = " ".join(arguments[:words])
    if len(arguments) < words or arguments[words - 1] in ("-h", "--help", "help"):
        print(_usage())
        return 0 if len(arguments) >= words else 2

    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # Finding them takes a tenth of startup.
    gc.set_threshold(50_000)  # We make many small objects and hardly any cycles.

    from traintail.config import load_options, suggestion

    if command not in COMMANDS:
        raise UserError(f"unknown command {command!r}{suggestion(command, COMMANDS)}; see `traintail --help`")
    module = command_module(command)
    if command == "exec":
        return int(module.main(arguments[words:], _keys_of_all_commands))
    options = load_options(module.Options, command, arguments[words:], os.environ, _keys_of_all_commands)
    gc.freeze()
    return int(module.main(options))


def _keys_of_all_commands() -> set[str]:
    return {key for command in COMMANDS for key in command_module(command).Options.model_fields}


def _usage() -> str:
    commands = "\n".join(f"  {name:19}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: traintail COMMAND [OPTION...]\n\n"
        "Tails training logs, names the cause of each failure, and exports it to Prometheus.\n\n"
        f"{commands}\n\n`traintail COMMAND --help` lists a command's options."
    )
