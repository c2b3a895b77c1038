"""`anchor status`, `relink` and `call`."""

from collections.abc import Iterator
from typing import Literal

import click

from anchor.cli.base import Context, command, text_of, workspace_name
from anchor.cli.terminal import in_words, local_time, printable, words_of
from anchor.json_data import Json, json_object


@command()
def status(context: Context) -> None:
    """Show counts, the last capture and recall, and warnings.

    \b
    Example:
      anchor status --workspace ~/.openclaw/workspace-shop
    """
    memory = context.memory
    place = {"database": memory.describe(), "user": memory.user, "workspace": memory.workspace}
    context.show(context.call("memory_status"), lambda result: status_lines(place | result))


@command()
@click.option("--retry", "action", flag_value="retry", help="Queue the stuck writes again, and deliver them.")
@click.option("--discard", "action", flag_value="discard", help="Drop the stuck writes.")
def spool(context: Context, action: Literal["retry", "discard"] | None) -> None:
    """Show the writes that wait on this machine. A stuck one was refused, or waits for another database."""
    if action == "retry":
        context.memory.spool(action)
        context.memory.by_words().sync()
    counts, warnings = context.memory.spool("discard" if action == "discard" else None)
    lines = [f"Waiting: {counts.get('spool', 0)}", *map(printable, warnings)]
    context.show({"queues": counts, "warnings": warnings}, lambda _: lines)


@command()
@click.argument("previous")
def relink(context: Context, previous: str) -> None:
    """Give this workspace the memory of a moved folder, or of another name.

    PREVIOUS is the folder's old path, which need not exist, or a workspace's name.

    \b
    Example:
      anchor relink ~/old/workspace --workspace ~/new/workspace
    """
    result = context.call("relink_workspace", previous=workspace_name(previous))
    context.show(result, lambda _: [f"This workspace now has the memory of {printable(previous)}."])


@command()
@click.argument("operation")
@click.argument("arguments", metavar="[JSON]", default="{}")
@click.option("--caller", metavar="JSON", help="Call as this sender or group instead of as the owner.")
def call(context: Context, operation: str, arguments: str, caller: str | None) -> None:
    """Call any operation in its wire form.

    \b
    Examples:
      anchor call memory_search '{"query": "car"}'
      anchor call memory_search '{"query": "car"}' --caller '{"sender": "telegram:222"}'
      anchor call retain - < session.json
    """
    as_whom = None if caller is None else json_object(caller, "--caller")
    context.json = True
    result = context.memory.call(operation, json_object(text_of([arguments]), "The input"), caller=as_whom)
    context.show(result, lambda _: [])


def status_lines(result: Json) -> Iterator[str]:
    moments = ("lastCaptureAt", "lastRecallAt", "lastInjectionAt")
    facts = {name: in_words(value) for name, value in result.items() if name not in (*moments, "warnings")}
    facts |= {name: local_time(result.get(name)) or "never" for name in moments}
    for name, shown in facts.items():
        # In an outage there are no counts, and "none" or "never" would read as a loss.
        if result["counts"] or name in ("database", "user", "workspace", "queues"):
            yield f"{words_of(name.removesuffix('At'), ' '):<16}{printable(shown)}"
    yield from (f"{click.style('Warning:', fg='yellow')} {printable(text)}" for text in result["warnings"])
