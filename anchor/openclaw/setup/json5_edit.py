"""Change one value in JSON5 text and leave every other byte alone.

OpenClaw's own writer drops comments. JSON5 is a subset of JavaScript, whose parser gives us the offsets.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

import pyjson5
import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

_PREFIX = b"x=\n"  # a bare object would parse as a block


def set_value(text: str, keys: Sequence[str], value: Any) -> str:
    """Put `value` under `keys`, adding the objects on the way."""
    source, node = _parse(text)
    for depth, key in enumerate(keys):
        rest = keys[depth:]
        if node.type != "object":
            return _text(_replace(source, node, _nest(rest, value)))
        if (pair := _pair(node, key)) is None:
            return _text(_insert(source, node, f"{json.dumps(key)}: ", _nest(rest[1:], value)))
        node = _field(pair, "value")
    return _text(_replace(source, node, value))


def delete_value(text: str, keys: Sequence[str]) -> str:
    """Remove the member at `keys`, if it is there."""
    source, root = _parse(text)
    parent = _find(root, keys[:-1])
    pair = _pair(parent, keys[-1]) if parent else None
    return delete_value(_text(_remove(source, pair)), keys) if pair else text  # a key may be repeated


def add_item(text: str, keys: Sequence[str], item: str) -> str:
    """Append to the list at `keys`, starting it if need be."""
    source, root = _parse(text)
    array = _find(root, keys)
    if array is None or array.type != "array":
        return set_value(text, keys, [item])
    return _text(_insert(source, array, "", item))


def remove_item(text: str, keys: Sequence[str], item: str) -> str:
    """Take `item` out of the list at `keys`."""
    source, root = _parse(text)
    array = _find(root, keys)
    for node in _members(array) if array and array.type == "array" else []:
        if node.type == "string" and pyjson5.decode(_source(node)) == item:
            return remove_item(_text(_remove(source, node)), keys, item)
    return text


def _parse(text: str) -> tuple[bytes, Node]:
    source = _PREFIX + text.encode(errors="surrogateescape")
    program = Parser(Language(tree_sitter_javascript.language())).parse(source).root_node
    return source, _field(_members(_members(program)[0])[0], "right")


def _text(source: bytes) -> str:
    return source.removeprefix(_PREFIX).decode(errors="surrogateescape")


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _field(node: Node, name: str) -> Node:
    return node.children_by_field_name(name)[0]


def _members(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _pair(node: Node, key: str) -> Node | None:
    """The last member named `key`, which is the one that counts."""
    for pair in reversed(_members(node)):
        if pair.type == "pair" and key in pyjson5.decode(f"{{{_source(_field(pair, 'key'))}:0}}"):
            return pair
    return None


def _find(node: Node, keys: Sequence[str]) -> Node | None:
    for key in keys:
        if (pair := _pair(node, key)) is None:
            return None
        node = _field(pair, "value")
    return node


def _nest(keys: Sequence[str], value: Any) -> Any:
    return {keys[0]: _nest(keys[1:], value)} if keys else value


def _comma_after(node: Node) -> Node | None:
    sibling = node.next_sibling
    while sibling and sibling.type == "comment":
        sibling = sibling.next_sibling
    return sibling if sibling and sibling.type == "," else None


def _line_break(source: bytes, node: Node) -> bytes:
    """What starts a new line, indented like the line that `node` starts on."""
    start = source.rfind(b"\n", 0, node.start_byte) + 1
    line = source[start : node.start_byte]
    return (b"\r\n" if b"\r\n" in source else b"\n") + line[: len(line) - len(line.lstrip(b" \t"))]


def _dump(value: Any, line_break: bytes | None) -> bytes:
    dumped = json.dumps(value, indent=2 if line_break else None, ensure_ascii=False)
    return dumped.encode(errors="surrogateescape").replace(b"\n", line_break or b"")


def _replace(source: bytes, node: Node, value: Any) -> bytes:
    return source[: node.start_byte] + _dump(value, _line_break(source, node)) + source[node.end_byte :]


def _insert(source: bytes, container: Node, label: str, value: Any) -> bytes:
    """Add a last member, on its own line if the others have theirs, keeping the trailing-comma habit."""
    members = _members(container)
    end = container.children[-2].end_byte
    line_break = None
    if b"\n" in source[end : container.end_byte]:
        line_break = _line_break(source, members[-1]) if members else _line_break(source, container) + b"  "
        end -= source[:end].endswith(b"\r")  # a line comment takes in the carriage return
    member = (line_break or b" " * bool(members)) + label.encode() + _dump(value, line_break)
    if not members or _comma_after(members[-1]):
        return source[:end] + member + b"," * bool(members) + source[end:]
    last = members[-1].end_byte
    return source[:last] + b"," + source[last:end] + member + source[end:]


def _remove(source: bytes, member: Node) -> bytes:
    """The inverse of `_insert`. Comments beside the member stay."""
    start, end = member.start_byte, member.end_byte
    comma = _comma_after(member)
    tail = source[end : comma.start_byte] + source[comma.end_byte :] if comma else source[end:]
    head = source[:start]
    # Take the line break too only if nothing else is on the line, or a line comment above would swallow it.
    head = head.rstrip() if re.match(rb"[ \t]*\r?\n", tail) else head.rstrip(b" \t")
    earlier = [node for node in _members(member.parent or member) if node.start_byte < start]
    if not comma and earlier and (comma := _comma_after(earlier[-1])):
        head = head[: comma.start_byte] + head[comma.end_byte :]
    return head + tail
