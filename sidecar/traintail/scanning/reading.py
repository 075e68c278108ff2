"""This module reads finished logs to their end, on all cores when that pays."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from traintail.classify.classifier import Classifier
from traintail.errors import UserError
from traintail.model import Reading
from traintail.reader.log_reader import MAX_HELD, LogReader
from traintail.sources.finished import FinishedLog, read_blocks

_BYTES_PER_WORKER = 8 << 20

# Each worker process has the classifier, and a count of bytes read that all share.
_worker: tuple[Classifier, Any]


class UnreadTextError(UserError):
    """The readings lack some text, so they cannot show that a job is healthy."""


def read_logs(
    logs: Sequence[FinishedLog], classifier: Classifier, on_progress: Callable[[int], None]
) -> Iterator[list[Reading]]:
    """Yield readings in the logs' order. `on_progress` gets the number of bytes read since its last call.

    If the parser failed on some text, this raises UnreadTextError after it has yielded all the rest.
    """
    faults: dict[str, str] = {}
    sizes = sorted(log.size for log in logs)
    workers = min(_cores(), len(logs), 1 + sum(sizes[:-1]) // _BYTES_PER_WORKER)
    if workers > 1 and all(part.location != "-" for log in logs for part in log.parts):
        yield from _read_in_parallel(logs, classifier, on_progress, workers, faults)
    else:
        yield from ([reading] for log in logs for reading in _read_log(log, classifier, on_progress, faults))
    if faults:
        named = ", ".join(f"{path} ({fault})" for path, fault in faults.items())
        raise UnreadTextError(f"some text was not read, after an internal error in the parser: {named}")


def _read_log(
    log: FinishedLog, classifier: Classifier, on_progress: Callable[[int], None], faults: dict[str, str]
) -> Iterator[Reading]:
    reader = LogReader(classifier)  # It serves all parts, since a rotation may cut a line or a traceback.
    for part in log.parts:
        reader.on_fault = functools.partial(faults.__setitem__, part.path)
        reader.turn_to_next_file()
        reader.skip_lines(part.tee.lines)
        for block in read_blocks(part):
            reader.feed(block, part.mtime)
            on_progress(len(block))
            if reader.held > MAX_HELD:
                yield Reading(log.source, part.path, log.origin, part.mtime, reader.take(), behind=True)
        if is_last := part is log.parts[-1]:
            reader.finish()
            if log.outcome:
                reader.end(log.outcome, part.mtime)
        yield Reading(log.source, part.path, log.origin, part.mtime, reader.take(), closed=is_last)


def _read_in_parallel(
    logs: Sequence[FinishedLog],
    classifier: Classifier,
    on_progress: Callable[[int], None],
    workers: int,
    faults: dict[str, str],
) -> Iterator[list[Reading]]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor, wait

    context = multiprocessing.get_context("fork")  # Forked workers inherit the compiled rules.
    bytes_read, reported = context.Value("q", 0), 0
    pool = ProcessPoolExecutor(workers, context, _start_worker, (classifier, bytes_read))
    share = max(1, min(32, len(logs) // (8 * workers)))
    try:
        pending = [pool.submit(_work, logs[start : start + share]) for start in range(0, len(logs), share)]
        pending.reverse()
        while pending:
            is_ready = bool(wait(pending[-1:], timeout=0.2).done)
            on_progress(-reported + (reported := bytes_read.value))
            if is_ready:
                readings, more_faults = pending.pop().result()
                faults |= more_faults
                yield readings
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(classifier: Classifier, bytes_read: Any) -> None:
    global _worker
    _worker = (classifier, bytes_read)


def _work(logs: Sequence[FinishedLog]) -> tuple[list[Reading], dict[str, str]]:
    classifier, bytes_read = _worker
    faults: dict[str, str] = {}

    def add(count: int) -> None:
        with bytes_read.get_lock():
            bytes_read.value += count

    return [reading for log in logs for reading in _read_log(log, classifier, add, faults)], faults


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
