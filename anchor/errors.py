"""The one exception that Anchor raises on purpose."""

from typing import Literal

Code = Literal[
    "invalid_input",
    "too_large",
    "unauthorized",
    "rate_limited",
    "forbidden",
    "not_found",
    "conflict",
    "no_scope",
    "schema_version",
    "configuration",
    "unavailable",
]


class AnchorError(Exception):
    """A refusal. `code` is stable; the message names the cause and the cure."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
