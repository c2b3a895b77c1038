"""Import OpenClaw's notes and transcripts. Files are only read, and importing again adds only what is new."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from tqdm import tqdm

from anchor.errors import AnchorError
from anchor.json_data import Json
from anchor.openclaw import host_config
from anchor.openclaw.owners import Owners, group_of
from anchor.readers import files, layout, markdown, transcript

if TYPE_CHECKING:
    from anchor.memory import Memory

_BATCH_ITEMS = 1_000
_BATCH_CHARS = 500_000
_LISTED_LINES = 20
_NOTE_SUFFIXES = (".md", ".markdown", ".txt")
# The host's session-memory hook saves the end of any conversation as a note that begins like this.
_SAVED_SESSION = re.compile(r"# Session: .*\s+- \*\*Session Key\*\*: (\S+)")


@dataclass
class Report:
    """`problems` name what could not be imported; `notes` name what was left out on purpose."""

    files: int = 0
    stored: int = 0
    skipped: int = 0
    masked: int = 0
    skipped_by: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, result: Json) -> None:
        self.stored += result["stored"]
        self.skipped += result["skipped"]
        self.masked += result.get("masked", 0)
        self.skipped_by.update(result.get("skippedBy", {}))

    @contextmanager
    def reading(self, file: Path) -> Iterator[None]:
        """What is wrong with one file is noted, and stops no other."""
        try:
            yield
            self.files += 1
        except OSError as error:
            self.problems.append(f"{file}: {error.strerror}")
        except AnchorError as error:
            if error.code not in ("invalid_input", "too_large", "conflict"):
                raise
            self.problems.append(f"{file}: {error}")

    def wire(self) -> Json:
        return {"skippedBy" if name == "skipped_by" else name: value for name, value in vars(self).items()}


def import_path(
    memory: Memory,
    path: Path | str,
    *,
    workspace: Path | None = None,
    agent: str | None = None,
    session_key: str | None = None,
    owners: Owners | None = None,
    deleted: bool = True,
    exclude: Collection[str] = (),
    progress: bool = False,
    report: Report | None = None,
) -> Report:
    """Import a Markdown file, a transcript, or a workspace, sessions or state folder.

    `workspace` is the folder that a single note belongs to, and must not lead out of. `owners` defaults to
    those in OpenClaw's configuration. With `deleted` off, a folder's deleted sessions stay out. What is wrong
    with one file or line goes into the report, and the rest is imported.
    """
    path, report = Path(path).expanduser(), report or Report()
    if not path.exists():
        raise AnchorError(
            "not_found", f"{path} does not exist. Name a Markdown file, a transcript or a folder."
        )
    if path.is_dir() and session_key:
        raise AnchorError("invalid_input", "A session key describes one transcript. Name its file.")
    found = _in_folder(path, agent, deleted, report) if path.is_dir() else _named_file(path, report)
    root = path if path.is_dir() else workspace
    sizes = {file: file.stat().st_size for file in found if is_inside(file, root, report)}
    bar = tqdm(
        total=sum(sizes.values()), unit="B", unit_scale=True, leave=False, disable=not progress or None
    )
    with bar, ThreadPoolExecutor(1) as sender:
        importer = _Importer(memory.live(), report, sender, owners, exclude)
        for file, size in sizes.items():
            advance = partial(_advance, bar, bar.n)
            with report.reading(file):
                if layout.is_transcript(file):
                    importer.transcript(file, agent, session_key, advance)
                else:
                    importer.note(file, root)
            advance(size)
    return report


def _advance(bar: tqdm[NoReturn], file_start: float, position: int) -> None:
    bar.update(file_start + position - bar.n)


def _named_file(path: Path, report: Report) -> list[Path]:
    if layout.is_by_product(path):
        report.problems.append(f"{path}: it repeats a transcript. Import the session's own .jsonl file.")
    elif layout.is_transcript(path) or {*_NOTE_SUFFIXES} & {*map(str.lower, path.suffixes)}:
        return [path]
    else:
        report.problems.append(f"{path}: neither Markdown (.md) nor a transcript (.jsonl, .jsonl.zst)")
    return []


def _in_folder(folder: Path, agent: str | None, deleted: bool, report: Report) -> list[Path]:
    found = layout.markdown_files(folder) if folder.resolve().name == "memory" else layout.note_files(folder)
    found += layout.transcript_files(folder, deleted) + layout.transcript_files(folder / "sessions", deleted)
    if agents := sorted(path.parent.name for path in folder.glob("agents/*/sessions")):
        # Each agent has a workspace of its own, and must not come to read another's conversations.
        chosen = agent or (agents[0] if len(agents) == 1 else "main")
        found += layout.note_files(folder / ("workspace" if chosen == "main" else f"workspace-{chosen}"))
        found += layout.transcript_files(folder / "agents" / chosen / "sessions", deleted)
        report.notes += [
            f"Agent {other} was left out. Import it with --agent {other}."
            for other in agents
            if other != chosen
        ]
    if not found:
        report.notes.append(
            f"{folder} has no MEMORY.md, memory/ or transcripts. Name other notes, as in {folder}/*.md"
        )
    return found


def is_inside(file: Path, root: Path | None, report: Report) -> bool:
    if not file.is_file():
        report.problems.append(f"{file}: not a regular file")
    elif root and not file.resolve().is_relative_to(root.resolve()):
        report.problems.append(f"{file}: a link leads out of {root}. To import its target, name that file.")
    else:
        return True
    return False


class _Importer:
    def __init__(
        self,
        memory: Memory,
        report: Report,
        sender: ThreadPoolExecutor,
        owners: Owners | None,
        exclude: Collection[str],
    ):
        self._memory = memory
        self._exclude = exclude
        self._report = report
        self._sender = sender
        self._owners = cache(lambda: owners or Owners.from_config(host_config.read_config()))
        self._session_keys = cache(layout.session_keys)

    def note(self, file: Path, root: Path | None) -> None:
        text = files.read_text(file)
        if (saved := _SAVED_SESSION.match(text)) and group_of(saved[1]):
            self._report.notes.append(f"{file} was left out: it quotes a group. Its transcript has the same.")
            return
        source = file.relative_to(root).as_posix() if root and file.is_relative_to(root) else file.name
        self._send("import_blocks", note_calls(text, source))

    def transcript(
        self, file: Path, agent: str | None, key: str | None, advance: Callable[[int], None]
    ) -> None:
        bad_lines = 0

        def report_line(number: int, reason: str) -> None:
            nonlocal bad_lines
            bad_lines += 1
            if bad_lines <= _LISTED_LINES:
                self._report.problems.append(f"{file}:{number}: {reason}")

        with file.open("rb") as raw:
            events = files.read_events(raw, files.is_compressed(file), report_line)
            first = next(events, None)
            if first is None:
                return
            if first is not transcript.GAP and "type" not in first:
                raise AnchorError("invalid_input", "not an OpenClaw transcript: its first line has no `type`")
            session = str(
                (first["type"] == "session" and first.get("id")) or file.name.partition(".jsonl")[0]
            )
            key = key or self._session_keys(file.parent).get(session)
            call = {
                "session": session,
                "sessionKey": key,
                "agent": agent or layout.agent_of(file, key) or "main",
            }
            messages = transcript.messages(
                chain([first], events), session_key=key, owners=self._owners(), exclude=self._exclude
            )
            calls = (call | {"messages": batch} for batch in batches(messages, "text"))
            self._send("retain", calls, lambda: None if raw.closed else advance(raw.tell()))
        if bad_lines > _LISTED_LINES:
            self._report.problems.append(f"{file}: {bad_lines - _LISTED_LINES:,} more lines are unreadable")

    def _send(self, operation: str, calls: Iterable[Json], sent: Callable[[], None] = lambda: None) -> None:
        """Make the calls in order, reading the next one's input while the database works."""
        pending: Future[Json] | None = None
        try:
            for arguments in calls:
                previous, pending = pending, None
                if previous:
                    self._report.add(previous.result())
                pending = self._sender.submit(self._memory.call, operation, arguments)
                sent()
        finally:
            if pending:
                self._report.add(pending.result())


def note_calls(text: str, source: str) -> Iterator[Json]:
    """The inputs of `import_blocks` for a note, given its file's name."""
    day = layout.day_of(Path(source))
    blocks = (block._asdict() for block in markdown.blocks(text, day))
    for batch in batches(blocks, "content"):
        yield {"source": source, "daily": day and f"memory/{day}.md", "blocks": batch}


def batches(items: Iterable[Json], text_field: str) -> Iterator[list[Json]]:
    batch: list[Json] = []
    chars = 0
    for item in items:
        batch.append(item)
        chars += len(item[text_field])
        if len(batch) == _BATCH_ITEMS or chars >= _BATCH_CHARS:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch
