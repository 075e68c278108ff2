"""This module turns the notifications of one cause into one message, and later counts of the rest."""

from msgspec import Struct

from traintail.notify.message import Message, compose, fields
from traintail.notify.notifications import Notification
from traintail.phrases import counted

_QUIET_SECONDS = 3600.0  # After this long with no notification, the next one is news again.
_FIRST_COUNT_SECONDS, _LAST_COUNT_SECONDS = 600.0, 6 * 3600.0
_MOST_NAMED = 10
_REMEMBERED_PROBLEMS = 32


class Group(Struct, omit_defaults=True):
    """A group holds what one recipient has been told of one cause. It is stored, so fields need defaults."""

    title: str = ""  # This is its first message's, and is empty until there is one.
    link: str = ""
    began: float = 0.0
    told_at: float = 0.0
    last_at: float = 0.0
    total: int = 0
    untold: int = 0  # So many notifications have come since its last message.
    subjects: list[str] = []  # These are some of the jobs or nodes of the untold notifications.
    parties: list[str] = []  # These jobs or owners were hit before its first message.
    problem_ids: list[str] = []
    first_retry: str = ""
    last_retry: str = ""

    def add(self, notification: Notification, now: float) -> Message | None:
        """Add a notification, and return its message if that is to be sent."""
        if notification.problem_id in self.problem_ids:
            return None
        grouping = notification.grouping
        self.problem_ids = [*self.problem_ids[1 - _REMEMBERED_PROBLEMS :], notification.problem_id]
        self.total, self.untold, self.last_at = self.total + 1, self.untold + 1, now
        self.first_retry, self.last_retry = self.first_retry or grouping.retry, grouping.retry
        if grouping.subject not in self.subjects and len(self.subjects) <= _MOST_NAMED:
            self.subjects = [*self.subjects, grouping.subject]
        if self.title:
            return None
        self.parties = sorted({*self.parties, grouping.party})
        if len(self.parties) < grouping.least_parties:
            return None
        self.title, self.link, self.began = notification.message.title, notification.list_link, now
        self._mark_told(now)
        return notification.message

    @property
    def due(self) -> float:
        """Tell when `count` should be called. Counts come ever less often while the cause goes on."""
        if not (self.title and self.untold):
            return self.last_at + _QUIET_SECONDS
        return self.told_at + min(max(self.told_at - self.began, _FIRST_COUNT_SECONDS), _LAST_COUNT_SECONDS)

    def count(self, now: float) -> Message | None:
        """Return the count of what is untold, or None if the group is over."""
        if not (self.title and self.untold):
            return None
        others = " and others" if len(self.subjects) > _MOST_NAMED else ""
        message = compose(
            f"{counted(self.untold, 'more time')}: {self.title}",
            f"This has happened {self.total:,} times in all.",
            fields(("Since the last message", ", ".join(self.subjects[:_MOST_NAMED]) + others)),
            fields(("The verdict is now", "" if self.last_retry == self.first_retry else self.last_retry)),
            link=self.link,
        )
        self._mark_told(now)
        return message

    def _mark_told(self, now: float) -> None:
        self.told_at, self.untold, self.subjects = now, 0, []
