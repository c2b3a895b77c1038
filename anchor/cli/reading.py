"""`anchor search`, `recall`, `get` and `history`."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

import click

from anchor.cli.base import Context, command, text_of
from anchor.cli.syncing import find
from anchor.cli.terminal import faint, in_words, indented, local_time, printable, remark, strong
from anchor.errors import AnchorError
from anchor.json_data import Json


@command(operation="memory_search", positional=["query"])
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--meaning/--no-meaning",
    default=None,
    help="Use the embedding model. By default, when words find little.",
)
def search(context: Context, query: tuple[str, ...], meaning: bool | None, **fields: Any) -> None:
    """Find memories by a question or a few words.

    \b
    Examples:
      anchor search what car do I drive
      anchor search "train to Vienna" --corpus all -n 3
      anchor search boiler --explain
    """
    result = find(context, "memory_search", meaning, query=text_of(query), **fields)
    context.show(result, lambda result: hits(result["results"]))
    if not result["results"] and not context.json:
        wider = "" if fields["corpus"] else " Add --corpus all to search conversations too."
        remark(f"Nothing found.{wider}")


@command(operation="memory_recall", positional=["query"])
@click.argument("query", nargs=-1)
def recall(context: Context, query: tuple[str, ...], **fields: Any) -> None:
    """Show the top memories, or those that bear on a query.

    \b
    Examples:
      anchor recall
      anchor recall holiday plans
    """
    result = find(context, "memory_recall", None, query=text_of(query) or None, **fields)
    context.show(result, lambda result: hits(result["results"]))
    if not result["results"] and not context.json:
        remark("Nothing to recall.")


@command(operation="memory_get", positional=["lookup"])
@click.argument("lookup")
def get(context: Context, lookup: str, **fields: Any) -> None:
    """Read what a path, citation, id or key names.

    \b
    Examples:
      anchor get MEMORY.md
      anchor get memory/2026-03-01.md --from-line 10 --line-count 5
      anchor get car
    """
    result = context.call("memory_get", lookup=lookup, **fields)
    if result["status"] != "ok":
        not_found(context, result, lookup)
    context.show(result, lambda result: [printable(result["text"])])
    if result.get("truncated") and not context.json:
        remark(f"There is more: add --from-line {result['nextFrom']}.")


@command()
@click.argument("lookup")
def history(context: Context, lookup: str) -> None:
    """Show every version of a memory, newest first."""
    result = context.call("memory_history", lookup=lookup)
    if not result["versions"]:
        not_found(context, result, lookup)
    context.show(result, _versions)


def hits(results: Iterable[Json]) -> Iterator[str]:
    for hit in results:
        facts = (f"{hit['score']:.2f}", hit.get("speaker"), local_time(hit.get("at")))
        yield f"{strong(hit['citation'])}  {faint('  '.join(filter(None, facts)))}"
        yield indented(hit["snippet"])
        if hit.get("signals"):
            yield "  " + faint(in_words(hit["signals"]))


def not_found(context: Context, result: Json, lookup: str) -> NoReturn:
    if context.json:
        context.show(result, list)
        sys.exit(1)
    raise AnchorError("not_found", f"Nothing is stored under {lookup!r}. Look for it with `anchor search`.")


def _versions(result: Json) -> Iterator[str]:
    for number, version in zip(range(len(result["versions"]), 0, -1), result["versions"], strict=True):
        period = f"{local_time(version['validFrom'])} to {local_time(version.get('validUntil')) or 'now'}"
        yield f"{strong('version ' + str(number))}  {faint(period)}"
        yield indented(version["content"])
