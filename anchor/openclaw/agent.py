"""One OpenClaw agent's memory and the files that feed it."""

import hashlib
import logging
import threading
from pathlib import Path

from anchor.importing import import_path
from anchor.memory import Memory
from anchor.openclaw.capture import Capture
from anchor.openclaw.options import Options
from anchor.openclaw.owners import Owners
from anchor.openclaw.takeover import take_over
from anchor.readers.layout import transcript_files

_FILES_SESSION = "transcript-files"  # has no messages, only a cursor

log = logging.getLogger(__name__)


class Agent:
    def __init__(self, name: str, workspace: Path, memory: Memory, options: Options) -> None:
        self.name, self.workspace, self.memory = name, workspace, memory
        self.capture = Capture(memory, name, options)
        self._options = options
        self._importing = threading.Lock()
        self._reported: set[str] = set()

    def import_notes(self) -> None:
        """Take in what was written to MEMORY.md and memory/. With nothing new, it only stats the files."""
        with self._importing:
            cleanup = self._options.import_.cleanup_memory_md_after_import
            self._report(take_over(self.memory, self.workspace, cleanup).problems)

    def import_transcripts(self, state_dir: Path, owners: Owners) -> None:
        """Take in the JSONL transcripts of older hosts. A conversation that the user deleted stays out."""
        folder = state_dir / "agents" / self.name / "sessions"
        files = [(file.name, file.stat().st_size) for file in transcript_files(folder, deleted=False)]
        # Reading them again would change nothing, but would slow every start down.
        fingerprint = hashlib.sha256(ascii(files).encode()).hexdigest()
        if not files or self.capture.cursor(_FILES_SESSION) == fingerprint:
            return
        exclude = self._options.exclude_providers
        report = import_path(
            self.memory, folder, owners=owners, agent=self.name, deleted=False, exclude=exclude
        )
        self._report(report.problems)
        self.capture.store(_FILES_SESSION, None, [], fingerprint, owners)

    def _report(self, problems: list[str]) -> None:
        for problem in set(problems) - self._reported:
            log.warning("%s", problem)
        self._reported.update(problems)
