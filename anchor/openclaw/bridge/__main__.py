"""The plugin's child process: one JSON request a line on standard input, answered in any order by id."""

import json
import logging
import os
import signal
import sys
import threading
import traceback
from importlib.metadata import version
from typing import Any, TextIO

from anchor.errors import AnchorError
from anchor.openclaw.bridge.service import METHODS, Service

_FAREWELL_SECONDS = 5

log = logging.getLogger(__name__)


class Bridge:
    def __init__(self, replies: TextIO) -> None:
        self._replies = replies
        self._writing = threading.Lock()
        self._service: Service | None = None
        self._failure = AnchorError("configuration", "Send `configure` first.")

    def serve(self, requests: TextIO) -> None:
        running: list[threading.Thread] = []
        for line in requests:
            request = json.loads(line)
            if request["method"] == "configure":
                self._answer(request)  # in order, since the requests after it depend on it
                continue
            # No fixed pool: calls that hang on the database must not keep a ping waiting.
            thread = threading.Thread(target=self._answer, args=[request], daemon=True)
            thread.start()
            running = [*filter(threading.Thread.is_alive, running), thread]
        closing = threading.Thread(target=self._close, args=[running], daemon=True)
        closing.start()
        closing.join(_FAREWELL_SECONDS)

    def _close(self, running: list[threading.Thread]) -> None:
        for thread in running:
            thread.join()
        if self._service:
            self._service.close()

    def _answer(self, request: dict[str, Any]) -> None:
        reply = {"id": request["id"]}
        try:
            reply["result"] = self._run(request["method"], request.get("params", {}))
        except AnchorError as error:
            reply |= error.wire()
        except Exception as error:
            # The type and place only: the text of an error can quote a message that is not masked yet.
            fault = f"Anchor failed in {request['method']} with {type(error).__name__}."
            log.error("%s\n%s", fault, "".join(traceback.format_tb(error.__traceback__)))
            reply |= AnchorError("internal", f"{fault} The gateway's log has the details.").wire()
        with self._writing:
            print(json.dumps(reply), file=self._replies, flush=True)

    def _run(self, method: str, params: dict[str, Any]) -> object:
        if method == "ping":
            return {"version": version("anchor-memory")}
        if method == "configure":
            self._configure(**params)
            return None
        if self._service is None:
            raise self._failure.with_traceback(None)
        return METHODS[method](self._service, **params)

    def _configure(self, options: dict[str, Any], host: dict[str, Any]) -> None:
        try:
            self._service = self._service or Service(options)
            self._service.follow(host)
        except AnchorError as error:
            self._service, self._failure = None, error
            raise


def main() -> None:
    # Ctrl-C reaches the whole process group, and the host still has turns to store as it stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("anchor.outage").setLevel(logging.INFO)
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # It would repeat each outage at every probe.
    # Private copies of the pipes, so that no library or subprocess can print into them or read from them.
    requests = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    Bridge(replies).serve(requests)
    sys.stderr.flush()
    os._exit(0)  # a call that still hangs must not keep us alive


if __name__ == "__main__":
    main()
