"""Decides what happens to a call that cannot be delivered, whether it goes to a database or to servers."""

import logging
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from anchor.errors import AnchorError
from anchor.json_data import Json
from anchor.outage.breaker import Breaker, Heartbeat
from anchor.outage.call import Call
from anchor.outage.copies import Copies
from anchor.outage.erasing import Erasing
from anchor.outage.spool import Queue, Spool

# Faults of one write. Any other would meet every write behind it too.
_REFUSALS = ("invalid_input", "too_large", "forbidden", "not_found", "conflict", "internal")
_REPLAY_SECONDS = 120
_CATCH_UP_SECONDS = 1
_CACHED_NOTE = "(Memory is out of reach. These lines were recalled earlier.)"

log = logging.getLogger(__name__)


class Destination(Protocol):
    @property
    def queued_with(self) -> dict[str, str] | None: ...

    @property
    def queue(self) -> Queue: ...

    def deliver(self, call: Call, seconds: float | None) -> Json: ...


class Guard:
    def __init__(self, folder: Path, timeout_ms: int, cache_ttl_ms: int, health_check_ms: int) -> None:
        if timeout_ms < 1 or min(cache_ttl_ms, health_check_ms) < 0:
            raise AnchorError("configuration", "Give a timeout above 0, and no negative time.")
        self.seconds = timeout_ms / 1000
        self.spool, self.copies = Spool(folder), Copies(folder, cache_ttl_ms / 1000)
        self._heartbeat = Heartbeat(health_check_ms / 1000)
        self._breakers: list[Breaker] = []
        self._draining: defaultdict[Queue, threading.Lock] = defaultdict(threading.Lock)
        self._reported: str | None = None

    def breaker(self) -> Breaker:
        self._breakers.append(Breaker(self._heartbeat, min(1, self.seconds * 0.9)))
        return self._breakers[-1]

    def run(self, to: Destination, call: Call, *, live: bool) -> Json:
        """With `live`, a call is delivered or fails: it is neither queued nor answered from a copy."""
        said = datetime.now(UTC)
        era = self.copies.era() if call.is_cached else 0
        known = self.copies.texts_of(call.arguments.get("lookup")) if call.is_purge else []
        try:
            self._catch_up(to, call)
            result = self.send(to, call, call.seconds(self.seconds * (4 if live and call.writes else 1)))
        except AnchorError as error:
            if error.code != "unavailable" or self._heartbeat.closed.is_set():
                raise
            if error.message != self._reported:
                self._reported = error.message
                log.info("Memory is out of reach. %s", error)
            if live or (stand_in := self._stand_in(to, call, said, known, error)) is None:
                raise
            return stand_in
        self._reported = None
        retraction, is_current = result.pop("retraction", ""), call.is_cached and era == self.copies.era()
        self.copies.learn(to.queue, retraction)
        if is_current and not live:
            self.copies.keep(to.queue, call, result)
        elif call.name == "memory_status" and call.is_owner:
            return self._with_spool(to, result)
        return result

    def send(self, to: Destination, call: Call, seconds: float | None, number: int | None = None) -> Json:
        """`number` is its place in the spool, if it waited there."""
        texts = []
        if call.is_purge and "lookup" in call.arguments and self.spool.tally(to.queue.scope):
            preview = Call("purge_preview", {"lookup": call.arguments["lookup"]}, call.caller, writes=False)
            texts = to.deliver(preview, seconds)["texts"]
        try:
            result = to.deliver(call, seconds)
        finally:
            if call.retracts:  # It may have been carried out even if no answer came.
                self.copies.clear()
        if call.is_purge:
            self.spool.purge(to.queue, bool(to.queued_with), Erasing(call, texts), number)
        return result

    def report(self, queue: Queue) -> tuple[dict[str, int], list[str]]:
        """How many writes wait or were set aside, and what needs somebody's attention."""
        counts, warnings = Counter[str](), []
        cure = "`anchor spool --retry` sends them here, and `anchor spool --discard` drops them."
        for destination, refusal, n in self.spool.tally(queue.scope):
            if refusal:
                counts["setAside"] += n
                warnings.append(f"Queued writes were refused and set aside: {n} of {refusal} {cure}")
            elif destination == queue.destination:
                counts["spool"] += n
            else:
                warnings.append(f"Queued writes wait for another place: {n} for {destination}. {cure}")
        return dict(counts), warnings

    def close(self) -> None:
        self._heartbeat.close()
        self.spool.close()

    def _catch_up(self, to: Destination, call: Call) -> None:
        """No write overtakes a queued one, and no read a queued forget."""
        if call.name == "sync":
            for breaker in self._breakers:
                breaker.reset()
            return self._drain(to)
        if not self.spool.is_waiting(to.queue):
            return
        try:
            self._drain(to, until=time.monotonic() + _CATCH_UP_SECONDS)
        except AnchorError as error:
            self._heartbeat.repair(to.queue, lambda: self._drain(to))
            if error.code != "unavailable" or call.writes or self.spool.is_forgetting(to.queue):
                raise

    def _drain(self, to: Destination, until: float | None = None) -> None:
        """Processes need no lock: each sends the writes in order, and a receipt lets each write in once."""
        behind = AnchorError("unavailable", "Earlier writes are still queued. Run `anchor sync`.")
        lock = self._draining[to.queue]
        is_down = any(breaker.is_open for breaker in self._breakers)
        if not lock.acquire(timeout=-1 if until is None else 0 if is_down else _CATCH_UP_SECONDS):
            raise behind
        seconds, done = self.seconds if until else max(self.seconds, _REPLAY_SECONDS), list[int]()
        with ExitStack() as stack:
            stack.callback(lock.release)
            stack.callback(self.spool.remove, done)
            while writes := self.spool.first(to.queue):
                for number, call in writes:
                    if self._heartbeat.closed.is_set() or (until and time.monotonic() > until):
                        raise behind
                    if self._replay(to, number, call, seconds):
                        done.append(number)
                self.spool.remove(done)
                done.clear()

    def _replay(self, to: Destination, number: int, call: Call, seconds: float, tries: int = 3) -> bool:
        """Returns whether the write is done with, and not set aside."""
        try:
            result = self.send(to, call, call.seconds(seconds), number)
            if result.get("deleted") == 0 and not call.arguments.get("everything"):
                raise AnchorError(
                    "not_found", f"Nothing was forgotten: {call.targets[0]!r} is unknown, or gone already."
                )
        except AnchorError as error:
            if error.code == "conflict" and tries > 1:  # perhaps only a deadlock
                return self._replay(to, number, call, seconds, tries - 1)
            if error.code in _REFUSALS:
                log.warning("A queued %s was refused and is set aside. %s", call.name, error)
                self.spool.set_aside(number, f"{call.name}: {error}")
                return False
            if error.code != "forgotten":
                raise
        return True

    def _stand_in(
        self, to: Destination, call: Call, said: datetime, known: list[str], error: AnchorError
    ) -> Json | None:
        if call.is_spooled:
            late = {"at": call.caller.at or said, "late": True, "queued_with": to.queued_with}
            try:
                place = self.spool.add(to.queue, replace(call, caller=call.caller.model_copy(update=late)))
            except AnchorError as second:
                raise AnchorError(second.code, f"{error} Nor could this be queued. {second}") from None
            if call.is_purge:
                self.spool.purge(to.queue, bool(to.queued_with), Erasing(call, known), place)
            if call.retracts:
                self.copies.clear()
            self._heartbeat.repair(to.queue, lambda: self._drain(to))
            return {"queued": True}
        if call.name == "memory_status" and call.is_owner and any(self.report(to.queue)):
            unknown: Json = {name: {} for name in ("counts", "skips", "rejected", "queues")}
            return self._with_spool(to, unknown | {"warnings": [error.message]})
        if call.is_cached and (copy := self.copies.find(to.queue, call)):
            return _marked(call, copy)
        return None

    def _with_spool(self, to: Destination, status: Json) -> Json:
        counts, warnings = self.report(to.queue)
        return status | {"queues": status["queues"] | counts, "warnings": status["warnings"] + warnings}


def _marked(call: Call, copy: Json) -> Json:
    marked = copy | {"cached": True}
    if "results" in copy:
        marked["results"] = [hit | {"cached": True} for hit in copy["results"]]
    elif call.name == "recall_context":  # The model sees only the text.
        marked["text"] = copy["text"].replace("\n", f"\n{_CACHED_NOTE}\n", 1)
    return marked
