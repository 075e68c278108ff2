"""This module renders the text report of `scan`, with the cause first and then what recurs."""

import textwrap

from traintail.classify.redact import presentable
from traintail.model import FAILING
from traintail.phrases import counted
from traintail.report import formats
from traintail.report.explanation import explanation_lines
from traintail.report.formats import cost, named_ranks, reached, users_line
from traintail.store.queries import Json

_MESSAGE_LINES = 4
_MOST_CLASSES = 10
_MOST_INCIDENTS = 5
_STYLES = {"fatal": "1;31", "error": "31", "warning": "33", "notice": "2", "good": "32", "strong": "1"}
_WHO_ACTS = {
    "code": "the job's author",
    "data": "the owner of the data or checkpoint",
    "environment": "whoever maintains the image or environment",
    "infrastructure": "the cluster's operators",
    "scheduler": "whoever submitted the job, or the scheduler's operators",
    "unknown": "not clear from these logs",
}


class TextReport:
    def __init__(self, *, colour: bool, width: int) -> None:
        self._colour, self._width = colour, max(width, 60)

    def render(self, jobs: list[Json]) -> str:
        jobs = sorted(jobs, key=lambda job: (not job["incidents"], not job["conditions"]))
        sections = ["\n".join(self._job(job) + _reasoning(job)) for job in jobs]
        jobs = [job for job in jobs if not job["kernel"]]
        if len(jobs) > 1:
            failed = sum(bool(job["incidents"]) for job in jobs)
            troubled = sum(bool(job["conditions"] and not job["incidents"]) for job in jobs)
            more = f" {troubled} more diverged or slowed down." if troubled else ""
            if unread := sum(not job.get("fully_read", True) for job in jobs):
                more += f" {unread} could not be fully read."
            sections.append(f"{failed} of {len(jobs)} jobs failed.{more}")
        return "\n\n".join(sections)

    def _job(self, job: Json) -> list[str]:
        name = presentable("/".join(filter(None, [job["namespace"], job["name"]])))
        incidents = job["incidents"]
        verdict = self._styled("finished, no failure" if job["state"] == "finished" else "no failure", "good")
        if job["kernel"]:
            is_faulty = any(_is_fault(events) for events in job["kernel_events"])
            verdict = self._styled(
                *(("HARDWARE FAULT", "fatal") if is_faulty else ("no hardware fault", "good"))
            )
        if not (is_whole := job.get("fully_read", True)):
            verdict = self._styled("NOT FULLY READ", "warning")
        if job["conditions"]:
            names = " and ".join(formats.CONDITIONS[each].upper() for each in job["conditions"])
            verdict = self._styled(
                ("finished, but " if job["state"] == "finished" else "") + names, "warning"
            )
        if incidents:
            verdict = self._styled("FAILED" + (f" {len(incidents)} times" if incidents[1:] else ""), "fatal")
        lines = [f"{self._styled(name, 'strong')}: {verdict} ({counted(job['lines'], 'line')})"]
        if progress := reached(job["progress"] or {}):
            lines.append(f"  Reached {progress}.")
        if incidents and job["state"] != "failed":
            lines.append(f"  It went on after that, and is now {job['state']}. {job['state_reason']}")
        elif (
            is_whole and not incidents and (job["outcome"] or (job["progress"] and job["state"] == "unknown"))
        ):
            lines.append(f"  {job['state_reason']}")
        if incidents and job["goodput"] is not None:
            lines.append(f"  Its goodput is {job['goodput']:.1%}.")
        for details in job["condition_details"][-_MOST_INCIDENTS:]:
            lines += ["", *self._condition(details)]
        if left_out := len(incidents[:-_MOST_INCIDENTS]):
            lines += ["", f"  ({left_out} earlier failures are in --format json)"]
        for incident in incidents[-_MOST_INCIDENTS:]:
            lines += ["", *self._incident(incident)]
        explained = {part["class"] for incident in incidents for part in [incident, *incident["symptoms"]]}
        if job["kernel"]:
            return lines + [line for events in job["kernel_events"] for line in self._kernel_events(events)]
        if others := [entry for entry in job["classes"] if entry["class"] not in explained]:
            lines += ["", "  Also in the log:" if incidents else "  In the log:", *self._classes(others)]
        return lines

    def _incident(self, incident: Json) -> list[str]:
        title = incident["title"]
        lines = [f"  {self._styled(title, 'fatal')} [{incident['category']}: {incident['class']}]"]
        message = incident["message"].split("\n")
        lines += [f"    {line}" for line in message[:_MESSAGE_LINES] if line != title]
        lines += self._field("Shapes", incident["explanation"])
        if incident["only_symptoms"]:
            lines += self._field("Note", "Only symptoms are in these logs; the cause lies elsewhere.")
        place = [
            presentable(f"{incident['file']}:{incident['line']}"),
            named_ranks(incident["rank"], incident["ranks"]),
        ]
        place += [f"{key} {incident[key]}" for key in ("pod", "node", "gpu") if incident[key]]
        lines.append(f"    {'Where':10}{', '.join(filter(None, place))}")
        if suspects := named_ranks(None, incident["suspects"]):
            lines += self._field("Suspect", f"{suspects}: silent or behind when the others timed out")
        lines += self._field("Lost", cost(incident))
        if incident["user_frame"]:
            lines.append(f"    {'Your code':10}{incident['user_frame']}")
        if source := users_line(incident):
            lines.append(f"{'':16}{source}")
        if incident["state_reason"] not in message:
            lines += self._field("Verdict", incident["state_reason"])
        lines += self._field("Who acts", f"{incident['blame']}: {_who_acts(incident)}")
        lines += self._field("Retry", formats.retry(incident))
        lines += self._field("Advice", incident["advice"])
        symptoms = [f"{symptom['title'][:60]} ({symptom['count']})" for symptom in incident["symptoms"]]
        return lines + self._field("With it", "; ".join(symptoms[:6]) + ("; ..." if symptoms[6:] else ""))

    def _condition(self, details: Json) -> list[str]:
        kind = details["condition"]
        title = self._styled(formats.CONDITIONS[kind], "warning" if details["holds"] else "notice")
        lines = [f"  {title} [{kind}]", *self._field("What", formats.condition(details))]
        lines.append(f"    {'Where':10}{presentable(details['file'])}:{details['line']}")
        if details["holds"]:
            lines += self._field("Last save", formats.checkpoint_before(details))
            lines += self._field("Advice", formats.CONDITION_ADVICE[kind])
        return lines

    def _kernel_events(self, events: Json) -> list[str]:
        title = self._styled(events["title"], events["severity"])
        place = [f"{key} {events[key]}" for key in ("xid", "node", "gpu") if events[key]]
        return [
            "",
            f"  {events['count']:,} x {title} [{events['category']}: {events['class']}]",
            *self._field("Where", ", ".join(place)),
            *self._field("Advice", events["advice"]),
        ]

    def _classes(self, classes: list[Json]) -> list[str]:
        digits = len(f"{max(entry['count'] for entry in classes):,}")
        lines = []
        for entry in classes[:_MOST_CLASSES]:
            room = self._width - digits - 19 - len(entry["class"])
            title = (
                entry["title"] if len(entry["title"]) <= room else entry["title"][: max(room, 30) - 3] + "..."
            )
            severity = self._styled(f"{entry['severity']:7}", entry["severity"])
            lines.append(f"    {entry['count']:{digits},} x {severity}  {title} [{entry['class']}]")
        if more := len(classes[_MOST_CLASSES:]):
            lines.append(f"    ... and {more} more in --format json")
        return lines

    def _field(self, name: str, text: str) -> list[str]:
        return textwrap.wrap(
            text, self._width, initial_indent=f"    {name:10}", subsequent_indent=" " * 14,
            break_long_words=False, break_on_hyphens=False,
        )  # fmt: skip

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self._colour else text


def _who_acts(incident: Json) -> str:
    if incident["blame"] == "infrastructure" and not incident["fault"]:
        return "whoever submitted the job, and the cluster's operators if it goes on"
    return _WHO_ACTS[incident["blame"]]


def _reasoning(job: Json) -> list[str]:
    lines = explanation_lines(job["explanation"]) if "explanation" in job else []
    return lines and ["", "  Reasoning:", *(f"    {line}".rstrip() for line in lines)]


def _is_fault(events: Json) -> bool:
    return events["category"] == "hardware" and events["severity"] in FAILING
