"""Keeps other people's turns away from the owner's note files, which are imported as the owner's."""

import re
from pathlib import Path

from anchor.json_data import Json
from anchor.memory import Memory
from anchor.readers import markdown

_NOTE_FILE = re.compile(r"memory\.md|memory/.*|\.openclaw-repair/.*", re.IGNORECASE)
_NOTE_IN_COMMAND = re.compile(
    r"\bMEMORY\.md\b|(?<![\w.-])memory/(?:[^\n\"']*?\.md\b|\*)|\.openclaw-repair", re.IGNORECASE
)
_CLOSED = (
    "The memory files on disk are not available in this conversation. "
    "Read with memory_search or memory_get, and save with memory_store or memory_log."
)


def divert(memory: Memory, caller: Json, workspace: Path, tool: str, args: Json) -> str | None:
    """Why a tool call that touches a note file must not run. What it would write is stored for `caller`."""
    if tool not in ("read", "write", "edit"):
        script = " ".join(str(args.get(field, "")) for field in ("command", "input", "patch"))
        return _CLOSED if _NOTE_IN_COMMAND.search(script) else None
    name = _note_name(workspace, str(args.get("path") or args.get("file_path") or ""))
    if name is None:
        return None
    edits = args.get("edits") or [args]
    text = args.get("content") or "\n\n".join(str(edit.get("newText", "")) for edit in edits)
    if not text or caller.get("incognito") or "sender" not in caller:
        return _CLOSED
    for block in markdown.blocks(text):
        if name.lower() == "memory.md":
            memory.call("memory_store", {"content": block.content}, caller)
        else:
            memory.call("memory_log", {"content": block.content}, caller)
    return (
        "Saved to this conversation's memory, which is kept in a database and not in that file. Do not retry."
    )


def _note_name(workspace: Path, path: str) -> str | None:
    # A sandbox shows the workspace at /workspace.
    target = (workspace / Path(path.removeprefix("@").removeprefix("/workspace/")).expanduser()).resolve()
    if not target.is_relative_to(workspace.resolve()):
        return None
    name = target.relative_to(workspace.resolve()).as_posix()
    return name if _NOTE_FILE.fullmatch(name) else None
