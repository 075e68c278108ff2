"""This module words the messages about one job or node. The title must be enough on a phone."""

import re

from traintail.notify.message import Message, clipped, compose, fields
from traintail.report import formats
from traintail.report.formats import cost, named_ranks, reached, users_line
from traintail.store.queries import Json

_CONDITIONS = {
    "nan_loss": "logged a NaN or infinite loss",
    "loss_spike": "has a loss far above its recent level",
    "slow": "has slowed down",
}
_MESSAGE_LINES, _MESSAGE_CHARACTERS = 4, 600
_SHORT_MESSAGE = 80  # A longer line that is no exception tends to begin with a header.
_LAST_LINES, _LINE_CHARACTERS = 4, 200
_EXCEPTION_TYPE = re.compile(r"[\w.]*(?:Error|Exception)\w*(?: \([^)]*\))?:[: ]+(?:\[Errno \d+\] )?(?=\S)")
_SENTENCE_END = re.compile(r"(?<=[\w)\]]\.) +(?=[A-Z])|\n")
_OWN_VALUE = re.compile(r"(?<![\w=])\d|['\"/]")


def job_name(job: Json) -> str:
    return clipped("/".join(filter(None, [job["namespace"], job["name"]])), 80)


def headline(job: Json, incident: Json, *, is_known: bool) -> str:
    verb = "was stopped" if incident["blame"] == "scheduler" else "failed"
    return f"{job_name(job)} {verb}: {cause_of(incident, is_known=is_known)}"


def cause_of(incident: Json, *, is_known: bool) -> str:
    """Name the cause in one line. A rule's title says what it is, and an exception adds its own values."""
    message, title = str(incident["message"]), str(incident["title"])
    exception = _EXCEPTION_TYPE.match(message)
    if not is_known:
        first_line = message.partition("\n")[0]
        frame = (incident["user_frame"] or "").partition(" in ")[0].rpartition("/")[2]
        return f"{first_line} at {frame}" if frame and " " not in first_line else first_line
    if incident["only_symptoms"] or incident["blame"] == "scheduler":
        return title
    if incident["basis"] == "outcome" and message.endswith(incident["state_reason"]):
        *logged, ending = message.split("\n")  # The log has no error, only its last lines.
        return (ending if incident["category"] == "code" else f"{title}.") + "".join(
            f" Last line: {clipped(line, 120)}" for line in logged[-1:]
        )
    is_plain = exception or len(message) <= _SHORT_MESSAGE
    sentences = _SENTENCE_END.split(message[exception.end() if exception else 0 :]) if is_plain else []
    with_values = next(
        (x for x in sentences[:_MESSAGE_LINES] if _OWN_VALUE.search(x) and "://" not in x), None
    )
    if not with_values:
        return title
    detail = clipped(with_values.rstrip(".:"), 120)
    return detail if detail.startswith(title) else f"{title}. {detail}"


def failure(
    title: str, job: Json, incident: Json, *, is_known: bool, more_facts: str = "", link: str | None = None
) -> Message:
    """Word a failure. `more_facts` holds lines that follow the place."""
    lines = incident["message"].split("\n")[:_MESSAGE_LINES]
    facts = fields(
        ("Last progress", reached(job["progress"] or {})),
        ("Retry", formats.retry(incident)),
        ("Lost", cost(incident)),
        ("Where", _place(incident)),
        ("Silent before the timeout", named_ranks(None, incident["suspects"])),
        ("Owner", job["owner"]),
    )
    return compose(
        title,
        clipped("\n".join(lines), _MESSAGE_CHARACTERS),
        incident["explanation"],
        _users_code(incident) or _last_lines(incident),
        _advice(incident, is_known=is_known),
        "\n".join(filter(None, [facts, more_facts])),
        link=link,
    )


def stall(job: Json, link: str) -> Message:
    progress = reached(job["progress"] or {})
    return compose(
        f"{job_name(job)} is stalled " + (f"at {progress}" if progress else "before its first step"),
        job["state_reason"],
        "What to do: It still holds its resources. Take stack dumps of its ranks (`py-spy dump`) to see "
        "what they wait for, and then restart it from its checkpoint.",
        fields(("Owner", job["owner"])),
        link=link,
    )


def condition(job: Json, details: Json, link: str) -> Message:
    kind = details["condition"]
    facts = fields(
        ("Last checkpoint", "" if kind == "slow" else formats.checkpoint_before(details)),
        ("Last progress", reached(job["progress"] or {})),
        ("Owner", job["owner"]),
    )
    advice = fields(("What to do", formats.CONDITION_ADVICE[kind]))
    return compose(
        f"{job_name(job)} {_CONDITIONS[kind]}", formats.condition(details), advice, facts, link=link
    )


def regression(title: str, job: str, note: str, link: str) -> Message:
    return compose(
        f"Regressed: {clipped(title, 160)}",
        f"This class had been marked as resolved, and {job} has logged it since.",
        fields(("Note", clipped(note, _MESSAGE_CHARACTERS))),
        link=link,
    )


def node_fault(details: Json, advice: str, link: str) -> Message:
    return compose(
        f"Fault on {details['node'] or 'a node'}: {details['title']}",
        details["message"],
        fields(("What to do", advice)),
        fields(("GPU", details["gpu"])),
        link=link,
    )


def _advice(incident: Json, *, is_known: bool) -> str:
    if not is_known:
        return ""  # Its advice is about writing a rule.
    if incident["fault"] == "node":
        return fields(
            ("What to do", "This is a fault of the node, so submit the job again on other nodes."),
            ("For the operators", incident["advice"]),
        )
    note = "The logs hold only symptoms, and not the cause.\n" if incident["only_symptoms"] else ""
    return note + fields(("What to do", incident["advice"]))


def _users_code(incident: Json) -> str:
    if not (frame := incident["user_frame"]):
        return ""
    line = users_line(incident)
    return f"Your code: {frame}" + (line and f"\n    {clipped(line, _LINE_CHARACTERS)}")


def _last_lines(incident: Json) -> str:
    """Quote the end of the log where the process died without saying why."""
    if incident["category"] not in ("crash", "host_memory"):
        return ""
    unquoted = (line for line in incident["before"] if line.strip() not in incident["message"])
    lines = [f"  {clipped(line, _LINE_CHARACTERS)}" for line in unquoted]
    return "\n".join(["Before that, the log has:", *lines[-_LAST_LINES:]]) if lines else ""


def _place(incident: Json) -> str:
    parts = [named_ranks(incident["rank"], incident["ranks"])]
    parts += [f"{key} {incident[key]}" for key in ("node", "pod") if incident[key]]
    return ", ".join(filter(None, [*parts, incident["file"] and f"{incident['file']}:{incident['line']}"]))
