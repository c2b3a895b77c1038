"""`anchor import`."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from anchor.cli.base import Context, command, workspace_name
from anchor.cli.syncing import embed_if_quick
from anchor.cli.terminal import count, printable, remark
from anchor.cli.writing import masking_note
from anchor.json_data import Json

if TYPE_CHECKING:
    from anchor.importing import Report


def _sources(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str | Path]:
    """What may be a database's address stays a string, since the message about a path would quote it."""
    existing = click.Path(exists=True, path_type=Path)
    return [
        text
        if re.search("://|@|password", text) and not os.path.exists(text)  # noqa: PTH110 (any text is safe)
        else Path(str(existing.convert(text, option, ctx)))
        for text in given
    ]


@command("import")
@click.argument("sources", metavar="PATH|URL...", nargs=-1, required=True, callback=_sources)
@click.option("--from", "origin", metavar="FOLDER|ID", help="AnchorClaw's workspace, if it is not this one.")
@click.option(
    "--agent", metavar="ID", help="The agent whose sessions these are. Read from the path by default."
)
@click.option("--session-key", metavar="KEY", help="One transcript's key, where no sessions.json has it.")
@click.option(
    "--owner",
    "owners",
    metavar="CHANNEL:ID",
    multiple=True,
    help="A chat account of yours, such as telegram:111. Read from openclaw.json by default.",
)
def import_files(
    context: Context,
    sources: list[str | Path],
    origin: str | None,
    agent: str | None,
    session_key: str | None,
    owners: tuple[str, ...],
) -> None:
    """Import Markdown notes, transcripts, OpenClaw's folders, an export, or AnchorClaw's database.

    Files are only read, and importing again adds only what is new. The exit code is 1 if a file or line
    could not be read; the rest is imported all the same.

    \b
    Examples:
      anchor import MEMORY.md
      anchor import ~/.openclaw/workspace
      anchor import ~/.openclaw/agents/main/sessions --owner telegram:111
      anchor import postgresql://anchorclaw@localhost/anchorclaw
    """
    from anchor.importing import Report, import_path
    from anchor.openclaw.owners import Owners
    from anchor.transfer import anchorclaw, archive

    if session_key and len(sources) > 1:
        raise click.UsageError("--session-key describes one transcript. Name one file.")
    report, named = Report(), Owners(owners) if owners else None
    for path in sources:
        if isinstance(path, str):
            anchorclaw.import_anchorclaw(context.memory, path, report, origin and workspace_name(origin))
        elif archive.is_export(path):
            archive.import_export(context.memory, path, report)
        else:
            import_path(
                context.memory.scoped(workspace=context.workspace or _agents_workspace(path, agent)),
                path,
                agent=agent,
                session_key=session_key,
                owners=named,
                progress=True,
                report=report,
            )
    conclude(context, report)


def conclude(context: Context, report: Report) -> None:
    for line in (*report.problems, *report.notes):
        remark(line)
    context.show(report.wire(), _summary)
    if report.stored:
        context.memory.by_words().sync()  # derives memories from the new messages
        embed_if_quick(context.memory)
    if report.problems or not report.files:
        sys.exit(1)


def _agents_workspace(path: Path, agent: str | None) -> str | None:
    """The workspace of the configured agent whose files these are, so that no other agent gets them."""
    from anchor.config import configured_scope
    from anchor.openclaw import host_config

    config, real = host_config.read_config(), path.resolve()
    workspaces = host_config.agent_workspaces(config)
    holders = {
        folder.resolve(): name
        for name, workspace in workspaces.items()
        for folder in (workspace, host_config.state_dir() / "agents" / name)
    }
    agent = agent or next((holders[folder] for folder in (real, *real.parents) if folder in holders), None)
    if agent not in workspaces:
        return None
    return configured_scope(host_config.plugin_config(config), workspaces[agent])[1]


def _summary(report: Json) -> Iterator[str]:
    reasons = ", ".join(f"{printable(reason)} {number:,}" for reason, number in report["skippedBy"].items())
    line = (
        f"Read {count(report['files'], 'file')}: {report['stored']:,} stored, {report['skipped']:,} skipped"
    )
    yield f"{line} ({reasons})." if reasons else f"{line}."
    yield from masking_note(report)
