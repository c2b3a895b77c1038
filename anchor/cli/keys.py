"""`anchor key`."""

from collections.abc import Iterator
from typing import Any

import click

from anchor.cli.base import Context, command, common_options, workspace_name
from anchor.cli.terminal import local_time, printable
from anchor.json_data import Json


@command(operation="key_create", positional=["permission", "workspaces", "scopes"])
@click.option(
    "--permission", type=click.Choice(["read", "write", "admin"], case_sensitive=False), required=True
)
@click.option("--also", multiple=True, metavar="WORKSPACE", help="A further workspace, or '*' for all.")
@click.option("--scope", "scopes", multiple=True, help="It writes with these, and reads no other scopes.")
def create(context: Context, also: tuple[str, ...], **fields: Any) -> None:
    """Make a key to this user's workspace, and print it this once.

    \b
    Examples:
      anchor key create --permission write --name laptop
      anchor key create --permission read --scope shop --expires-at 2030-01-01
    """
    workspaces = [context.memory.workspace, *map(workspace_name, also)]
    context.show(context.call("key_create", workspaces=workspaces, **fields), lambda made: [made["key"]])


@command("list")
def list_keys(context: Context) -> None:
    """List this user's keys."""
    context.show(context.call("key_list"), _key_lines)


@command()
@click.argument("key_id", metavar="ID")
def revoke(context: Context, key_id: str) -> None:
    """End a key at once. `anchor key list` shows the ids."""
    context.show(context.call("key_revoke", id=key_id), lambda _: ["Revoked."])


@click.group(commands=[create, list_keys, revoke])
@common_options
def key() -> None:
    """Make, list and revoke the keys that `anchor serve` asks for."""


def _key_lines(result: Json) -> Iterator[str]:
    if not result["keys"]:
        yield "No keys yet. Make one with `anchor key create --permission write`."
    for found in result["keys"]:
        yield printable(f"{found['id']}  {found['permission']:<5}  {found.get('name', '')}".rstrip())
        facts = {
            "workspaces": ", ".join(found["workspaces"]),
            "scopes": ", ".join(found.get("scopes", ())),
            "expires": local_time(found.get("expiresAt")),
            "revoked": local_time(found.get("revokedAt")),
        }
        yield from (f"  {name}: {printable(value)}" for name, value in facts.items() if value)
