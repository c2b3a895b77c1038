"""The registry. Each operation is declared once, and every front end derives from it."""

from anchor.errors import AnchorError
from anchor.operations import (
    browsing,
    capture,
    forgetting,
    graph,
    insights,
    keys,
    lanes,
    memories,
    recall,
    retention,
    revisions,
    search,
    transcripts,
    wiki,
    workspace,
)
from anchor.operations.base import Operation, Output

__all__ = ["OPERATIONS", "Operation", "find_operation"]

OPERATIONS: dict[str, Operation[Output]] = {
    operation.name: operation
    for module in (
        memories,
        revisions,
        search,
        recall,
        forgetting,
        capture,
        transcripts,
        lanes,
        graph,
        insights,
        keys,
        wiki,
        retention,
        workspace,
        browsing,
    )
    for operation in vars(module).values()
    if isinstance(operation, Operation)
}


def find_operation(name: str) -> Operation[Output]:
    if name not in OPERATIONS:
        raise AnchorError(
            "not_found", f"There is no operation {name!r}. Use one of: {', '.join(OPERATIONS)}."
        )
    return OPERATIONS[name]
