"""Printing text that other people may have written."""

import re
import sys
from collections.abc import Iterable
from datetime import datetime

import click

# Control characters can rewrite the screen or reach the clipboard; direction overrides reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """The text with each character that a terminal would obey spelled out, as `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text).replace("\r\n", "\n"))


def strong(text: object) -> str:
    return click.style(printable(text).replace("\n", " "), bold=True)


def faint(text: object) -> str:
    return click.style(printable(text).replace("\n", " "), dim=True)


def indented(text: object) -> str:
    return "\n".join("  " + line for line in printable(text).strip().split("\n"))


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def write(lines: Iterable[str]) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        click.echo(line.encode(encoding, "backslashreplace").decode(encoding))


def remark(text: str) -> None:
    """Say something beside the result, where a pipe does not take it in."""
    click.echo(printable(text), err=True)


def local_time(moment: str | None) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}" if moment else ""


def words_of(wire_name: str, gap: str) -> str:
    return re.sub("[A-Z]", lambda capital: gap + capital[0].lower(), wire_name)


def in_words(value: object) -> str:
    """A JSON value on one line, without the punctuation."""
    if isinstance(value, dict):
        parts = [
            f"{name} ({in_words(item)})" if isinstance(item, dict) else f"{name} {in_words(item)}"
            for name, item in value.items()
        ]
        return ", ".join(parts) or "none"
    if isinstance(value, list):
        return " ".join(map(in_words, value)) or "none"
    return f"{value:.3g}" if isinstance(value, float) else "none" if value is None else str(value)
