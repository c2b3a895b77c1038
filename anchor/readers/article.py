"""A Markdown file as a wiki article: optional front matter, a title, and the text as it was written."""

import re
from typing import Any

import yaml

from anchor.errors import AnchorError
from anchor.json_data import Json
from anchor.readers.markdown import normalized

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\s*[\w-]+ *:.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"#[ \t]+(.+)|(.+)\n=+[ \t]*$", re.MULTILINE)
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


def read(text: str, name: str) -> Json:
    """The title is the front matter's, else the opening heading, else the file's `name`."""
    text = _trimmed(normalized(text))
    fields: Json = {}
    if front := _FRONT_MATTER.match(text):
        fields, text = _fields(front[1]), _trimmed(text[front.end() :])
    title = fields.get("title")
    if not title and (heading := _HEADING.match(text)) and (rest := _trimmed(text[heading.end() :])):
        title, text = re.sub(r"\s#+$", "", (heading[1] or heading[2]).strip()), rest
    tags = fields.get("tags")
    if isinstance(tags, str):
        tags = [tag.strip() for tag in tags.split(",") if tag.strip()]
    is_draft = _flag(fields, "draft") or str(fields.get("status")).lower() == "draft"
    return {
        "title": title or name,
        "content": text,
        "tags": tags,
        "draft": is_draft,
        "shared": None if is_draft else _flag(fields, "shared"),
    }


def write(content: str, **fields: Any) -> str:
    given = {name: value for name, value in fields.items() if value}
    return f"---\n{yaml.safe_dump(given, allow_unicode=True, sort_keys=False)}---\n\n{content}\n"


def _trimmed(text: str) -> str:
    """The first line keeps its indentation, which may make it code."""
    start = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, start) + 1 :].rstrip()


def _fields(text: str) -> Json:
    try:
        fields = yaml.load(text, yaml.BaseLoader)  # all values stay text: a title may be "No" or "1.10"
        return {name.lower(): value for name, value in fields.items()}
    except yaml.YAMLError, AttributeError, RecursionError:
        message = "The front matter is not YAML. Put quotes around a value that has a colon, and use no tabs."
        raise AnchorError("invalid_input", message) from None


def _flag(fields: Json, name: str) -> bool | None:
    value = fields.get(name)
    if value and not (isinstance(value, str) and value.lower() in _TRUTHS):
        raise AnchorError("invalid_input", f"`{name}` in the front matter must be true or false.")
    return _TRUTHS[value.lower()] if value else None
