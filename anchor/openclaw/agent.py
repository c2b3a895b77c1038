"""One OpenClaw agent's memory and the files that feed it."""

import hashlib
import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from anchor.errors import AnchorError
from anchor.importing import import_path
from anchor.memory import Memory
from anchor.openclaw.capture import Capture
from anchor.openclaw.options import Options
from anchor.openclaw.owners import Owners
from anchor.openclaw.takeover import BACKUPS, take_over
from anchor.readers.layout import transcript_files

_IMPORT_WAIT_SECONDS = 1

log = logging.getLogger(__name__)


class Agent:
    def __init__(self, name: str, workspace: Path, memory: Memory, options: Options) -> None:
        self.name, self.workspace, self.memory = name, workspace, memory
        self.capture = Capture(memory, name)
        self._options = options
        self._importing = threading.Lock()

    def import_notes(self) -> None:
        """Take in what was written to MEMORY.md and memory/. With nothing new, it only stats the files."""
        # A turn goes on with what has arrived so far while years of notes are being imported.
        if not self._importing.acquire(timeout=_IMPORT_WAIT_SECONDS):
            return
        try:
            cleanup = self._options.import_.cleanup_memory_md_after_import
            places = [self.workspace / name for name in ("MEMORY.md", "memory.md", "memory", BACKUPS)]
            state = [cleanup, *(stamp for place in places for stamp in _stamps(place))]
            self._once("note-files", state, lambda: take_over(self.memory, self.workspace, cleanup).problems)
        except AnchorError as error:
            # In an outage the files can wait, and a key that only reads can still serve the call.
            if error.code not in ("unavailable", "forbidden"):
                raise
        finally:
            self._importing.release()

    def import_transcripts(self, state_dir: Path, owners: Owners) -> None:
        """Take in the JSONL transcripts of older hosts. A conversation that the user deleted stays out."""
        folder, exclude = state_dir / "agents" / self.name / "sessions", self._options.exclude_providers
        if not (files := transcript_files(folder, deleted=False)):
            return
        self._once(
            "transcript-files",
            [stamp for file in files for stamp in _stamps(file)],
            lambda: (
                import_path(
                    self.memory, folder, owners=owners, agent=self.name, deleted=False, exclude=exclude
                ).problems
            ),
        )

    def _once(self, name: str, state: object, read: Callable[[], list[str]]) -> None:
        """Read files unless the database has them in this state. The mark is an empty session's cursor."""
        fingerprint = hashlib.sha256(ascii(state).encode()).hexdigest()
        if self.capture.bookmark(name).get("cursor") != fingerprint:
            for problem in read():
                log.warning("%s", problem)
            self.capture.store(name, {"cursor": fingerprint}, [])


def _stamps(place: "Path | os.DirEntry[str]") -> Iterator[tuple[int, ...]]:
    """What changes when a file, or any file under a folder, is written, replaced or renamed."""
    with suppress(OSError):
        status = place.stat()
        yield status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if place.is_dir() and (isinstance(place, Path) or not place.is_symlink()):
            with os.scandir(place) as entries:
                for entry in entries:
                    yield from _stamps(entry)
