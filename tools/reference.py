"""Write the two reference pages from the SQL comments and the registry: `python -m tools.reference`."""

from collections.abc import Iterator
from typing import Any

from pglast import ast, enums, parse_sql
from pglast.stream import RawStream

from anchor.operations import OPERATIONS
from tools.sources import ROOT, read_sources

_NOTICE = "<!-- Written by `make generated`. -->"
_RESULT_MODES = ("o", "t")  # out and table; "b" is inout


def pages() -> dict[str, str]:
    return {
        "docs/reference-sql.md": "\n".join(_sql_page()) + "\n",
        "docs/reference-operations.md": "\n".join(_operations_page()) + "\n",
    }


def _sql_page() -> Iterator[str]:
    statements: list[Any] = [raw.stmt for text in read_sources().values() for raw in parse_sql(text)]
    created: list[Any] = [s for s in statements if isinstance(s, ast.CreateFunctionStmt)]
    functions = {function.funcname[-1].sval: function for function in created}
    comments: list[Any] = [s for s in statements if isinstance(s, ast.CommentStmt)]
    yield f"# SQL reference\n\n{_NOTICE}\n"
    yield "Call `anchor.use_scope` first. Names that start with `_`, and the tables, are internal.\n"
    yield "## Views\n"
    yield "| view | shows |\n| --- | --- |"
    for comment in comments:
        if comment.objtype == enums.ObjectType.OBJECT_VIEW and not comment.object[-1].sval.startswith("_"):
            yield f"| `anchor.{comment.object[-1].sval}` | {' '.join(comment.comment.split())} |"
    yield "\n## Functions"
    described = {
        c.object.objname[-1].sval: c.comment
        for c in comments
        if c.objtype == enums.ObjectType.OBJECT_FUNCTION
    }
    for name in sorted(name for name in described if not name.startswith("_")):
        yield f"\n### {name}\n\n```text\n{_signature(functions[name])}\n\n{described[name]}\n```"


def _signature(function: Any) -> str:
    parameters = function.parameters or ()
    given = ", ".join(RawStream()(p) for p in parameters if p.mode not in _RESULT_MODES)
    columns = ", ".join(p.name for p in parameters if p.mode in (*_RESULT_MODES, "b"))
    result = columns or RawStream()(function.returnType)
    return f"anchor.{function.funcname[-1].sval}({given})\n  -> {result}"


def _operations_page() -> Iterator[str]:
    yield f"# Operations\n\n{_NOTICE}\n"
    yield (
        "The wire form, as `Memory.call`, `anchor call`, `--json`, HTTP and MCP use it. "
        "`?` marks what is optional."
    )
    for name, operation in sorted(OPERATIONS.items()):
        yield f"\n## {name}\n\n{operation.description} Needs `{operation.permission}`.\n"
        schema = operation.input.model_json_schema()
        for field, details in schema["properties"].items():
            optional = "" if field in schema.get("required", ()) else "?"
            yield f"- `{field}{optional}`: {_kind(details)}. {details.get('description', '')}".rstrip()
        returned = operation.output.model_json_schema(mode="serialization")
        yield "\n" * bool(schema["properties"]) + f"Returns {_fields(returned, returned.get('$defs', {}))}."


def _kind(schema: dict[str, Any]) -> str:
    if options := schema.get("anyOf"):
        return " or ".join(_kind(option) for option in options if option.get("type") != "null")
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "items" in schema:
        return f"list of {_kind(schema['items'])}"
    kind = schema.get("format") or schema.get("type") or schema.get("$ref", "any").rpartition("/")[2].lower()
    return f"{kind} of up to {schema['maxLength']:,} characters" if "maxLength" in schema else str(kind)


def _fields(schema: dict[str, Any], definitions: dict[str, Any]) -> str:
    def field(name: str, details: dict[str, Any]) -> str:
        row = details.get("items", {}).get("$ref", "").rpartition("/")[2]
        return f"`{name}` (each with {_fields(definitions[row], {})})" if row in definitions else f"`{name}`"

    return ", ".join(field(name, details) for name, details in schema["properties"].items())


if __name__ == "__main__":
    for path, text in pages().items():
        (ROOT / path).write_text(text, "utf-8")
