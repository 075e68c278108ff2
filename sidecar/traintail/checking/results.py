"""This module defines the result of one check."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from traintail.phrases import listed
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


def some_of(names: Iterable[str]) -> str:
    return listed(map(printable, sorted(set(names))), _MAX_NAMED)
