"""Cut Markdown notes into memories: one for each bullet, paragraph or table row, under its headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from anchor.errors import AnchorError
from anchor.readers.splitting import parts

_TITLE_CHARS = 500
_CONTEXT_CHARS = 200
_NESTING = 100
_COMMENT_OR_CODE_SPAN = re.compile(r"(`[^`\n]*`)|<!--(?:(?!<!--|-->).)*+-->", re.DOTALL)
_FILE_HEADING = re.compile(
    r"(?i)\W*(?:memory(?:\.md)?\W*)?(?:(?:your |my )?long.term )?(?:memory|memories)?\W*"
)
_FRONT_MATTER = re.compile(r"\s*[\w-]+:")
_LISTS = ("bullet_list_open", "ordered_list_open")

_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": _NESTING})
    .enable("table")
    .use(front_matter_plugin)
    .disable(["inline", "reference"])  # text is kept as it was written, link definitions too
)


class Block(NamedTuple):
    title: str | None
    content: str


@dataclass
class _Node:
    token: Token
    children: list["_Node"] = field(default_factory=list)


def blocks(text: str) -> Iterator[Block]:
    """Yield the memories of a Markdown text in order. Front matter and comments are left out."""
    headings: list[tuple[int, str]] = []
    for section_heading, nodes, is_leaf in _sections(_tree(text)):
        if section_heading:
            headings = [*(outer for outer in headings if outer[0] < section_heading[0]), section_heading]
        context = [name for _, name in headings if not _FILE_HEADING.fullmatch(name)]
        found = list(_read(nodes, context))
        if not found and is_leaf and section_heading and section_heading[0] > 1 and context:
            found = (
                [(context[:-1], context[-1])] if len(context[-1].split()) > 3 else []
            )  # a fact, not a label
        for path, content in found:
            title = " > ".join(" ".join(name.split())[:_CONTEXT_CHARS] for name in path)[-_TITLE_CHARS:]
            yield from (Block(title or None, part) for part in parts(content) if not part.isspace())


def _tree(text: str) -> list[_Node]:
    tokens = _PARSER.parse(text)
    if tokens and tokens[0].type == "front_matter" and not _FRONT_MATTER.match(tokens[0].content):
        tokens = _PARSER.parse("\n" + text)  # notes between two rules
    levels: list[list[_Node]] = [[]]
    for token in tokens:
        if token.level >= _NESTING - 1:  # the parser would drop what lies deeper
            raise AnchorError("too_large", "Lists or quotes are nested too deeply. Flatten them.")
        if token.nesting < 0:
            levels.pop()
            continue
        levels[-1].append(_Node(token))
        if token.nesting > 0:
            levels.append(levels[-1][-1].children)
    return levels[0]


def _sections(nodes: list[_Node]) -> Iterator[tuple[tuple[int, str] | None, list[_Node], bool]]:
    """Yield each heading's level and text, what stands under it, and whether it has no subsections."""
    heading: tuple[int, str] | None = None
    body: list[_Node] = []
    for node in nodes:
        # A sentence above a `---` rule is a heading to Markdown, and a note to the person who typed it.
        if node.token.type == "heading_open" and not (
            node.token.markup == "-" and len(_text(node).split()) > 3
        ):
            level = int(node.token.tag[1])
            yield heading, body, not heading or level <= heading[0]
            heading, body = (level, _text(node)), []
        else:
            body.append(node)
    yield heading, body, True


def _read(nodes: list[_Node], context: list[str]) -> Iterator[tuple[list[str], str]]:
    held = ""  # a paragraph, which may turn out to introduce code, a list or a table
    for node in nodes:
        if node.token.type in (*_LISTS, "table_open"):
            introduces = held.rstrip("*_").endswith(":") and len(held) <= _CONTEXT_CHARS
            if held and not introduces:
                yield context, held
            inner = [*context, _label(held)] if introduces else context
            found = list(_rows(node, inner) if node.token.type == "table_open" else _items(node, inner))
            yield from found or ([(context, held)] if introduces else [])
            held = ""
        elif text := _text(node):
            if held and node.token.type in ("fence", "code_block"):
                held = f"{held}\n\n{text}"
                continue
            if held:
                yield context, held
            held = text
    if held:
        yield context, held


def _items(bullets: _Node, context: list[str]) -> Iterator[tuple[list[str], str]]:
    for item in bullets.children:
        own = _joined([child for child in item.children if child.token.type not in _LISTS])
        inner = [*context, _label(own)] if own else context
        nested = [
            found for child in item.children if child.token.type in _LISTS for found in _items(child, inner)
        ]
        if own and not (nested and own.rstrip("*_").endswith(":") and len(own) <= _CONTEXT_CHARS):
            yield context, own
        yield from nested


def _rows(table: _Node, context: list[str]) -> Iterator[tuple[list[str], str]]:
    header, *rows = (
        [_text(cell) for cell in row.children] for part in table.children for row in part.children
    )
    if not rows:
        header, rows = [""] * len(header), [header]
    for row in rows:
        cells = [f"{name}: {cell}" if name else cell for name, cell in zip(header, row, strict=True) if cell]
        if cells:
            yield context, "; ".join(cells)


def _label(text: str) -> str:
    return text.strip("*_: ")


def _joined(nodes: list[_Node], gap: str = "\n\n") -> str:
    return gap.join(filter(None, map(_text, nodes)))


def _text(node: _Node) -> str:
    token = node.token
    match token.type:
        case "fence":
            code = token.content.removesuffix("\n")
            return f"{token.markup}{token.info}\n{code}\n{token.markup}" if code.strip() else ""
        case "code_block":
            return f"```\n{token.content.rstrip()}\n```"
        case "inline" | "html_block":
            return _COMMENT_OR_CODE_SPAN.sub(r"\1", token.content).strip()
        case "list_item_open":
            return "- " + _joined(node.children, "\n").replace("\n", "\n  ")
        case "tr_open":
            return _joined(node.children, " | ")
        case "blockquote_open":
            return _joined(node.children)
        case _:
            return _joined(node.children, "\n")
