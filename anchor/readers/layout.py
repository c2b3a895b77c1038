"""Which files of an OpenClaw workspace or state folder hold memory, and what their names and index say."""

import json
import os
import re
from datetime import date
from pathlib import Path

from anchor.errors import AnchorError
from anchor.openclaw.owners import group_of
from anchor.readers.senders import as_object

_TRANSCRIPT = re.compile(r"(?i).+\.jsonl(?:\.(?:reset|deleted)\..+|\.zst)?")
_BY_PRODUCT = re.compile(r"\.(?:trajectory|checkpoint\..+|acp-stream)\.jsonl")
_DATED = re.compile(r"(\d{4}-\d\d-\d\d)(?!\d)")


def note_files(workspace: Path) -> list[Path]:
    """A workspace's MEMORY.md and the Markdown under memory/. AGENTS.md and its kin are instructions."""
    top = sorted(path for path in workspace.glob("*.md") if path.name in ("MEMORY.md", "memory.md"))
    return top + markdown_files(workspace / "memory")


def markdown_files(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if name.lower().endswith(".md") and name[0] != "."]
    return sorted(found)


def transcript_files(folder: Path, deleted: bool) -> list[Path]:
    return [
        path
        for path in sorted(folder.glob("*.jsonl*"))
        if is_transcript(path) and not is_by_product(path) and (deleted or ".jsonl.deleted." not in path.name)
    ]


def is_transcript(path: Path) -> bool:
    return _TRANSCRIPT.fullmatch(path.name) is not None


def is_by_product(path: Path) -> bool:
    """Trajectories and checkpoints repeat what the transcript beside them holds."""
    return _BY_PRODUCT.search(path.name) is not None


def day_of(path: Path) -> str | None:
    """The date of a daily note such as `2026-03-01-garden.md`."""
    try:
        dated = _DATED.match(path.name)
        return str(date.fromisoformat(dated[1])) if dated else None
    except ValueError:
        return None


def agent_of(transcript: Path, session_key: str | None) -> str | None:
    if named := re.match(r"agent:([^:]+):", session_key or ""):
        return named[1]
    folders = transcript.absolute().parts[-4:-1]
    return folders[1] if folders[::2] == ("agents", "sessions") else None


def session_keys(folder: Path) -> dict[str, str]:
    """The key of each session id in the folder's sessions.json. The key says whether it was a group."""
    index = folder / "sessions.json"
    try:
        entries = as_object(json.loads(index.read_bytes())) if index.is_file() else {}
    except ValueError, RecursionError:
        message = f"{index} is not JSON, and it says which sessions were groups. Repair it or move it away."
        raise AnchorError("invalid_input", message) from None
    keys: dict[str, str] = {}
    for key, entry in entries.items():
        session = str(as_object(entry).get("sessionId"))
        if as_object(entry).get("chatType") in ("group", "channel") and not group_of(key):
            key = f"unknown:group:{key}"
        if session not in keys or group_of(key):
            keys[session] = key
    return keys
