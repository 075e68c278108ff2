"""This module reads finished logs to their end, on all cores when that pays."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from traintail.classify.classifier import Classifier
from traintail.model import Reading
from traintail.reader.log_reader import MAX_HELD, LogReader
from traintail.scanning.unread import Sample, Unread, UnreadTextError
from traintail.sources.finished import FinishedLog, Part, read_blocks
from traintail.sources.saved.stored import Piped, UnreadableError

_BYTES_PER_WORKER = 8 << 20

# Each worker process has the logs, the classifier, and a count of bytes read that all share.
_worker: tuple[Sequence[FinishedLog], Classifier, Any]


def read_logs(
    logs: Sequence[FinishedLog], classifier: Classifier, on_progress: Callable[[int], None]
) -> Iterator[list[Reading]]:
    """Yield readings in the logs' order. `on_progress` gets the number of bytes read since its last call.

    If some text could not be read, this raises UnreadTextError after it has yielded all the rest.
    """
    unread: list[Unread] = []
    yield from readings_of(logs, classifier, on_progress, unread, may_fork=True)
    if unread := [each for each in unread if not each.is_a_doubt]:
        raise UnreadTextError(unread)


def readings_of(
    logs: Sequence[FinishedLog],
    classifier: Classifier,
    on_progress: Callable[[int], None],
    unread: list[Unread],
    *,
    may_fork: bool,
) -> Iterator[list[Reading]]:
    """Yield the readings, and add what they lack to `unread`."""
    sizes = sorted(log.size for log in logs)
    workers = min(_cores(), len(logs), 1 + sum(sizes[:-1]) // _BYTES_PER_WORKER) if may_fork else 1
    if workers > 1 and not any(isinstance(part.stored, Piped) for log in logs for part in log.parts):
        yield from _read_in_parallel(logs, classifier, on_progress, workers, unread)
    else:
        yield from ([reading] for log in logs for reading in _read_log(log, classifier, on_progress, unread))


def _read_log(
    log: FinishedLog, classifier: Classifier, on_progress: Callable[[int], None], unread: list[Unread]
) -> Iterator[Reading]:
    reader = LogReader(classifier)  # It serves all parts, since a rotation may cut a line or a traceback.
    has_text, problems = False, dict[str, str]()
    for part in log.parts:
        reader.on_fault = functools.partial(_note_fault, problems, part)
        reader.turn_to_next_file()
        reader.skip_lines(part.tee.lines)
        sample = Sample()
        for block in _blocks(part, problems):
            has_text = True
            reader.feed(block, part.mtime)
            sample.add(block)
            on_progress(len(block))
            if reader.held > MAX_HELD:
                yield Reading(log.source, part.path, log.origin, part.mtime, reader.take(), behind=True)
        if is_last := part is log.parts[-1]:
            reader.finish()
            doubts = [
                *sample.doubts(reader),
                *([part.doubt] if part.doubt and not reader.has_understood_from(1) else []),
            ]
            unread += [Unread(part.path, doubt, is_a_doubt=True) for doubt in doubts[:1]]
            if log.outcome:
                reader.end(log.outcome, part.mtime)
        if has_text or log.outcome or not problems:  # A file that is not read at all is no job.
            yield Reading(log.source, part.path, log.origin, part.mtime, reader.take(), closed=is_last)
    unread += [Unread(path, reason) for path, reason in problems.items()]


def _blocks(part: Part, problems: dict[str, str]) -> Iterator[bytes]:
    try:
        yield from read_blocks(part)
    except UnreadableError as error:
        problems[part.path] = str(error)
    except OSError as error:
        problems[part.path] = str(error.strerror)


def _note_fault(problems: dict[str, str], part: Part, fault: str) -> None:
    problems[part.path] = f"some text was not read, after an internal error in the parser ({fault})"


def _read_in_parallel(
    logs: Sequence[FinishedLog],
    classifier: Classifier,
    on_progress: Callable[[int], None],
    workers: int,
    unread: list[Unread],
) -> Iterator[list[Reading]]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor, wait

    context = multiprocessing.get_context("fork")  # Forked workers inherit the compiled rules and the spool.
    bytes_read, reported = context.Value("q", 0), 0
    pool = ProcessPoolExecutor(workers, context, _start_worker, (logs, classifier, bytes_read))
    share = max(1, min(32, len(logs) // (8 * workers)))
    try:
        pending = [pool.submit(_work, start, start + share) for start in range(0, len(logs), share)]
        pending.reverse()
        while pending:
            is_ready = bool(wait(pending[-1:], timeout=0.2).done)
            on_progress(-reported + (reported := bytes_read.value))
            if is_ready:
                readings, more_unread = pending.pop().result()
                unread += more_unread
                yield readings
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(logs: Sequence[FinishedLog], classifier: Classifier, bytes_read: Any) -> None:
    global _worker
    _worker = (logs, classifier, bytes_read)


def _work(start: int, end: int) -> tuple[list[Reading], list[Unread]]:
    logs, classifier, bytes_read = _worker
    unread: list[Unread] = []

    def add(count: int) -> None:
        with bytes_read.get_lock():
            bytes_read.value += count

    return [reading for log in logs[start:end] for reading in _read_log(log, classifier, add, unread)], unread


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
