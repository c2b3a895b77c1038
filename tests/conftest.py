"""Fixtures on a real PostgreSQL: 18 with pgvector, or with ANCHOR_TEST_POSTGRES=15 that one, without."""

import os
import uuid

import psycopg
import pytest

import anchor
from anchor.database import PrivateDatabase
from tests.support.postgres import PROGRAMS, Server


@pytest.fixture(scope="session", autouse=True)
def _isolated_session(tmp_path_factory):
    """No test sees the developer's own databases, memories or OpenClaw."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("PG", "ANCHOR_", "OPENCLAW_")) and not name.startswith("ANCHOR_TEST_"):
                patch.delenv(name)
        # Downloads stay shared.
        patch.setenv("XDG_CACHE_HOME", os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
        patch.setenv("ANCHOR_POSTGRES_BIN", str(PROGRAMS))
        patch.setenv("ANCHOR_EMBEDDINGS", "off")
        home = tmp_path_factory.mktemp("home")
        patch.setenv("HOME", str(home))
        patch.setenv("ANCHOR_HOME", str(home / ".anchor"))
        yield
        PrivateDatabase(home / ".anchor").stop()


@pytest.fixture(autouse=True)
def anchor_home(tmp_path_factory, monkeypatch):
    """A HOME and ANCHOR_HOME for this test alone. A private database started there is stopped afterwards."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("ANCHOR_HOME", str(home / ".anchor"))
    yield home / ".anchor"
    PrivateDatabase(home / ".anchor").stop()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("postgres"))
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def database_name(server):
    return server.create_loaded_database()


@pytest.fixture(scope="session")
def database_url(server, database_name):
    """A database built from `sql/`, as its owner, an ordinary role. Tests share it and differ by scope."""
    return server.url(database_name)


@pytest.fixture(scope="session")
def superuser_url(server, database_name):
    """The same database, as a superuser."""
    return server.url(database_name, "postgres")


@pytest.fixture
def empty_database_url(server):
    """A new database with nothing in it, as its owner, an ordinary role."""
    name = server.create_database()
    yield server.url(name)
    server.administer(f"drop database {name} with (force)")


@pytest.fixture
def scope():
    """The user and fresh workspace of `memory` and `sql`."""
    return {"user": "ana", "workspace": f"test-{uuid.uuid4().hex[:12]}"}


@pytest.fixture
def memory(database_url, scope):
    with anchor.connect(database_url, **scope) as memory:
        yield memory


@pytest.fixture
def sql(database_url, scope):
    """What an operator has in psql: an autocommit connection in the scope of `memory`."""
    with psycopg.connect(database_url, autocommit=True) as connection:
        connection.execute("select anchor.use_scope(%(user)s, %(workspace)s)", scope)
        yield connection


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "server" in item.fixturenames:
            item.add_marker("database")
