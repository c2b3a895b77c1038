"""Write the owner's memories and daily notes back into a workspace, as OpenClaw's file memory has them."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from anchor.files import new_backup_folder, read_exactly, replace_file
from anchor.masking import mask
from anchor.openclaw.takeover import BACKUPS, MEMORY_FILE, STUB, leads_outside, take_over, workspace_lock
from anchor.readers import files, layout, markdown

if TYPE_CHECKING:
    from anchor.memory import Memory

Entry = dict[str, Any]

_BATCH = 100
_DEEPLY_NESTED = re.compile(r"^[-*+>\d.) \t]{90}", re.MULTILINE)


class WrittenBack(NamedTuple):
    memories: int
    notes: int
    remarks: list[str]


def write_back(memory: Memory, workspace: Path) -> WrittenBack:
    """Add to each file what it lacks. One that holds forgotten or outdated text is written afresh."""
    writer = _Writer(memory, workspace, take_over(memory, workspace, cleanup=False, again=True).problems)
    on_disk: dict[str, list[Path]] = defaultdict(list)
    for path in filter(writer.was_imported, layout.note_files(workspace)):
        day = layout.day_of(path)
        on_disk[f"memory/{day}.md" if day else MEMORY_FILE].append(path)
    entries: dict[str, list[Entry]] = defaultdict(list)
    entries[MEMORY_FILE] = sorted(_own(memory, "memory"), key=lambda entry: -entry["importance"])
    for entry in _own(memory, "daily"):
        entries[entry["path"]].append(entry)
    added = {name: writer.write(name, entries[name], on_disk[name]) for name in sorted({*entries, *on_disk})}
    return WrittenBack(added.pop(MEMORY_FILE), sum(map(bool, added.values())), writer.remarks)


class _Writer:
    def __init__(self, memory: Memory, workspace: Path, problems: list[str]) -> None:
        self._memory, self._workspace, self._problems = memory, workspace, problems
        self.remarks = list(problems)

    def was_imported(self, path: Path) -> bool:
        return not any(problem.startswith(f"{path}:") for problem in self._problems)

    def write(self, name: str, entries: list[Entry], sources: list[Path]) -> int:
        """`sources` are the imported files whose text counts as this one's. Returns the entries added."""
        path = self._workspace / name
        day = layout.day_of(path)
        texts = {source: files.read_text(source) for source in sources}
        blocks = {source: _block_keys(text, day) for source, text in texts.items()}
        stale = _stale(set().union(*blocks.values()), entries)
        for source in sources:
            if source != path and blocks[source] & stale:
                self._prune(source, texts[source], stale)
        old = texts.get(path, "")
        kept = old.replace(STUB, "")
        if blocks.get(path, set()) & stale:
            kept, blocks[path] = "", set()
        present = set().union(*blocks.values())
        missing = [entry for entry in entries if not (present and _is_present(entry, present))]
        if missing or kept != old:
            heading = day or "Long-term memory"
            addition = _render(heading, missing) if missing else ""
            self._mark_restored(name, addition)
            self._save(
                name, f"{kept.rstrip()}\n\n{addition}" if kept.strip() and addition else addition or kept
            )
        return len(missing)

    def _prune(self, path: Path, text: str, stale: set[str]) -> None:
        """Write a note on some topic again without its stale blocks, which the host would still search."""
        name, day = path.relative_to(self._workspace).as_posix(), layout.day_of(path)
        live = [block._asdict() for block in markdown.blocks(text, day) if _key(block.content) not in stale]
        pruned = _render(day or (live and live[0]["title"]) or path.stem, live) if live else ""
        self._mark_restored(name, pruned)
        self._save(name, pruned)

    def _mark_restored(self, name: str, text: str) -> None:
        """Markdown does not read back word for word, so the next import would not know these blocks."""
        day = layout.day_of(Path(name))
        contents = [block.content for block in markdown.blocks(text, day)]
        daily = {"daily": f"memory/{day}.md"} if day else {}
        for start in range(0, len(contents), _BATCH):
            self._memory.call("mark_restored", {"contents": contents[start : start + _BATCH], **daily})

    def _save(self, name: str, text: str) -> None:
        path = self._workspace / name
        with workspace_lock(self._workspace):
            if leads_outside(path, self._workspace) or not self.was_imported(path):
                self.remarks.append(
                    f"{path} is left as it is. What belongs in it is in {self._backups / name}."
                )
                path = self._backups / name
            elif path.is_file():
                replace_file(self._backups / name, read_exactly(path))
            replace_file(path, text)

    @cached_property
    def _backups(self) -> Path:
        return new_backup_folder(self._workspace / BACKUPS)


def _own(memory: Memory, corpus: str) -> Iterator[Entry]:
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
    if _DEEPLY_NESTED.search(content):  # the reader would refuse the whole file
        content = f"~~~~~~~~\n{content}\n~~~~~~~~"
    gap = "\n" if content.startswith(("```", "~~~")) else " "
    return "- " + textwrap.indent(f"({label}){gap}{content}" if label else content, "  ").lstrip() + "\n"


def _is_present(entry: Entry, present: set[str]) -> bool:
    if _key(entry["content"]) in present:
        return True
    return bool(written := _block_keys(_bullet(entry))) and written <= present


def _stale(keys: set[str], entries: list[Entry]) -> set[str]:
    """Those of `keys` that are no entry's text, nor a part of it as an earlier undo wrote it."""
    unknown = keys and keys - {_key(entry["content"]) for entry in entries}
    return unknown and unknown.difference(*(_block_keys(_bullet(entry)) for entry in entries))


def _block_keys(text: str, day: str | None = None) -> set[str]:
    return {_key(block.content) for block in markdown.blocks(text, day)}


def _key(content: str) -> str:
    return " ".join(mask(content)[0].split())
