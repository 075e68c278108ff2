import contextlib
import uuid

import pytest

from tests.hub.parts import TOKEN, running_hub
from traintail.hub.client import HubClient
from traintail.hub.options import ClientOptions
from traintail.hub.outbox import Outbox
from traintail.store.database import Database


@pytest.fixture(scope="session")
def hub(tmp_path_factory):
    """Shared, so a test keeps to its own `job`."""
    with running_hub(tmp_path_factory.mktemp("hub")) as running:
        yield running


@pytest.fixture
def job():
    return f"job-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def database():
    database = Database()
    yield database
    database.close()


@pytest.fixture
def outbox(database):
    return Outbox(database)


@pytest.fixture
def connect():
    with contextlib.ExitStack() as stack:

        def client(url, kind=HubClient, **options):
            return stack.enter_context(
                contextlib.closing(kind(ClientOptions(**{"hub": url, "hub_token": TOKEN} | options)))
            )

        yield client
