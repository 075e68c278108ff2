"""This module defines the result of one check."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from traintail.sources.names import printable

_MAX_NAMED = 3


class Result(NamedTuple):
    status: Literal["ok", "skipped", "warning", "failed"]
    finding: str
    remedy: str = ""


def ok(finding: str) -> Result:
    return Result("ok", finding)


def warning(finding: str, remedy: str) -> Result:
    return Result("warning", finding, remedy)


def failed(finding: str, remedy: str) -> Result:
    return Result("failed", finding, remedy)


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'s' * (number != 1)}"


def some_of(names: Iterable[str]) -> str:
    ordered = sorted(set(names))
    more = f" and {len(ordered) - _MAX_NAMED:,} more" if len(ordered) > _MAX_NAMED else ""
    return ", ".join(map(printable, ordered[:_MAX_NAMED])) + more
