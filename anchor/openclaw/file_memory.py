"""Write the owner's memories and daily notes back into a workspace, as OpenClaw's file memory has them."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anchor.masking import mask
from anchor.openclaw.files import new_backup_folder, read_exactly, replace_file
from anchor.openclaw.takeover import BACKUPS, MEMORY_FILE, STUB, leads_outside, take_over, workspace_lock
from anchor.readers import files, layout, markdown

if TYPE_CHECKING:
    from anchor.memory import Memory

Entry = dict[str, Any]

_BATCH = 100


@dataclass
class WrittenBack:
    memories: int = 0
    notes: int = 0
    remarks: list[str] = field(default_factory=list)


def write_back(memory: "Memory", workspace: Path) -> WrittenBack:
    """Add to each file what it lacks. One that holds forgotten or outdated text is written afresh."""
    problems = take_over(memory, workspace, cleanup=False, again=True).problems
    writer = _Writer(memory, workspace, WrittenBack(remarks=problems))
    on_disk: dict[str, list[Path]] = defaultdict(list)
    for path in layout.note_files(workspace):
        if not any(problem.startswith(f"{path}:") for problem in problems):
            on_disk[layout.daily_note(path) or MEMORY_FILE].append(path)
    entries: dict[str, list[Entry]] = defaultdict(list)
    entries[MEMORY_FILE] = sorted(_own(memory, "memory"), key=lambda m: -m["importance"])
    for entry in _own(memory, "daily"):
        entries[entry["path"]].append(entry)
    for name in sorted({*entries, *on_disk}):
        added = writer.write(name, entries[name], on_disk[name])
        if name == MEMORY_FILE:
            writer.result.memories = added
        else:
            writer.result.notes += bool(added)
    return writer.result


class _Writer:
    def __init__(self, memory: "Memory", workspace: Path, result: WrittenBack) -> None:
        self._memory, self._workspace, self.result = memory, workspace, result

    def write(self, name: str, entries: list[Entry], sources: list[Path]) -> int:
        """`sources` are the imported files whose text counts as this one's. Returns the entries added."""
        path = self._workspace / name
        texts = {source: files.read_text(source) for source in sources}
        old = texts.pop(path, "")
        kept = old.replace(STUB, "") if _is_live(old, entries) else ""
        present = {_key(block.content) for text in (kept, *texts.values()) for block in markdown.blocks(text)}
        missing = [entry for entry in entries if not _is_present(entry, present)]
        if not missing and kept == old:
            return 0
        heading = "Long-term memory" if name == MEMORY_FILE else Path(name).stem
        addition = _render(heading, missing) if missing else ""
        text = "\n\n".join(filter(None, [kept.rstrip(), addition]))
        self._mark_restored(name, addition)
        self._save(name, text)
        return len(missing)

    def _mark_restored(self, name: str, text: str) -> None:
        """Markdown does not read back word for word, so the next import would not know these blocks."""
        contents = [block.content for block in markdown.blocks(text)]
        daily = {} if name == MEMORY_FILE else {"daily": name}
        for start in range(0, len(contents), _BATCH):
            self._memory.call("mark_restored", {"contents": contents[start : start + _BATCH], **daily})

    def _save(self, name: str, text: str) -> None:
        path = self._workspace / name
        with workspace_lock(self._workspace):
            if leads_outside(path, self._workspace):
                link, path = path, self._backups / name
                self.result.remarks.append(f"{link} leads out of the workspace, so its text is in {path}.")
            elif path.is_file():
                replace_file(self._backups / name, read_exactly(path))
            replace_file(path, text)

    @cached_property
    def _backups(self) -> Path:
        return new_backup_folder(self._workspace / BACKUPS)


def _own(memory: "Memory", corpus: str) -> Iterator[Entry]:
    """Only the owner's: OpenClaw shows these files to the model as the owner's own words."""
    page = memory.call("memory_list", {"corpus": corpus})["memories"]
    while page:
        yield from (entry for entry in page if entry["audience"] == "owner")
        page = memory.call("memory_list", {"corpus": corpus, "after": page[-1]["id"]})["memories"]


def _render(heading: str, entries: list[Entry]) -> str:
    sections: dict[str, list[str]] = {f"# {heading}": []}
    for entry in entries:
        title = " ".join((entry.get("title") or "").split())
        sections.setdefault(f"# {heading}" if title in ("", heading) else f"## {title}", []).append(
            _bullet(entry)
        )
    return "\n".join(f"{title}\n\n{''.join(bullets)}".rstrip() + "\n" for title, bullets in sections.items())


def _bullet(entry: Entry) -> str:
    notes = [entry.get("canonicalKey"), entry.get("expiresAt") and f"until {entry['expiresAt'][:10]}"]
    label = ", ".join(" ".join(note.split()) for note in notes if note)
    content = entry["content"].strip()
    gap = "\n" if content.startswith(("```", "~~~")) else " "
    return "- " + textwrap.indent(f"({label}){gap}{content}" if label else content, "  ").lstrip() + "\n"


def _written_keys(entry: Entry) -> set[str]:
    return {_key(block.content) for block in markdown.blocks(_bullet(entry))}


def _is_present(entry: Entry, present: set[str]) -> bool:
    if not present or _key(entry["content"]) in present:
        return bool(present)
    return bool(written := _written_keys(entry)) and written <= present


def _is_live(text: str, entries: list[Entry]) -> bool:
    """Whether every block of `text` is still one of `entries`."""
    unknown = {_key(block.content) for block in markdown.blocks(text)} - {_key(e["content"]) for e in entries}
    return not unknown or not unknown.difference(*map(_written_keys, entries))


def _key(content: str) -> str:
    return " ".join(mask(content)[0].split())
