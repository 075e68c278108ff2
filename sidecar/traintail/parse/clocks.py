"""This module reads dates that have no zone. They tell how long something took, though not when."""

import re
from datetime import UTC, datetime

_LAST_CLOCK = re.compile(rb"(?s).*20(\d\d)[-/](\d\d)[-/](\d\d)[ T_,](\d\d):(\d\d):(\d\d)")


def seconds_in(time: str) -> float:
    """Return the seconds in a time of day or a duration, such as `13:05:59` or `05:59`."""
    seconds = 0.0
    for part in time.split(":"):
        seconds = 60 * seconds + float(part)
    return seconds


def last_clock(text: bytes) -> float | None:
    """Return the last date in the text in seconds, as if its zone were UTC."""
    end = len(text)
    while end and (clock := _LAST_CLOCK.match(text, 0, end)):
        year, month, day, hour, minute, second = map(int, clock.groups())
        try:
            return datetime(2000 + year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
        except ValueError:
            end = clock.start(1)
    return None
