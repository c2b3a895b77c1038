"""Command-line options derived from an operation's input, so that a new field needs no code here."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import click

from anchor.cli.terminal import words_of

_SHORT_FORMS = {"canonicalKey": ["--key"], "tags": ["--tag"], "maxResults": ["-n"]}
# Fields that a model understands by name have no description, since each one costs it tokens.
_HELP = {
    "maxResults": "How many hits at most.",
    "minScore": "Leave out weaker hits; 0 to 1.",
    "type": "The kind of memory.",
    "tag": "Only what has this tag.",
    "tags": "A label to filter by.",
    "speaker": "Only what this person said.",
    "session": "Only this session.",
    "expiresAt": "When it stops holding.",
    "importance": "0 to 100.",
    "title": "The name to show.",
    "description": "What belongs in it.",
    "fromLine": "The first line to read.",
    "lineCount": "How many lines at most.",
}
_METAVARS = {"date": "YYYY-MM-DD", "date-time": "YYYY-MM-DD[THH:MM]"}
_TYPES: dict[str, Any] = {"string": str, "integer": int, "number": float}


class OperationCommand(click.Command):
    operation: str | None = None
    positional: Collection[str] = ()

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self._field_options, *super().get_params(ctx)]

    @cached_property
    def _field_options(self) -> list[click.Option]:
        if not self.operation:
            return []
        from anchor.operations import OPERATIONS

        fields = OPERATIONS[self.operation].input.model_json_schema()["properties"]
        return [_option(name, field) for name, field in fields.items() if name not in self.positional]


def _option(name: str, field: dict[str, Any]) -> click.Option:
    field = field | field.get("anyOf", [{}])[0]  # without its "or null"
    flag = "--" + words_of(name, "-")
    settings: dict[str, Any] = {"help": field.get("description") or _HELP.get(name, ""), "default": None}
    if field.get("type") == "array":
        settings |= {"multiple": True, "callback": lambda ctx, option, values: list(values) or None}
        settings["help"] += " May be repeated."
        field = field["items"]
    if field.get("type") == "boolean":
        flag += f"/--no-{flag[2:]}" if name == "shared" else ""
        settings["is_flag"] = True
    elif "enum" in field:
        settings["type"] = click.Choice(field["enum"])
    else:
        settings |= {"type": _TYPES[field["type"]], "metavar": _METAVARS.get(field.get("format", ""))}
    return click.Option([name, *_SHORT_FORMS.get(name, []), flag], **settings)
