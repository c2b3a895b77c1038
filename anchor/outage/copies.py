"""Earlier answers, for when there is no new one: recalls in this process's memory, snapshots on disk."""

import hashlib
import json
import os
import threading
import time
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path

from pydantic_core import to_json

from anchor.files import replacing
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
    """Each forgetting on this machine starts a new era, in which no copy of an earlier one counts.

    The era is the length of a file, so that every process can tell it with one `stat`.
    """

    def __init__(self, folder: Path, ttl_seconds: float) -> None:
        self._folder, self._ttl = folder, ttl_seconds
        self._eras = str(folder / "era")
        self._recalls: OrderedDict[str, tuple[float, Json]] = OrderedDict()
        self._snapshots: dict[str, int] = {}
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
        with suppress(OSError):  # A home that cannot be written holds no copies.
            with (private_folder(self._folder) / "era").open("ab") as eras:
                eras.write(b".")
            for file in self._folder.glob("*snapshot-*"):  # drafts too
                file.unlink(missing_ok=True)

    def keep(self, scope: str, call: Call, result: Json, era: int) -> None:
        """`era` is from before the call, whose answer a forgetting may have overtaken."""
        if call.caller.incognito or era != self.era():
            return
        key = _key(scope, call)
        if call.name == "memory_snapshot":
            if self._snapshots.get(key) != hash(result["text"]):
                self._snapshots[key] = hash(result["text"])
                with suppress(OSError):
                    self._write(self._file(key, era), result, era)
        elif self._ttl:
            with self._lock:
                if era == self._era:
                    self._recalls[key] = time.time(), result
                    self._recalls.move_to_end(key)
                if len(self._recalls) > _MOST_RECALLS:
                    self._recalls.popitem(last=False)

    def find(self, scope: str, call: Call) -> Json | None:
        era, key = self.era(), _key(scope, call)
        if call.name == "memory_snapshot":
            with suppress(OSError, ValueError):
                return dict(json.loads(self._file(key, era).read_bytes()))
        at, result = self._recalls.get(key, (0, None))
        return result if time.time() - at < self._ttl else None

    def _file(self, key: str, era: int) -> Path:
        return self._folder / f"snapshot-{era}-{key}.json"

    def _write(self, file: Path, result: Json, era: int) -> None:
        private_folder(self._folder)
        with replacing(file) as draft:
            draft.write(to_json(result))
        if era != self.era():
            file.unlink()


def _key(scope: str, call: Call) -> str:
    arguments = call.arguments
    if call.name == "recall_context":
        arguments = arguments | {"session": None, "live_since": None}
    audience = call.caller.model_dump_json(exclude=_OF_THE_TURN)
    return hashlib.sha256(to_json([scope, call.name, arguments, audience])).hexdigest()[:32]
