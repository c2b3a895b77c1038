"""`anchor forget` and `anchor restore`."""

import shlex
import sys
from collections.abc import Iterator
from typing import Any

import click

from anchor.cli.base import Context, command
from anchor.cli.reading import hits, not_found
from anchor.cli.terminal import count, indented, printable
from anchor.json_data import Json


@command(operation="memory_forget", positional=["lookup"])
@click.argument("lookup", required=False)
@click.option("--yes", "-y", is_flag=True, help="Do not ask before --purge or --everything.")
def forget(context: Context, lookup: str | None, yes: bool, **fields: Any) -> None:
    """Forget a memory, and the messages that it came from.

    Name it by path, citation, id or key. `anchor restore` undoes this, unless you purge.

    \b
    Examples:
      anchor forget --query "rent in Ghent"    # only lists candidates
      anchor forget car
      anchor forget --sender telegram:222 --purge
    """
    ways = {"": lookup} | {f"{way} ": fields[way] for way in ("query", "session", "sender", "everything")}
    named = [f"{way}{value!r}" for way, value in ways.items() if value]
    if len(named) != 1:
        raise click.UsageError("Give exactly one of LOOKUP, --query, --session, --sender and --everything.")
    if (fields["purge"] or fields["everything"]) and not fields["query"] and not yes:
        _confirm("everything in this workspace" if fields["everything"] else named[0], fields["purge"])
    result = context.call("memory_forget", lookup=lookup, **fields)
    if fields["query"]:
        context.show(result, _candidates)
    elif result.get("queued") or result["deleted"] or fields["everything"]:
        context.show(result, lambda result: _forgotten(result, fields["purge"]))
    else:
        not_found(context, result, lookup or fields["session"] or fields["sender"])


@command()
@click.argument("lookup")
def restore(context: Context, lookup: str) -> None:
    """Undo a forgetting, given any id or path that it removed.

    \b
    Example:
      anchor restore memory/2026-03-01.md
    """
    result = context.call("memory_restore", lookup=lookup)
    context.show(result, lambda result: [f"Restored {count(result['restored'], 'entry', 'entries')}."])


def _confirm(target: str, purge: bool) -> None:
    question = f"Erase {target} for good?" if purge else f"Forget {target}?"
    try:
        click.confirm(printable(question), abort=True, err=True)
    except click.Abort:
        click.echo("Nothing was forgotten. Add --yes to go ahead without the question.", err=True)
        sys.exit(1)


def _candidates(result: Json) -> Iterator[str]:
    yield from hits(result["candidates"])
    if result["candidates"]:
        example = printable(shlex.quote(result["candidates"][0]["citation"]))
        yield f"Nothing was forgotten yet. Choose one, as in: anchor forget {example}"
    else:
        yield "Nothing matches."


def _forgotten(result: Json, purged: bool) -> Iterator[str]:
    related = f" and {result['withdrawn']:,} related" if result.get("withdrawn") else ""
    yield f"{'Erased' if purged else 'Forgot'} {count(result['deleted'], 'entry', 'entries')}{related}."
    if result["ids"] and not purged:
        yield f"Undo with: anchor restore {result['ids'][0]}"
    if result.get("copies"):
        yield "Copies may remain where Anchor cannot reach:"
        yield from map(indented, result["copies"])
