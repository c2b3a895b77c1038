"""Earlier answers, for when there is no new one: recalls in this process's memory, snapshots on disk."""

import hashlib
import json
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from pydantic_core import to_json

from anchor.files import replace_file
from anchor.json_data import Json
from anchor.outage.call import Call

_MOST_RECALLS = 512
# These change from turn to turn, and have no bearing on who may see what.
_OF_THE_TURN = {"at", "name", "session"}


def private_folder(folder: Path) -> Path:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


class Copies:
    """Each forgetting that this machine learns of starts a new era, in which no earlier copy counts.

    The era is the length of a file, so that every process can tell it with one `stat`.
    """

    def __init__(self, folder: Path, ttl_seconds: float) -> None:
        self._folder, self._ttl = folder, ttl_seconds
        self._eras = str(folder / "era")
        self._recalls: OrderedDict[str, tuple[float, Json]] = OrderedDict()
        self._snapshots: dict[str, int] = {}
        self._retractions: dict[Hashable, str] = {}
        self._era = 0
        self._lock = threading.Lock()

    def era(self) -> int:
        try:
            era = os.stat(self._eras).st_size  # noqa: PTH116 (runs in every read)
        except OSError:
            era = 0
        if era != self._era:
            with self._lock:
                self._era = era
                self._recalls.clear()
                self._snapshots.clear()
        return era

    def clear(self) -> None:
        with self._lock:
            self._recalls.clear()
            self._snapshots.clear()
        with suppress(OSError), (private_folder(self._folder) / "era").open("ab") as eras:
            eras.write(b".")
        with suppress(OSError):  # A full disk refuses the new era, but not this.
            for file in self._folder.glob("*snapshot-*"):  # drafts too
                file.unlink(missing_ok=True)

    def learn(self, scope: Hashable, retraction: str) -> None:
        """Every answer names its workspace's last retraction, and so does a snapshot's file."""
        if (known := self._retractions.get(scope)) != retraction:
            self._retractions[scope] = retraction
            kept = self._folder.glob(f"snapshot-*-{_hash(scope)}-*")
            if known or any(file.suffix != f".{_hash(retraction)}" for file in kept):
                self.clear()
                self.era()

    def texts_of(self, lookup: str | None) -> list[str]:
        """What this process has shown as the memory with that id, path or citation."""
        with self._lock:
            hits = [hit for _, result in self._recalls.values() for hit in result.get("results", ())]
        return [
            hit["snippet"]
            for hit in hits
            if lookup in (hit["id"], hit["path"], hit["citation"]) and hit["corpus"] == "memory"
        ]

    def keep(self, scope: Hashable, call: Call, result: Json) -> None:
        if call.caller.incognito:
            return
        era, key = self._era, _key(scope, call)
        if call.name == "memory_snapshot":
            if self._snapshots.get(key) != hash(result["text"]):
                self._snapshots[key] = hash(result["text"])
                file = self._folder / f"snapshot-{era}-{_hash(scope)}-{key}.{_hash(self._retractions[scope])}"
                with suppress(OSError):
                    private_folder(self._folder)
                    replace_file(file, json.dumps(result), private=True)
                    if era != self.era():
                        file.unlink()
        elif self._ttl:
            with self._lock:
                if era == self._era:
                    self._recalls[key] = time.time(), result
                    self._recalls.move_to_end(key)
                if len(self._recalls) > _MOST_RECALLS:
                    self._recalls.popitem(last=False)

    def find(self, scope: Hashable, call: Call) -> Json | None:
        era, key = self.era(), _key(scope, call)
        if call.name == "memory_snapshot":
            with suppress(OSError, ValueError, StopIteration):
                return dict(json.loads(next(self._folder.glob(f"snapshot-{era}-*-{key}.*")).read_bytes()))
        at, result = self._recalls.get(key, (0, None))
        return result if time.time() - at < self._ttl else None


def _key(scope: Hashable, call: Call) -> str:
    arguments = call.arguments
    if call.name == "recall_context":
        arguments = arguments | {"session": None, "live_since": None}
    audience = call.caller.model_dump_json(exclude=_OF_THE_TURN)
    return _hash([scope, call.name, arguments, audience])


def _hash(value: object) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()[:32]
