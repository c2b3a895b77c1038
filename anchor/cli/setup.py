"""`anchor setup openclaw` and `anchor doctor`."""

import sys
from collections.abc import Iterator

import click

from anchor.cli import terminal
from anchor.cli.base import Context, command
from anchor.json_data import Json

_COLOURS = {"ok": "green", "note": "blue", "warning": "yellow", "failed": "red"}


@click.group()
def setup() -> None:
    """Install Anchor into a host."""


@setup.command()
@click.option("--undo", is_flag=True, help="Go back to the earlier memory, with what was learned since.")
@click.option("--no-verify", is_flag=True, help="Do not ask OpenClaw whether it loads the plugin.")
@click.option("--no-copy", is_flag=True, help="Copy no memory to a new database or, with --undo, to files.")
def openclaw(undo: bool, no_verify: bool, no_copy: bool) -> None:
    """Make Anchor OpenClaw's memory. Run it again after an upgrade, or to move to another database.

    \b
    Examples:
      anchor setup openclaw
      ANCHOR_DATABASE_URL=postgresql://ana@db.example.com/memory anchor setup openclaw
      OPENCLAW_PROFILE=work anchor setup openclaw --undo
    """
    from anchor.openclaw.setup.install import install
    from anchor.openclaw.setup.undo import uninstall

    def say(line: str) -> None:
        terminal.write([terminal.printable(line)])

    if undo:
        uninstall(say, restore_files=not no_copy)
    else:
        install(say, verify=not no_verify, copy=not no_copy)


@command()
def doctor(context: Context) -> None:
    """Check each link from OpenClaw to the database, and print the cure for what is broken.

    Exits with 1 if a check fails. Warnings leave it at 0.

    \b
    Examples:
      anchor doctor
      anchor doctor --json
    """
    from anchor.doctor import examine

    checks = [check._asdict() for check in examine(user=context.user, workspace=context.workspace)]
    healthy = all(check["status"] != "failed" for check in checks)
    context.show({"ok": healthy, "checks": checks}, _lines)
    sys.exit(0 if healthy else 1)


def _lines(report: Json) -> Iterator[str]:
    for check in report["checks"]:
        status = click.style(f"{check['status']:<7}", fg=_COLOURS[check["status"]])
        yield f"{status} {check['name']}: {terminal.printable(check['detail'])}"
        if check["cure"]:
            yield f"{'':<7} {terminal.strong('Cure:')} {terminal.printable(check['cure'])}"
