"""These checks look at the paths, the rules and the state's folder, as the user who runs them."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from traintail.checking.results import Result, failed, ok, some_of, warning
from traintail.classify.loading import load_classifier
from traintail.daemon.options import DaemonOptions
from traintail.daemon.paths import PathProbe
from traintail.errors import UserError
from traintail.mounts import mount_of, mount_table, upwards
from traintail.phrases import counted
from traintail.serve.server import tls_context
from traintail.sources.discovery import Discovery
from traintail.sources.follow.policy import Refine
from traintail.sources.names import printable
from traintail.sources.origins import Origins
from traintail.sources.roots import Root
from traintail.store.state_folder import DATABASE_NAME

_LEAST_FREE_BYTES = 100_000_000


def check_path(path: str, options: DaemonOptions, refine: Refine) -> Iterator[Result]:
    probe = PathProbe(path)
    probe.run()  # Each check has a thread of its own already.
    if probe.problem:
        result = warning if probe.is_missing and options.wait_for_paths else failed
        yield result(f"{printable(path)}: {probe.problem}", "Correct the path, or mount its filesystem.")
        return
    discovery = Discovery([Root.parse(path)], options.selection())
    discovery.rescan()
    unreadable = {found for found in discovery.found if not os.access(found, os.R_OK)}
    if refused := [*discovery.problems, *unreadable]:
        yield failed(
            f"User {os.geteuid()} cannot read {some_of(refused)}.",
            "Add the daemon's user to the group that owns the logs, or leave them out with --exclude.",
        )
    if discovery.links:
        yield warning(
            f"Symbolic links inside a folder are not followed: {some_of(discovery.links)}.",
            "Add the folder that they point to as a path.",
        )
    logs = {found.live_path for found in discovery.found.values() if found.path not in unreadable}
    if logs:
        yield _jobs_in(logs, printable(path), Origins(options), refine)
    elif not refused:
        yield warning(
            f"{printable(path)} holds no log yet.",
            "Files are taken by names such as *.log and *.out. For other names, give --include GLOB.",
        )


def _jobs_in(logs: set[str], path: str, origins: Origins, refine: Refine) -> Result:
    origins.register(logs)
    taken = [origin for log in logs if (origin := refine(log, origins.of(log)))]
    jobs = {origin.job_id: origin.job for origin in taken if origin.workload == "job"}
    if not jobs:
        return warning(
            f"{path} holds {counted(len(logs), 'log')}, and none is a selected training job's.",
            "If a job is running here, look at the --select options, or label its pods traintail/read=true.",
        )
    return ok(
        f"{path} holds {counted(len(logs), 'log')} and {counted(len(jobs), 'job')}: {some_of(jobs.values())}."
    )


def check_kernel_log(path: str) -> Iterator[Result]:
    try:
        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY))
    except OSError as error:
        remedy = "Run as root or with CAP_SYSLOG, or leave out --kernel-log."
        yield failed(f"{printable(path)}: {error.strerror}", remedy)
    else:
        yield ok(f"{printable(path)} can be read.")


def check_rules(paths: Sequence[str]) -> Iterator[Result]:
    try:
        yield ok(f"{counted(len(load_classifier(paths).rulebook.rules), 'rule')} load.")
    except UserError as error:
        yield failed(str(error), "Correct the file. `traintail rules test FILE` also runs its examples.")


def check_certificate(certificate: str, key: str | None) -> Iterator[Result]:
    try:
        tls_context(certificate, key)
    except UserError as error:
        yield failed(
            str(error), "Give --tls-cert and --tls-key a certificate and its key that this user may read."
        )
    else:
        yield ok(f"{printable(certificate)} loads.")


def check_state(folder: Path) -> Iterator[Result]:
    real, shown = os.path.realpath(folder), printable(str(folder))
    nearest = next(filter(os.path.exists, upwards(real)))
    if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)):
        remedy = "Run this check as the daemon's user, or give --state a folder that this user owns."
        yield failed(f"User {os.geteuid()} cannot write to {shown}.", remedy)
    elif problem := _problem_of(folder / DATABASE_NAME):
        yield failed(
            f"The database in {shown} {problem}.", "Give it to the daemon's user, or restore a backup."
        )
    elif (free := shutil.disk_usage(nearest).free) < _LEAST_FREE_BYTES:
        remedy = "Free some space, since reading pauses while the state cannot be written."
        yield failed(f"Only {free / 1e6:.0f} MB are free for {shown}.", remedy)
    elif (mount := mount_of(real, mount_table())).is_shared:
        remedy = "Give --state a folder on a local disk, which is faster and safer."
        yield warning(f"{shown} is on a network filesystem ({mount.kind}).", remedy)
    else:
        yield ok(f"{shown} can be written, and has {free / 1e9:,.1f} GB free.")


def _problem_of(database: Path) -> str | None:
    """Look only at the file's first bytes, since SQLite must not open a database that is on a network."""
    try:
        with database.open("r+b") as file:
            return None if file.read(6) in (b"", b"SQLite") else "is damaged"
    except FileNotFoundError:
        return None
    except OSError as error:
        return f"cannot be opened ({error.strerror})"
