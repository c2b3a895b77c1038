"""A workspace as JSON Lines: a header, a line for each row, and a last line that counts them."""

import json
from collections.abc import Iterable, Iterator
from compression import zstd
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO, NoReturn, cast

from anchor.database import REVISION
from anchor.database.pool import Connection
from anchor.errors import AnchorError
from anchor.importing import Report, batches
from anchor.json_data import Json
from anchor.readers.files import is_compressed, read_events
from anchor.transfer.output import private_file, private_folder

if TYPE_CHECKING:
    from anchor.memory import Memory

FORMAT = "anchor-export"
VERSION = 1


@contextmanager
def transaction(memory: Memory) -> Iterator[Connection]:
    """One transaction in a memory's scope, for work that is too large for one call."""
    database = memory.database
    memory.live().call("memory_recall", {"maxResults": 1})  # the private database migrates itself
    with database.connection() as connection, connection.transaction():
        enter(connection, memory)
        yield connection


def enter(connection: Connection, memory: Memory, **caller: object) -> None:
    scope = (memory.user, memory.workspace, json.dumps(memory.caller | caller), REVISION)
    connection.execute("select anchor.enter_scope(%s, %s, %s, %s)", scope)


def export_lines(memory: Memory, file: IO[bytes]) -> int:
    """Returns the number of rows."""
    header = {"format": FORMAT, "version": VERSION, "revision": REVISION, "at": datetime.now(UTC).isoformat()}
    written = 0
    with transaction(memory) as connection:
        file.write(json.dumps(header | {"user": memory.user, "workspace": memory.workspace}).encode() + b"\n")
        query = "copy (select row_to_json(r)::text from anchor.export_rows() as r) to stdout (format binary)"
        with connection.cursor().copy(query) as rows:
            for (line,) in rows.rows():
                file.write(bytes(line) + b"\n")
                written += 1
    file.write(b'{"rows": %d}\n' % written)
    return written


def export_file(memory: Memory, path: Path) -> int:
    if path.is_file() and path.stat().st_size and not is_export(path):
        raise AnchorError("conflict", f"{path} exists and is not an export. Name another file.")
    with (
        private_file(path) as file,
        zstd.open(file, "wb") if is_compressed(path) else nullcontext(file) as output,
    ):
        return export_lines(memory, cast(IO[bytes], output))


def export_markdown(memory: Memory, path: Path) -> int:
    """Write what holds now into a new folder. Returns the number of entries."""
    written = 0
    with private_folder(path) as folder, transaction(memory) as connection:
        pieces = connection.cursor("markdown").execute("select * from anchor.export_markdown()")
        with pieces:
            for name, group in groupby(pieces, lambda piece: piece[0]):
                texts = [text for _, text in group]
                folder.append(name, "".join(texts))
                written += len(texts)
    return written


def is_export(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return next(read_events(file, is_compressed(path), lambda *_: None), {}).get("format") == FORMAT


def import_export(memory: Memory, path: Path, report: Report) -> None:
    """All of the file is merged, or none of it."""
    with path.open("rb") as file, transaction(memory) as connection:
        state = merge(connection, _rows(file, path))
    count(memory, state, report)


def merge(connection: Connection, lines: Iterable[Json]) -> Json:
    state = None
    for table, group in groupby(lines, lambda line: line["table"]):
        for batch in batches(({"text": json.dumps(line["row"])} for line in group), "text"):
            arguments = (table, f"[{','.join(row['text'] for row in batch)}]", state and json.dumps(state))
            [(state,)] = connection.execute("select anchor.import_rows(%s, %s, %s)", arguments)
    return state or {"stored": 0, "skipped": 0, "forgotten": 0}


def count(memory: Memory, state: Json, report: Report) -> None:
    memory.clear_cache()
    report.files += 1
    report.add(state | {"skippedBy": {"known": state["skipped"]} if state["skipped"] else {}})
    if state["forgotten"]:
        report.notes.append(
            f"Entries that one side had forgotten, and now both have: {state['forgotten']:,}."
        )


def _rows(file: BinaryIO, path: Path) -> Iterator[Json]:
    def refuse(number: int, reason: str) -> NoReturn:
        raise AnchorError("invalid_input", f"{path}:{number}: {reason}. Nothing was imported; export again.")

    lines = read_events(file, is_compressed(path), refuse)
    header = next(lines, {})
    if header.get("format") != FORMAT:
        refuse(1, "this is not an export")
    if not (isinstance(header.get("version"), int) and isinstance(header.get("revision"), int)):
        refuse(1, "the header is damaged")
    if header["version"] != VERSION or header.get("revision") not in range(1, REVISION + 1):
        raise AnchorError("schema_version", f"{path} is from a newer Anchor. Upgrade anchor-memory.")
    number = 0
    for number, line in enumerate(lines):
        if "rows" in line:
            if line["rows"] != number or next(lines, None) is not None:
                refuse(number + 2, "lines were added or removed")
            return
        if not isinstance(line.get("table"), str) or not isinstance(line.get("row"), dict):
            refuse(number + 2, "the line has no table or no row")
        yield line
    refuse(number + 2, "the file is cut off")
