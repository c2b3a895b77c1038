"""A circuit breaker, and the heartbeat that closes it again."""

import logging
import threading
import time
from collections.abc import Callable, Hashable

from anchor.errors import AnchorError

_SHORTEST_PAUSE_SECONDS = 0.25

log = logging.getLogger(__name__)


class Heartbeat:
    """Repeats each repair until it no longer fails. No thread runs while all is well."""

    def __init__(self, interval_seconds: float) -> None:
        self._interval = interval_seconds
        self._repairs: dict[Hashable, threading.Event] = {}
        self._lock = threading.Lock()
        self.closed = threading.Event()

    def repair(self, key: Hashable, attempt: Callable[[], object]) -> None:
        """Start a repair or, if one is under way for this key, bring its next attempt forward."""
        with self._lock:
            if key in self._repairs:
                return self._repairs[key].set()
            self._repairs[key] = threading.Event()
        threading.Thread(target=self._beat, args=[key, attempt], name="anchor-heartbeat", daemon=True).start()

    def close(self) -> None:
        self.closed.set()
        with self._lock:
            for wanted in self._repairs.values():
                wanted.set()

    def _beat(self, key: Hashable, attempt: Callable[[], object]) -> None:
        wanted, pause = self._repairs[key], _SHORTEST_PAUSE_SECONDS
        while not self.closed.wait(_SHORTEST_PAUSE_SECONDS):
            wanted.wait(min(pause, self._interval) if self._interval else None)
            wanted.clear()
            if self.closed.is_set():
                return
            try:
                attempt()
            except Exception as error:  # If this thread ended, nothing would be tried again.
                log.debug("Still out of order: %s", error)
                pause *= 2
                continue
            with self._lock:
                if not wanted.is_set():
                    del self._repairs[key]
                    return


class Breaker:
    """After a failure that kept a caller waiting, later calls fail at once until a probe is answered.

    A quick failure, such as a refused connection, costs nothing to meet again, so service is back at once.
    """

    def __init__(self, heartbeat: Heartbeat, slow_seconds: float) -> None:
        self._heartbeat, self._slow_seconds = heartbeat, slow_seconds
        self._failure: str | None = None

    def call[Result](self, attempt: Callable[[], Result], probe: Callable[[], object]) -> Result:
        if failure := self._failure:
            self._heartbeat.repair(self, lambda: self._probe(probe))
            raise AnchorError("unavailable", failure)
        started = time.monotonic()
        try:
            return attempt()
        except AnchorError as error:
            if error.code == "unavailable" and time.monotonic() - started >= self._slow_seconds:
                self._failure = error.message
                self._heartbeat.repair(self, lambda: self._probe(probe))
            raise

    @property
    def is_open(self) -> bool:
        return self._failure is not None

    def reset(self) -> None:
        self._failure = None

    def _probe(self, probe: Callable[[], object]) -> None:
        try:
            probe()
        except AnchorError as error:
            if error.code == "unavailable":
                raise
        self.reset()
