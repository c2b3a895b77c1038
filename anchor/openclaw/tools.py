"""Which operations the model gets as tools, and which of their arguments."""

from collections.abc import Collection
from typing import Any

from anchor.errors import AnchorError
from anchor.operations import OPERATIONS

TOOLS = {name: operation for name, operation in OPERATIONS.items() if operation.tool}
EXTRA_TOOLS = {name: operation for name, operation in OPERATIONS.items() if operation.extra_tool}

# One injected sentence must not be able to empty a memory.
WITHHELD = frozenset({"everything", "sender"})


def check(name: str, args: dict[str, Any], extra: Collection[str] = ()) -> None:
    """The host checks arguments against the schema only in some of the ways to call a tool."""
    if name not in TOOLS and name not in extra:
        raise AnchorError("not_found", f"{name} is not a tool. The tools are: {', '.join(TOOLS)}.")
    if withheld := sorted(WITHHELD.intersection(args)):
        raise AnchorError(
            "forbidden", f"A tool cannot forget by `{withheld[0]}`. The owner can, with `anchor forget`."
        )
