"""This module holds what the routes share: the daemon's state, and a thread for blocking work."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from traintail.classify.pasted import PasteReader
from traintail.health import Health
from traintail.serve.access import Access
from traintail.store.database import Database

T = TypeVar("T")


@dataclass(frozen=True)
class Site:
    database: Database
    health: Health
    access: Access
    has_ledger: bool  # A reader that sends to a hub has no ledger.
    banner: str | None
    pastes: PasteReader


class Worker:
    """A worker is one thread. Requests queue for it, so that many at once cost time and not memory."""

    def __init__(self, name: str) -> None:
        self._pool = ThreadPoolExecutor(1, name)

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._pool.submit(work))
