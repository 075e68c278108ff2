"""This module diagnoses a failed container from the end of its log, in the few words that an Event holds."""

import os

from traintail.classify.classifier import Classifier
from traintail.model import Origin
from traintail.outcome_text import described
from traintail.sources.scheduler import ProcessEnd
from traintail.store.queries import Json
from traintail.tail_diagnosis import diagnose_tail

_TAIL_BYTES = 1 << 20
_NOTE_BYTES, _MESSAGE_BYTES, _FRAME_BYTES = 1024, 400, 160


def note_on(path: str, origin: Origin, end: ProcessEnd, classifier: Classifier) -> str | None:
    """Return the note for a failure, or None if the pod is no training job."""
    written_at, text = _tail_of(path)
    job = diagnose_tail(
        [(written_at, text)] if text else [],
        end.outcome,
        max(end.time, written_at),
        classifier,
        name=origin.job,
    ).job
    has_trained = bool(job["progress"]) and job["progress"]["loss"] is not None
    if not (origin.workload == "job" or (origin.workload == "service" and has_trained)):
        return None
    ending = described(end.outcome)
    return _clipped(_words(job["incidents"][-1], ending) if job["incidents"] else ending, _NOTE_BYTES)


def _words(incident: Json, ending: str) -> str:
    rank = "" if incident["rank"] is None else f", rank {incident['rank']}"
    lines = (
        f"{incident['title']} ({incident['class']}, blame: {incident['blame']}{rank})",
        "Only symptoms are in this pod's log, so look at the job's other pods." * incident["only_symptoms"],
        _clipped(incident["message"], _MESSAGE_BYTES),
        incident["explanation"],
        _clipped(incident["user_frame"] or "", _FRAME_BYTES),
        "" if ending in incident["message"] else _clipped(ending, _FRAME_BYTES),
        incident["advice"],
    )
    return "\n".join(filter(None, lines))


def _tail_of(path: str) -> tuple[float, bytes]:
    """Return when the log was last written, and its last whole lines. A pod may have left no log."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            status = os.fstat(file.fileno())
            start = file.seek(max(status.st_size - _TAIL_BYTES, 0))
            text = file.read(_TAIL_BYTES)
    except OSError:
        return 0.0, b""
    return status.st_mtime, text.partition(b"\n")[2] if start else text


def _clipped(text: str, most_bytes: int) -> str:
    data = text.encode(errors="replace")
    return (data if len(data) <= most_bytes else data[: most_bytes - 3] + b"...").decode(errors="ignore")
