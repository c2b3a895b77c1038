"""`anchor lanes`, `lane`, `arc`, `graph`, `link`, `insights`, `accept` and `dismiss`."""

from collections.abc import Iterator
from typing import Any

import click

from anchor.cli.base import Context, command
from anchor.cli.terminal import faint, indented, printable, strong
from anchor.json_data import Json


@command(operation="lane_list")
def lanes(context: Context, **fields: Any) -> None:
    """Show the persona, the profile, and the core and working lanes."""
    context.show(context.call("lane_list", **fields), lambda result: _memories(result, "lane"))


@command()
@click.argument("lookup")
@click.argument("name", type=click.Choice(["core", "working", "none"]))
def lane(context: Context, lookup: str, name: str) -> None:
    """Move a memory to a lane, or out of both.

    \b
    Examples:
      anchor lane car core
    """
    context.show(context.call("lane_set", lookup=lookup, lane=name), lambda m: [f"{m['id']}: {m['lane']}"])


@command(operation="session_arc")
def arc(context: Context, **fields: Any) -> None:
    """Show what a session decided and left open."""
    context.show(context.call("session_arc", **fields), lambda result: _memories(result, "state"))


@command(operation="graph_get", positional=["entity"])
@click.argument("entity", required=False)
def graph(context: Context, **fields: Any) -> None:
    """Show how entities are related, all of them or those around one."""
    context.show(context.call("graph_get", **fields), _edges)


@command()
@click.argument("subject")
@click.argument("relation")
@click.argument("object")
def link(context: Context, **fields: Any) -> None:
    """Relate two entities. Forget the memory that it makes to undo it.

    \b
    Examples:
      anchor link me sister Mira
      anchor link Mira alias Mimi
    """
    context.show(context.call("graph_link", **fields), lambda linked: [f"Stored {linked['path']}"])


@command(operation="insight_list")
def insights(context: Context, **fields: Any) -> None:
    """Show dates coming up, contradictions, stale tasks and duplicates."""
    context.show(context.call("insight_list", **fields), _insights)


@command()
@click.argument("insight")
def accept(context: Context, insight: str) -> None:
    """Do what an insight suggests."""
    context.show(context.call("insight_accept", id=insight), lambda done: [f"Accepted {done['id']}"])


@command()
@click.argument("insight")
def dismiss(context: Context, insight: str) -> None:
    """Put an insight away for good."""
    context.show(context.call("insight_dismiss", id=insight), lambda done: [f"Dismissed {done['id']}"])


def _memories(result: Json, label: str) -> Iterator[str]:
    for memory in result["memories"]:
        note = "" if memory.get("shown", True) else "  (does not fit into MEMORY.md)"
        yield f"{strong(memory[label])}  {faint(memory['id'])}{note}"
        yield indented(memory["content"])
    if not result["memories"]:
        yield "Nothing."


def _edges(result: Json) -> Iterator[str]:
    names = {node["id"]: " / ".join([node["name"], *node["aliases"]]) for node in result["nodes"]}
    for edge in result["edges"]:
        source, target = strong(names[edge["source"]]), strong(names[edge["target"]])
        origin = faint(f"{edge['saidBy']}, {edge['citation']}")
        yield f"{source} -[{printable(edge['relation'])}]-> {target}  {origin}"
    if not result["edges"]:
        yield from map(strong, names.values() or ["No entities."])


def _insights(result: Json) -> Iterator[str]:
    for insight in result["insights"]:
        yield f"{strong(insight['kind'])}  {insight['id']}  {faint('If accepted: ' + insight['action'])}"
        yield indented("\n".join([insight["text"], *(source["citation"] for source in insight["sources"])]))
    if not result["insights"]:
        yield "Nothing needs a look."
