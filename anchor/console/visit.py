"""What a page or an action works with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

from anchor.json_data import Json

ROOT = "/console/"


class Seat(NamedTuple):
    """Someone who has signed in, in one workspace."""

    call: Callable[[str, Json, Json | None], Json]
    workspace: str
    permission: str


@dataclass(frozen=True)
class Visit:
    seat: Seat
    fields: Mapping[str, str]
    """The query string and the form. A field that is missing reads as empty."""

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def words(self, name: str) -> list[str]:
        return [word for part in self[name].split(",") if (word := part.strip())]

    def call(self, operation: str, caller: Json | None = None, /, **arguments: Any) -> Json:
        """An empty field takes the operation's default."""
        return self.seat.call(operation, {k: v for k, v in arguments.items() if v not in ("", None)}, caller)

    def url(self, page: str = "", **fields: Any) -> str:
        """Each link names the workspace, so that two tabs can never write into each other's."""
        query = urlencode({name: value for name, value in (fields | {"w": self["w"]}).items() if value})
        return f"{ROOT}{page}{query and '?'}{query}"
