"""Work that runs behind the calls, on one thread."""

import logging
import threading
import time
from collections.abc import Callable, Hashable

from anchor.errors import AnchorError

Chore = Callable[[], bool]
"""Does a short piece of work and says whether more is left."""

_log = logging.getLogger(__name__)
_PAUSE_SECONDS = 0.5  # lets a burst of calls share one run


class Background:
    def __init__(self) -> None:
        self._chores: dict[Hashable, Chore] = {}
        self._state = threading.Lock()
        self._working = threading.Lock()
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None
        self._held_until = 0.0

    def schedule(self, key: Hashable, chore: Chore) -> None:
        """Have a chore run soon. One that waits under the same key is replaced."""
        with self._state:
            self._chores[key] = chore
            if self._thread is None and not self._closed.is_set():
                self._thread = threading.Thread(target=self._work, name="anchor-background", daemon=True)
                self._thread.start()

    def hold(self) -> None:
        """Start no piece for a moment: more of a bulk write is likely to follow, and goes first."""
        self._held_until = time.monotonic() + 2 * _PAUSE_SECONDS

    def finish(self) -> None:
        """Run every chore to its end, here."""
        while self._step():
            pass

    def close(self, seconds: float) -> None:
        """Stop after the piece in hand, unless it hangs. Unfinished work stays in the database's queues."""
        self._closed.set()
        if thread := self._thread:
            thread.join(seconds)

    def _step(self) -> bool:
        with self._working:
            with self._state:
                if not self._chores:
                    return False
                key = next(iter(self._chores))
                chore = self._chores.pop(key)
            if chore():
                self.schedule(key, chore)
            return True

    def _work(self) -> None:
        while not self._closed.wait(_PAUSE_SECONDS):
            try:
                while not self._closed.is_set() and time.monotonic() > self._held_until and self._step():
                    pass
            except AnchorError as error:
                _log.info("Background work is put off: %s", error)
            except Exception:
                _log.exception("Background work failed")
            with self._state:
                if not self._chores:
                    self._thread = None
                    return
