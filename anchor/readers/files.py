"""Read notes and JSON Lines from disk, as editors and OpenClaw save them."""

import io
import json
import re
from collections.abc import Callable, Iterator
from compression import zstd
from pathlib import Path
from typing import BinaryIO, cast

from anchor.errors import AnchorError
from anchor.json_data import Json
from anchor.readers.transcript import GAP

MAX_NOTE_BYTES = 20_000_000
MAX_NOTE_LINES = 250_000  # the Markdown parser takes about 3 kB for each
MAX_LINE_CHARS = 50_000_000

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def read_text(path: Path) -> str:
    if path.stat().st_size <= MAX_NOTE_BYTES:
        text = decode(path.read_bytes())
        if max(map(text.count, "\n\r")) <= MAX_NOTE_LINES:
            return text
    limit = f"{MAX_NOTE_BYTES:,} bytes and {MAX_NOTE_LINES:,} lines"
    raise AnchorError("too_large", f"A note may have up to {limit}. Split the file.")


def decode(data: bytes) -> str:
    """UTF-8, -16 or -32. No guess tells code pages apart in a note that is mostly English."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        raise AnchorError(
            "invalid_input",
            f"Line {line} is not {error.encoding.upper()} text. Save it as UTF-8, or convert it from its "
            "code page, as in: iconv -f windows-1252 -t utf-8",
        ) from None


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".zst"


def read_events(file: BinaryIO, compressed: bool, report: Callable[[int, str], None]) -> Iterator[Json]:
    """Yield the object on each line. A line without one is reported by number, and yields `GAP`."""
    number = 0
    try:
        for number, line in enumerate(_lines(cast(BinaryIO, zstd.open(file)) if compressed else file), 1):
            try:
                if not line.isspace():
                    yield _event(line)
            except ValueError as error:
                report(number, str(error))
                yield GAP
    except EOFError, UnicodeError, zstd.ZstdError:
        report(number + 1, "the file is cut off or damaged from here on")


def _lines(file: BinaryIO) -> Iterator[str]:
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    with io.TextIOWrapper(file, encoding, "surrogateescape") as text:
        while line := text.readline(MAX_LINE_CHARS):
            yield line
            while len(line) == MAX_LINE_CHARS and not line.endswith("\n"):
                line = text.readline(MAX_LINE_CHARS)


def _event(line: str) -> Json:
    if len(line) == MAX_LINE_CHARS:
        raise ValueError(f"the line has over {MAX_LINE_CHARS:,} characters")
    if not line.isascii() and _UNDECODED_BYTE.search(line):
        raise ValueError("the line is torn or not UTF-8")
    try:
        event = json.loads(line.lstrip("\ufeff\0"))
    except ValueError, RecursionError:
        raise ValueError("the line is torn or not JSON") from None
    if not isinstance(event, dict):
        raise ValueError("the line is not a JSON object")
    return event
