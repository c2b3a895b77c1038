"""An operation as one SQL statement: enter the scope, call the function, return JSON."""

from functools import lru_cache
from typing import Any

from pydantic_core import to_json

from anchor.operations.base import Input


def sql_arguments(arguments: Input) -> dict[str, Any]:
    """Values go as untyped text, so that the function's signature decides how each is read."""
    values = arguments.model_dump(mode="json", exclude_none=True)
    return {name: _parameter(name, value) for name, value in values.items()}


@lru_cache(maxsize=1024)
def statement(function: str, rows: str | None, names: tuple[str, ...]) -> str:
    """Its parameters are the user, workspace, caller and revision, then the named arguments in order."""
    arguments = ", ".join(f'"{name}" => %s' for name in names)
    result = f"json_build_object('{rows}', coalesce(json_agg(r), '[]'))" if rows else "row_to_json(r.*)"
    # The case expression makes the scope come first.
    return (
        "select case when anchor.enter_scope(%s, %s, %s, %s) "
        f"then (select {result} from (select * from anchor.{function}({arguments})) as r) end"
    )


def _parameter(name: str, value: Any) -> Any:
    if isinstance(value, str) or name in (
        "tags",
        "types",
        "workspaces",
        "scopes",
    ):  # the text[] arguments; other lists are jsonb
        return value
    return to_json(value).decode()
