"""`anchor wiki`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from anchor.cli.base import Context, command, common_options, text_of
from anchor.cli.importing import conclude
from anchor.cli.terminal import count, faint, printable, strong
from anchor.cli.writing import masking_note
from anchor.json_data import Json


@command(operation="wiki_write", positional=["topic", "title", "content"])
@click.argument("topic")
@click.argument("title")
@click.argument("words", metavar="TEXT...", nargs=-1, required=True)
def write(context: Context, words: tuple[str, ...], **fields: Any) -> None:
    """Write or revise an article. A TEXT of - is read from standard input.

    \b
    Example:
      anchor wiki write home/garden Figs - < figs.md
    """
    context.show(context.call("wiki_write", content=text_of(words), **fields), _written)


@command(operation="wiki_publish", positional=["lookup"])
@click.argument("lookup", metavar="DRAFT")
def publish(context: Context, **fields: Any) -> None:
    """Publish a draft. To reject it, use `anchor forget`."""
    context.show(context.call("wiki_publish", **fields), _written)


@command("list", operation="wiki_list", positional=["topic", "lookup", "after", "limit"])
@click.argument("topic", required=False)
def list_articles(context: Context, **fields: Any) -> None:
    """List the articles or the drafts. `anchor get` reads one."""
    from anchor.transfer.wiki import articles

    context.show({"articles": [*articles(context.memory, **fields)]}, _articles)


@command(operation="wiki_topic", positional=["topic"])
@click.argument("topic")
def topic(context: Context, **fields: Any) -> None:
    """Create or describe a topic, such as home/garden."""
    context.show(context.call("wiki_topic", **fields), lambda result: [printable(result["topic"])])


@command()
def topics(context: Context) -> None:
    """Show the topic tree."""
    context.show(context.call("wiki_topics"), _tree)


@command("import")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--topic", help="Put everything under this topic.")
@click.option("--draft", is_flag=True, help="Save drafts instead of publishing.")
def import_articles(context: Context, folder: Path, topic: str | None, draft: bool) -> None:
    """Import a folder of Markdown files. Its subfolders become topics."""
    from anchor.transfer.wiki import import_folder

    conclude(context, import_folder(context.memory, folder, topic, draft))


@command("export")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def export_articles(context: Context, folder: Path) -> None:
    """Write the published articles into a new folder."""
    from anchor.transfer.wiki import export_folder

    written = export_folder(context.memory, folder)
    context.show({"articles": written}, lambda _: [f"Wrote {count(written, 'article')} to {folder}."])


def _written(result: Json) -> Iterator[str]:
    yield f"{strong(result['path'])}  {result['status']}, version {result['version']}"
    yield from masking_note(result)


def _articles(result: Json) -> Iterator[str]:
    for page in result["articles"]:
        effect = "replaces" if "replaces" in page else "adds"
        yield f"{strong(page['path'])}  {printable(page['title'])}"
        if page["status"] == "draft":
            yield faint(f"  {effect} {page['target']}, by {page['saidBy']}")
    if not result["articles"]:
        yield "Nothing."


def _tree(result: Json) -> Iterator[str]:
    for each in result["topics"]:
        depth, about = each["topic"].count("/"), f"{each['topic']}, {count(each['articles'], 'article')}"
        yield f"{'  ' * depth}{strong(each['title'])}  {faint(about)}"
    if not result["topics"]:
        yield "Nothing."


@click.group(commands=[write, publish, list_articles, topic, topics, import_articles, export_articles])
@common_options
def wiki() -> None:
    """Write, publish, import and export wiki articles."""
