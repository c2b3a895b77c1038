"""The wiki as a folder of Markdown files: a subfolder for each topic, a file for each article."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from anchor.errors import AnchorError
from anchor.importing import Report, is_inside
from anchor.json_data import Json
from anchor.readers import article, files, layout
from anchor.transfer.output import private_folder

if TYPE_CHECKING:
    from anchor.memory import Memory

_TOPIC_FILE = "_topic.md"  # no slug has an underscore


def import_folder(memory: Memory, folder: Path, topic: str | None = None, draft: bool = False) -> Report:
    """Subfolders are topics, under `topic` if given. A file in the folder itself goes to `general`."""
    memory, report = memory.live(), Report()
    sources: dict[str, Path] = {}
    for file in layout.markdown_files(folder):
        if not is_inside(file, folder, report):
            continue
        with report.reading(file):
            name = file.relative_to(folder)
            page = article.read(files.read_text(file), file.stem)
            page["topic"] = "/".join(filter(None, (topic, *name.parts[:-1]))) or "general"
            if file.name == _TOPIC_FILE:
                named = {key: page[key] for key in ("topic", "title", "shared")}
                memory.call("wiki_topic", named | {"description": page["content"] or None})
            elif not page["content"]:
                report.add({"stored": 0, "skipped": 1, "skippedBy": {"empty": 1}})
            else:
                page |= {"draft": True, "shared": None} if draft else {}
                result = memory.call("wiki_write", page | {"slug": file.stem, "source": name.as_posix()})
                report.add(_tally(result))
                if (first := sources.setdefault(result["path"], file)) != file:
                    raise AnchorError("conflict", f"it has the same path as {first}. Rename one of them.")
    if not report.files and not report.problems:
        report.notes.append(f"{folder} has no Markdown files.")
    return report


def export_folder(memory: Memory, path: Path) -> int:
    """Write the topics and published articles into a new folder. Returns the number of articles."""
    memory, written = memory.live(), 0
    with private_folder(path) as folder:
        for topic in memory.call("wiki_topics")["topics"]:
            title, description = topic["title"], topic.get("description", "")
            if description or topic["shared"] or not topic["articles"] or title != Path(topic["topic"]).name:
                text = article.write(description, title=title, shared=topic["shared"])
                folder.append(f"{topic['topic']}/{_TOPIC_FILE}", text)
        for page in articles(memory):
            fields = {name: page[name] for name in ("title", "tags", "shared")}
            by = page["audience"] != "owner" and page["saidBy"]
            folder.append(page["path"].removeprefix("wiki/"), article.write(page["content"], **fields, by=by))
            written += 1
    return written


def articles(memory: Memory, **filters: object) -> Iterator[Json]:
    after = None
    while page := memory.call("wiki_list", filters | {"after": after})["articles"]:
        yield from page
        after = page[-1]["id"]


def _tally(result: Json) -> Json:
    reason = {"noop": "duplicate", "outdated": "outdated", "forgotten": "forgotten"}.get(result["action"])
    counts = {"stored": 0, "skipped": 1, "skippedBy": {reason: 1}} if reason else {"stored": 1, "skipped": 0}
    return counts | {"masked": result["masked"]}
