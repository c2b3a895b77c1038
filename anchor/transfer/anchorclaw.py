"""Reads one workspace of an AnchorClaw database, and only reads."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from psycopg import sql
from psycopg.rows import dict_row

from anchor.database import open_database
from anchor.database.pool import Connection
from anchor.errors import AnchorError
from anchor.importing import Report, note_calls
from anchor.json_data import Json
from anchor.masking import mask
from anchor.operations.base import MAX_CONTENT
from anchor.readers.splitting import parts
from anchor.transfer import archive

if TYPE_CHECKING:
    from anchor.memory import Memory

_TYPES = {"fact": "fact", "profile": "identity"}
_SCHEMAS = """select n.nspname as name from pg_class as c join pg_namespace as n on n.oid = c.relnamespace
    where c.relname = 'memory_items' and c.relkind = 'r' order by pg_table_is_visible(c.oid) desc"""
_WORKSPACES = """select w.id::text, w.name, w.metadata ->> 'agent_id' as agent,
      array(select i.external_id from user_identities as i where i.user_id = w.user_id) as users
    from workspaces as w order by w.created_at"""
_ITEMS = """select to_jsonb(i) as item from memory_items as i
    where i.workspace_id = %s order by i.created_at, i.id"""
# An upsert overwrites its row, so earlier texts are in the audit log alone.
_VERSIONS = """select a.item_id::text,
      a.before || jsonb_build_object('id', a.id, 'valid_until', a.created_at) as item
    from memory_audit_log as a join memory_items as i on i.id = a.item_id
    where i.workspace_id = %s and a.operation = 'update' and a.before ->> 'content' <> a.after ->> 'content'
    order by a.created_at"""
_NOTES = {
    "memory_daily_entries": """select path, content from memory_daily_entries
        where workspace_id = %s order by path""",
    "memory_events": """select distinct on (1) metadata ->> 'legacy_file' as path, content
        from memory_events where workspace_id = %s and event_type = 'import' and metadata ? 'legacy_file'
        order by 1, created_at desc""",
}


@dataclass
class _Source:
    items: list[Json]
    versions: list[Json]
    notes: list[Json]


def import_anchorclaw(memory: Memory, url: str, report: Report, workspace: str | None = None) -> None:
    """`workspace` is AnchorClaw's name or id for it; by default the name that `memory` has."""
    with open_database(url) as database, database.connection() as connection, connection.transaction():
        source = _read(connection, database.describe(), memory, workspace)
    memory.database  # noqa: B018 (a remote memory is refused before anything is written)
    for note in source.notes:
        for arguments in note_calls(note["content"], note["path"]):
            report.add(memory.live().call("import_blocks", arguments))

    live = {item["content"] for item in source.items if not _is_deleted(item)}
    # AnchorClaw stores a text twice, so a deletion may have removed only the double.
    items = [item for item in source.items if not (_is_deleted(item) and item["content"] in live)]
    rows = ({"table": "entries", "row": row} for row in _entries(items, source.versions, report))
    with archive.transaction(memory) as connection:
        state = archive.merge(connection, rows)
        for item in filter(_is_deleted, items):
            # As of then, so that it covers the talk that it came from and nothing said since.
            archive.enter(connection, memory, late=True, at=item.get("deleted_at") or item["updated_at"])
            for part, _ in _parts(item):
                connection.execute("select anchor.memory_forget(%s)", [part])
    archive.count(memory, state, report)
    if deleted := sum(map(_is_deleted, items)):
        report.notes.append(f"Deleted in AnchorClaw, and so forgotten here: {deleted:,}.")
    report.notes.append("AnchorClaw only indexes transcripts. Import them from OpenClaw's sessions folder.")


def _read(connection: Connection, place: str, memory: Memory, workspace: str | None) -> _Source:
    connection.execute("set transaction isolation level repeatable read, read only")

    def fetch(query: str, *params: Any) -> list[Json]:
        return connection.cursor(row_factory=dict_row).execute(query.encode(), params or None).fetchall()

    if not (schemas := fetch(_SCHEMAS)):
        raise AnchorError("not_found", f"AnchorClaw's tables are not in {place}. Name its database.")
    connection.execute(sql.SQL("set local search_path = {}").format(sql.Identifier(schemas[0]["name"])))
    connection.execute("set local timezone = 'UTC'")
    chosen = _choose(fetch(_WORKSPACES), memory, workspace)
    notes: dict[str, Json] = {}
    for table, query in _NOTES.items():
        if fetch("select from pg_class where oid = to_regclass(%s)", table):
            notes = {note["path"]: note for note in fetch(query, chosen)} | notes
    return _Source(
        [row["item"] for row in fetch(_ITEMS, chosen)], fetch(_VERSIONS, chosen), [*notes.values()]
    )


def _choose(workspaces: list[Json], memory: Memory, wanted: str | None) -> str:
    named = [each for each in workspaces if (wanted or memory.workspace) in (each["name"], each["id"])]
    found = (
        [each for each in named if memory.user in each["users"]] or named or ([] if wanted else workspaces)
    )
    if len(found) != 1:
        listed = "".join(f"\n  {each['id']}  agent {each['agent'] or 'unknown'}" for each in workspaces[:50])
        raise AnchorError(
            "not_found", f"Choose AnchorClaw's workspace with --from, by its folder or its id:{listed}"
        )
    return str(found[0]["id"])


def _is_deleted(item: Json) -> bool:
    return bool(item["status"] == "deleted" or item.get("deleted_at"))


def _entries(items: list[Json], versions: list[Json], report: Report) -> Iterator[Json]:
    # A key was unique for each type and namespace. The latest keeps it.
    by_age = sorted(items, key=lambda item: item["updated_at"])
    holders = {i["canonical_key"]: i["id"] for i in by_age if i["status"] == "active" and not _is_deleted(i)}
    for item in items:
        key = item["canonical_key"]
        if _is_deleted(item):
            key = f"anchorclaw:{item['id']}"  # so that it merges with no live memory
        elif key and (holders.get(key) != item["id"] or key.startswith("wiki/") or len(key) > 256):
            key = f"anchorclaw:{item['id']}:{key}"
        for part, content in _parts(item):
            own = {"id": part, "canonical_key": mask(key)[0][:256] if key and part == item["id"] else None}
            yield _entry(item, content, report) | own
    heads = {item["id"] for item in items}
    for version in versions:
        if version["item_id"] in heads:
            for part, content in _parts(version["item"]):
                row = _entry(version["item"], content, report)
                lines = row["content"].count("\n") + 1 + bool(row["title"])
                yield row | {
                    "id": part,
                    "corpus": "history",
                    "head_id": version["item_id"],
                    "last_line": lines,
                }


def _parts(item: Json) -> Iterator[tuple[str, str]]:
    """The ids and texts of an item, which is cut only if it is too long for one memory."""
    content = item["content"]
    for n, part in enumerate([content] if len(content) < MAX_CONTENT * 0.9 else parts(mask(content)[0])):
        if part.strip():
            yield str(uuid.uuid5(uuid.UUID(item["id"]), str(n))) if n else item["id"], part


def _entry(item: Json, content: str, report: Report) -> Json:
    content, masked = mask(content)
    report.masked += masked
    title = item.get("title") or ""
    if item["content"].lstrip().startswith(title.removesuffix("…")):
        title = ""  # AnchorClaw's default, the first line
    at = item.get("updated_at") or item["valid_until"]
    ends = [item.get("valid_until"), item.get("expires_at")]
    if item.get("status") in ("superseded", "archived", "pending_review"):
        ends.append(at)
    return {
        **dict.fromkeys(("position", "first_line", "last_line"), 1),
        **{"corpus": "memory", "audience": "owner", "from_owner": True, "shared": False, "pinned": False},
        "at": at,
        "updated_at": at,
        "expires_at": min(filter(None, ends), default=None),
        "version": item.get("version", 1),
        "importance": item.get("importance", 50),
        "type": _TYPES.get(item["type"], "note"),
        "tags": [mask(tag)[0][:64] for tag in item.get("tags", [])[:32]],
        "source": "AnchorClaw's database",
        "title": mask(title)[0][:1000] or None,
        "content": content,
    }
