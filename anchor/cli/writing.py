"""`anchor store` and `anchor log`."""

from collections.abc import Iterator
from typing import Any

import click

from anchor.cli.base import Context, command, text_of
from anchor.cli.terminal import count
from anchor.json_data import Json


@command(operation="memory_store", positional=["content"])
@click.argument("content", nargs=-1, required=True)
def store(context: Context, content: tuple[str, ...], **fields: Any) -> None:
    """Remember a fact. With a key, it replaces the fact under that key.

    \b
    Examples:
      anchor store "I drive a Kia" --key car
      anchor store --tag recipes - < soup.txt
    """
    context.show(context.call("memory_store", content=text_of(content), **fields), _stored)


@command(operation="memory_log", positional=["content"])
@click.argument("content", nargs=-1, required=True)
def log(context: Context, content: tuple[str, ...], **fields: Any) -> None:
    """Append to today's daily note.

    \b
    Examples:
      anchor log "Picked oak for the shelves"
      anchor log "Signed the lease" --date 2026-03-02
    """
    context.show(context.call("memory_log", content=text_of(content), **fields), _logged)


def _stored(result: Json) -> Iterator[str]:
    known = f"Now at version {result['version']}:" if result["version"] > 1 else "Already stored:"
    yield f"{'Stored' if result['created'] else known} {result['path']}"
    yield from masking_note(result)


def _logged(result: Json) -> Iterator[str]:
    yield f"Logged at {result['path']}#L{result['line']}"
    yield from masking_note(result)


def masking_note(result: Json) -> Iterator[str]:
    if result.get("masked"):
        yield f"Masked {count(result['masked'], 'credential')}."
