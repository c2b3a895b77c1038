"""Cut Markdown notes into memories: one for each bullet, paragraph or table row, under its headings."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from anchor.errors import AnchorError
from anchor.masking import mask
from anchor.readers.splitting import parts

_TITLE_CHARS = 500
_CONTEXT_CHARS = 200
_NESTING = 100
_COMMENT_OR_CODE_SPAN = re.compile(r"(`[^`\n]*`)|<!--(?:(?!<!--|-->).)*?-->", re.DOTALL)
_FILE_HEADING = re.compile(
    r"(?i)\W*+(?:memory(?:\.md)?\W*+)?(?:(?:your |my )?long.term )?(?:memory|memories)?\W*+"
)
_UNSEEN = re.compile(r"\x1b\[[0-9;]{0,20}m|[\0\x1a\ufeff]")  # terminal colours, padding, file marks
_TYPED_BULLET = re.compile(r"(?m)^( *)[•◦▪‣][ \t]+")
_BEYOND_ASCII = re.compile(r".?[^\0-\x7f]{1,500}")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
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
    children: list[_Node] = field(default_factory=list)


def blocks(text: str, day: str | None = None) -> Iterator[Block]:
    """Yield the memories of a Markdown text in order. Front matter and comments are left out.

    So is a heading that only repeats the `day` of a daily note.
    """
    outer: list[tuple[int, str]] = []
    for level, heading, nodes, is_leaf in _sections(_tree(_tidied(text))):
        outer = [parent for parent in outer if parent[0] < level]
        context = [label for _, label in outer]
        label = _label(heading)
        if label != day and not _FILE_HEADING.fullmatch(label):
            outer.append((level, label))
        found = list(_read(nodes, [label for _, label in outer]))
        is_fact = not found and is_leaf and level > 1 and len(heading.split()) > 3
        if is_fact or len(heading) > _CONTEXT_CHARS:  # no title would hold what this heading says
            found.insert(0, (context, heading))
        for path, content in found:
            title = " > ".join(path)[-_TITLE_CHARS:]
            yield from (Block(title or None, part) for part in parts(content) if not part.isspace())


def normalized(text: str) -> str:
    """Unix line ends and composed accents, in short runs: the time is quadratic in a pile of accents."""
    text = _BEYOND_ASCII.sub(lambda run: unicodedata.normalize("NFC", run[0]), text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _tidied(text: str) -> str:
    """What editors and the clipboard change unseen must not make a second memory of a known one."""
    text = _UNSEEN.sub("", normalized(text)).replace("\u00a0", " ")
    return _TYPED_BULLET.sub(r"\1- ", "\n".join(line.rstrip() for line in text.split("\n")))


def _tree(text: str) -> list[_Node]:
    tokens = _PARSER.parse(text)
    if tokens and tokens[0].type == "front_matter" and not _FRONT_MATTER.match(tokens[0].content):
        tokens = _PARSER.parse(text := "\n" + text)  # notes between two rules
    lines = text.split("\n")
    levels: list[list[_Node]] = [[]]
    for token in tokens:
        if token.level >= _NESTING - 1:  # the parser would drop what lies deeper
            raise AnchorError("too_large", "Lists or quotes are nested too deeply. Flatten them.")
        if token.type == "tr_close":
            _keep_surplus(levels[-2][-1], lines)
        if token.nesting < 0:
            levels.pop()
            continue
        levels[-1].append(_Node(token))
        if token.nesting > 0:
            levels.append(levels[-1][-1].children)
    return levels[0]


def _keep_surplus(row: _Node, lines: list[str]) -> None:
    """Markdown drops the cells that have no column, as after a stray `|`. Here they join the last one."""
    assert row.token.map
    line = lines[row.token.map[0]].lstrip(" \t>")
    cells = _CELL_BORDER.split(line.removeprefix("|").removesuffix("|"))
    if row.children[0].token.type == "td_open" and len(cells) > len(row.children):
        row.children[-1].children[0].token.content = "|".join(cells[len(row.children) - 1 :])


def _sections(nodes: list[_Node]) -> Iterator[tuple[int, str, list[_Node], bool]]:
    """Yield each heading's level and text, what stands under it, and whether it has no subsections."""
    level, heading = 0, ""
    body: list[_Node] = []
    for node in nodes:
        # A sentence above a `---` rule is a heading to Markdown, and a note to the person who typed it.
        if node.token.type != "heading_open" or (node.token.markup == "-" and len(_text(node).split()) > 3):
            body.append(node)
            continue
        next_level = int(node.token.tag[1])
        yield level, heading, body, next_level <= level
        level, heading, body = next_level, _text(node), []
    yield level, heading, body, True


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
        inner = [*context, _label(own)] if own and len(item.children) > 1 else context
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
    masked, _ = mask(text)  # before the cut, which could hide a credential's shape
    return " ".join(masked[:_CONTEXT_CHARS].split()).strip("*_: ")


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
