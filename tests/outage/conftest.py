import shutil
import socket
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

import anchor


class Link:
    """A socket between a test and its database. `state` is up, down, hanging, or deaf (answers are lost)."""

    def __init__(self, server, database):
        self.state, self._folder = "up", Path(tempfile.mkdtemp())
        self._target = f"{server.parameters()['host']}/.s.PGSQL.5432"
        self.url = f"postgresql://anchor@/{database}?host={self._folder}"
        self._listener = socket.create_server(f"{self._folder}/.s.PGSQL.5432", family=socket.AF_UNIX)
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.state = "down"
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        shutil.rmtree(self._folder)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, database = self._listener.accept()[0], socket.socket(socket.AF_UNIX)
                database.connect(self._target)
                threading.Thread(target=self._pass, args=[client, database, False], daemon=True).start()
                threading.Thread(target=self._pass, args=[database, client, True], daemon=True).start()

    def _pass(self, source, sink, is_answer):
        with suppress(OSError), source:
            while data := source.recv(65536):
                while self.state == "hanging":
                    time.sleep(0.01)
                if self.state == "down" or (self.state == "deaf" and is_answer):
                    break
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def link(server, database_name):
    link = Link(server, database_name)
    yield link
    link.close()


@pytest.fixture
def linked(link, scope):
    """Opens the workspace of `memory` through the link. There is no heartbeat unless a test asks for one."""
    with ExitStack() as stack:
        defaults = scope | {"health_check_interval_ms": 0, "timeout_ms": 60_000}
        yield lambda **options: stack.enter_context(anchor.connect(link.url, **defaults | options))


@pytest.fixture
def on_disk(anchor_home):
    return lambda text: any(text.encode() in f.read_bytes() for f in (anchor_home / "outage").iterdir())
