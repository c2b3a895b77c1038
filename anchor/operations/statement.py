"""An operation as one SQL statement: enter the scope, call the function, return JSON."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from pydantic_core import to_json


def sql_arguments(values: Mapping[str, Any]) -> dict[str, Any]:
    """Values go as untyped text, so that the function's signature decides how each is read."""
    return {name: _parameter(name, value) for name, value in values.items()}


@lru_cache(maxsize=1024)
def statement(function: str, rows: str | None, names: tuple[str, ...], once: bool = False) -> str:
    """Its parameters are the user, workspace, caller and revision, then the named arguments in order.

    With `once`, a request's id stands twice before those arguments.
    It returns a pair: the result, and the workspace's last retraction.
    """
    arguments = ", ".join(f'"{name}" => %s' for name in names)
    result = f"json_build_object('{rows}', coalesce(json_agg(r), '[]'))" if rows else "row_to_json(r.*)"
    call = f"(select {result} from (select * from anchor.{function}({arguments})) as r)"
    if once:
        call = f"coalesce(anchor.find_receipt(%s), anchor.keep_receipt(%s, '{function}', {call}))"
    pair = f"json_build_array({call}, anchor.last_retraction())"
    # The case expression makes the scope come first.
    return f"select case when anchor.enter_scope(%s, %s, %s, %s) then {pair} end"


def _parameter(name: str, value: Any) -> Any:
    if isinstance(value, str) or name in (
        "tags",
        "types",
        "workspaces",
        "scopes",
    ):  # the text[] arguments; other lists are jsonb
        return value
    return to_json(value).decode()
