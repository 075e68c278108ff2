"""This module runs the daemon and the simulation side by side. They share nothing but the files."""

import contextlib
import logging
import time
from pathlib import Path

from traintail.daemon.daemon import Daemon
from traintail.daemon.options import DaemonOptions
from traintail.demo.runs import GPUS_PER_POD, PATH_PATTERN
from traintail.demo.tour import tour
from traintail.demo.writer import write_history, writing_live
from traintail.serve.options import ServeOptions
from traintail.store.state_folder import open_state

logger = logging.getLogger(__name__)

_BANNER = "This cluster is simulated. To follow your own logs: traintail run FOLDER"


def run_demo(serve: ServeOptions, folder: Path) -> None:
    logs = folder / "logs"
    options = DaemonOptions(
        **serve.model_dump(include=set(ServeOptions.model_fields)),
        paths=[str(logs)],
        path_pattern=[PATH_PATTERN],
        gpus=GPUS_PER_POD,
        state=str(folder / "state"),
    )
    with open_state(options.state_folder()) as database, contextlib.ExitStack() as stack:

        def begin(url: str) -> None:
            # If writing began sooner, the first failures would be old logs, which page nobody.
            stack.enter_context(writing_live(logs, time.time()))
            for line in tour(url):
                logger.info(line)

        logs.mkdir()
        daemon = Daemon(options, [], database)
        write_history(logs, time.time())  # The rules are compiled by now, so history ends at the present.
        daemon.banner = _BANNER
        daemon.when_ready.append(begin)
        daemon.run()
