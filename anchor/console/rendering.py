"""Templates and their filters. Stored text becomes markup only here, and never without escaping."""

import re
from datetime import datetime
from typing import get_args

from jinja2 import Environment, PackageLoader
from markdown_it import MarkdownIt
from markupsafe import Markup

from anchor.console.visit import ROOT
from anchor.operations.base import MemoryType

_CONTEXT = 300


class _SafeMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


_MARKDOWN = _SafeMarkdown("js-default", {"html": False}).disable("image")


def markdown(text: str) -> Markup:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # A table's alignment, which the content security policy refuses.
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def mark_span(text: str, start: int, length: int) -> Markup:
    """The span that begins at `start`, counted from 1, with some of the text around it."""
    before, span, after = text[: start - 1], text[start - 1 :][:length], text[start - 1 + length :]
    before = f"…{before[-_CONTEXT:]}" if len(before) > _CONTEXT else before
    after = f"{after[:_CONTEXT]}…" if len(after) > _CONTEXT else after
    return Markup("{}<mark>{}</mark>{}").format(before, span, after)


def mark_words(text: str, query: str) -> Markup:
    """The words that begin like one of the query's."""
    words = tuple(re.findall(r"\w{3,}", query.casefold())[:20])
    return Markup().join(
        Markup("<mark>{}</mark>").format(part) if part.casefold().startswith(words) else part
        for part in re.split(r"(\w+)", text)
    )


def moment(iso: str, *, clock: bool = False) -> Markup:
    at = datetime.fromisoformat(iso)
    at = at.astimezone() if 1 < at.year < 9999 else at
    shown = f"{at.day} {at:%b %Y, %H:%M}" if clock else f"{at.day} {at:%b %Y}"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(iso, f"{at:%H:%M %Z}", shown)


TEMPLATES = Environment(
    loader=PackageLoader("anchor.console"), autoescape=True, auto_reload=False, lstrip_blocks=True
)
TEMPLATES.globals |= {"root": ROOT, "types": get_args(MemoryType)}
TEMPLATES.filters |= {each.__name__: each for each in (markdown, mark_span, mark_words, moment)}
