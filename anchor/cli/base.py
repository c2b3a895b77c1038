"""What all commands share: the scope, the connection and the two forms of output."""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import anchor
from anchor.cli import terminal
from anchor.cli.fields import OperationCommand
from anchor.errors import AnchorError
from anchor.json_data import Json

if TYPE_CHECKING:
    from anchor.memory import Memory


MAX_STDIN_BYTES = 64_000_000


@dataclass
class Context:
    json: bool = False
    user: str | None = None
    workspace: str | None = None

    @cached_property
    def memory(self) -> Memory:
        opened = anchor.connect(user=self.user, workspace=self.workspace)
        return click.get_current_context().find_root().with_resource(opened)

    def call(self, operation: str, **arguments: Any) -> Json:
        return self.memory.call(operation, arguments)

    def show(self, result: Json, render: Callable[[Json], Iterable[str]]) -> None:
        """Print the wire form, or the lines of `render`, which must pass stored text through `terminal`."""
        if self.json:
            terminal.write([json.dumps(result, indent=2)])
        elif result.get("queued"):
            terminal.write(["Queued: memory is out of reach; see `anchor status`. A later call delivers it."])
        else:
            terminal.write(render(result))


def command(
    name: str | None = None, *, operation: str | None = None, positional: Iterable[str] = (), **settings: Any
) -> Callable[[Callable[..., None]], click.Command]:
    """Declare a command that takes the `Context` first, and the common options.

    With `operation`, each of its input fields but those in `positional` becomes an option, and reaches the
    function as a keyword argument under its wire name.
    """

    def declare(function: Callable[..., None]) -> click.Command:
        taking_context = common_options(click.make_pass_decorator(Context, ensure=True)(function))
        declared = click.command(name, cls=OperationCommand, **settings)(taking_context)
        declared.operation, declared.positional = operation, {*positional}
        return declared

    return declare


def common_options[Function: Callable[..., Any]](function: Function) -> Function:
    """`--json`, `--user` and `--workspace`, which count before the subcommand and after it."""
    for name, settings in (
        ("--json", {"is_flag": True, "help": "Print the result in its wire form."}),
        ("--user", {"metavar": "NAME", "help": "Whose memory. The agent's by default."}),
        ("--workspace", {"metavar": "NAME|FOLDER", "help": "A name, or a folder's path such as ./work."}),
    ):
        function = click.option(name, expose_value=False, callback=_remember, **settings)(function)
    return function


def _remember(ctx: click.Context, option: click.Parameter, value: Any) -> None:
    if value == "":  # most likely an unset shell variable, which must not select the default memory
        raise click.BadParameter("it is empty")
    if value and option.name == "workspace" and is_path(value):
        if not Path(value).expanduser().is_dir():
            raise click.BadParameter(f"{value} is not a folder. If it was moved, see `anchor relink --help`.")
        value = workspace_name(value)
    if isinstance(value, str) and not value.isprintable():
        raise click.BadParameter("it has characters that cannot be printed")
    if value:
        setattr(ctx.find_root().ensure_object(Context), str(option.name), value)


def is_path(text: str) -> bool:
    """Decided by spelling, so that a name means the same workspace in every directory."""
    return "/" in text or text in (".", "..", "~")


def workspace_name(text: str) -> str:
    from anchor.config import folder_workspace

    return folder_workspace(text) if is_path(text) else text


def text_of(words: Iterable[str]) -> str:
    """The words of the command line, or standard input for `-`."""
    if (text := " ".join(words)) != "-":
        return text
    from anchor.readers.files import decode

    data = sys.stdin.buffer.read(MAX_STDIN_BYTES + 1)
    if len(data) > MAX_STDIN_BYTES:
        raise AnchorError("too_large", "Standard input is too long. Use `anchor import` for large files.")
    return decode(data).replace("\r\n", "\n")
