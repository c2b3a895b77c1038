"""One OpenClaw agent's memory and the files that feed it."""

import logging
import threading
from pathlib import Path

from anchor.errors import AnchorError
from anchor.importing import import_path
from anchor.memory import Memory
from anchor.openclaw.bridge.capture import Capture
from anchor.openclaw.options import Options
from anchor.openclaw.owners import Owners
from anchor.openclaw.takeover import digest, stamp_of, take_over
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
            _report(take_over(self.memory, self.workspace, cleanup).problems)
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
        state = {digest(folder): digest([stamp_of(file) for file in files])}
        if not state.items() <= self.memory.call("file_stamps", {})["stamps"].items():
            report = import_path(
                self.memory, folder, owners=owners, agent=self.name, deleted=False, exclude=exclude
            )
            _report(report.problems)
            self.memory.call("file_stamps", {"imported": state})


def _report(problems: list[str]) -> None:
    for problem in problems:
        log.warning("%s", problem)
