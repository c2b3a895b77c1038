"""`anchor export` and `retention`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from anchor.cli.base import Context, command
from anchor.cli.terminal import count, remark
from anchor.json_data import Json


@command()
@click.argument("path", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option("--markdown", is_flag=True, help="Write what holds now into a new folder, for people to read.")
def export(context: Context, path: Path | None, markdown: bool) -> None:
    """Write all of this workspace as JSON Lines, which `anchor import` reads back.

    With no PATH, or -, they go to standard output. A name that ends in .zst is compressed.

    \b
    Examples:
      anchor export memory.jsonl
      anchor export --markdown readable/
    """
    from anchor.transfer import archive

    if path is None or str(path) == "-":
        if markdown:
            raise click.UsageError("--markdown needs a folder.")
        written = archive.export_lines(context.memory, sys.stdout.buffer)
    else:
        written = (archive.export_markdown if markdown else archive.export_file)(context.memory, path)
        context.show({"rows": written}, lambda _: [f"Wrote {count(written, 'row')} to {path}."])
    if not written:
        remark("This workspace is empty. --user and --workspace choose another.")
    if any(context.memory.spool()[0].values()):
        remark("Writes that wait in the spool are not in it. Run `anchor sync`, and export again.")


@command(operation="set_retention")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def retention(context: Context, yes: bool, **days: int | None) -> None:
    """Show or set how long messages and the audit trail are kept. Memories do not expire with them.

    \b
    Example:
      anchor retention --transcript-days 365
    """
    if any(number and number > 0 for number in days.values()) and not yes:
        click.confirm("What is older is erased now, for good. Go on?", abort=True, err=True)
    context.show(context.call("set_retention", **days), _periods)


def _periods(result: Json) -> Iterator[str]:
    for name, field in (("Messages", "transcriptDays"), ("Audit rows", "auditDays")):
        yield f"{name} are kept for {count(result[field], 'day') if field in result else 'good'}."
    if result["expired"]:
        yield f"Erased {count(result['expired'], 'message')}."
