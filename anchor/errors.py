"""The one exception that Anchor raises on purpose."""

from typing import TYPE_CHECKING, Literal, get_args

if TYPE_CHECKING:
    from pydantic import ValidationError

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
    "forgotten",
    "internal",
]
CODES = get_args(Code)


class AnchorError(Exception):
    """A refusal. `code` is stable; the message names the cause and the cure."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message

    def wire(self) -> dict[str, dict[str, str]]:
        return {"error": {"code": self.code, "message": self.message}}


def faults(error: ValidationError, *section: str) -> str:
    """The first few bad fields and their reasons. It never quotes a value, which may be a password."""
    return "; ".join(
        f"{'.'.join(map(str, (*section, *fault['loc']))) or 'input'}: "
        + fault["msg"].removeprefix("Value error, ")
        for fault in error.errors(include_input=False)[:5]
    )
