"""The `anchor` command. A subcommand's module is imported when it runs, which keeps the start quick."""

import atexit
import gc
import json
import os
import sys
from pkgutil import resolve_name
from typing import Any

import click

from anchor.cli.base import Context, common_options
from anchor.cli.terminal import printable
from anchor.errors import AnchorError

_COMMANDS = {
    "store": "writing:store",
    "log": "writing:log",
    "search": "reading:search",
    "recall": "reading:recall",
    "get": "reading:get",
    "history": "reading:history",
    "evidence": "revising:evidence",
    "edit": "revising:edit",
    "lanes": "reviewing:lanes",
    "lane": "reviewing:lane",
    "arc": "reviewing:arc",
    "graph": "reviewing:graph",
    "link": "reviewing:link",
    "insights": "reviewing:insights",
    "accept": "reviewing:accept",
    "dismiss": "reviewing:dismiss",
    "forget": "forgetting:forget",
    "restore": "forgetting:restore",
    "wiki": "wiki:wiki",
    "import": "importing:import_files",
    "export": "exporting:export",
    "retention": "exporting:retention",
    "sync": "syncing:sync",
    "rebuild": "revising:rebuild",
    "status": "operating:status",
    "spool": "operating:spool",
    "relink": "operating:relink",
    "call": "operating:call",
    "serve": "serving:serve",
    "console": "serving:console",
    "mcp": "serving:mcp",
    "key": "keys:key",
    "setup": "setup:setup",
    "doctor": "setup:doctor",
    "psql": "database:psql",
    "db": "database:db",
}

# 1 is for any other refusal; 2 is also what click uses for a wrong command line.
_EXIT_CODES = {"invalid_input": 2, "too_large": 2, "unavailable": 3, "configuration": 3, "schema_version": 3}


class _Anchor(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(f"anchor.cli.{_COMMANDS[cmd_name]}") if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            failure = AnchorError("internal", str(error))
        except MemoryError:
            failure = AnchorError("too_large", "Out of memory. Give it less at a time, or more memory.")
        except AnchorError as error:
            failure = error
        if ctx.ensure_object(Context).json:
            click.echo(json.dumps(failure.wire()))
        click.echo(f"Error: {printable(failure.message)}", err=True)
        sys.exit(_EXIT_CODES.get(failure.code, 1))


@click.group(
    cls=_Anchor,
    commands=dict.fromkeys(_COMMANDS),  # the names to suggest after a typo
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="anchor-memory")
@common_options
def main() -> None:
    """Long-term memory for OpenClaw agents, on PostgreSQL.

    \b
    Examples:
      anchor store "I drive a Kia" --key car
      anchor search what car do I drive
      anchor import ~/.openclaw/workspace
    """
    # Libraries live to the end, so sweeping their objects as they load, and at exit, only costs time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them opens every installed package
