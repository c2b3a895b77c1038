"""`anchor edit`, `evidence` and `rebuild`."""

from collections.abc import Iterator
from typing import Any

import click

from anchor.cli.base import Context, command
from anchor.cli.terminal import count, faint, indented, local_time, remark, strong
from anchor.cli.writing import masking_note
from anchor.json_data import Json

_OUTCOMES = {
    "supersede": "Now at version {version}.",
    "update": "Changed.",
    "expire": "Ended.",
    "noop": "Unchanged.",
}


@command(operation="memory_edit", positional=["lookup", "pinned", "shared"])
@click.argument("lookup")
@click.option("--pin/--unpin", "pinned", default=None, help="Keep it at the top of MEMORY.md.")
@click.option("--share/--unshare", "shared", default=None, help="Let other senders and groups read it.")
def edit(context: Context, lookup: str, **fields: Any) -> None:
    """Correct, pin, share or end a memory.

    \b
    Examples:
      anchor edit home --content "I live in Oslo"
      anchor edit home --pin
    """
    result = context.call("memory_edit", lookup=lookup, **fields)
    context.show(result, lambda _: [_OUTCOMES[result["action"]].format(**result), *masking_note(result)])


@command()
@click.argument("lookup")
def evidence(context: Context, lookup: str) -> None:
    """Show the quotes behind a memory, oldest first."""
    result = context.call("memory_evidence", lookup=lookup)
    context.show(result, _quotes)
    if not result["evidence"] and not context.json:
        remark(f"No conversation backs {lookup!r}.")


@command()
def rebuild(context: Context) -> None:
    """Derive the memories again from all conversations. Edits, pins and forgettings stay."""
    context.show(context.call("rebuild"), _rebuilt)


def _quotes(result: Json) -> Iterator[str]:
    for quote in result["evidence"]:
        facts = f"{local_time(quote['at'])}  {quote['action']}  {quote['extractor']}"
        yield f"{strong(quote['citation'])}  {faint(facts)}"
        yield indented(quote["quote"])


def _rebuilt(result: Json) -> Iterator[str]:
    memories = count(result["memories"], "memory", "memories")
    yield f"{memories} derived from {count(result['messages'], 'message')}."
    yield f"Added or revised {result['added']:,}, removed {result['removed']:,}."
