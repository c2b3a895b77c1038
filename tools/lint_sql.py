"""Check `sql/` against the project's SQL rules: `python -m tools.lint_sql`."""

import re
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from pglast import ast, enums, parse_sql
from pglast.parser import ParseError, scan

from tools.sources import read_sources

LONGEST_FUNCTION = 80


def lint(sources: dict[str, str]) -> list[str]:
    """Each broken rule, as `path: what to do`."""
    problems = []
    parsed: dict[str, list[Any]] = {}
    for path, text in sources.items():
        try:
            parsed[path] = list(parse_sql(text))
        except ParseError as error:
            problems.append(f"{path}: {error.args[0]}")
    protected = protected_tables([raw.stmt for statements in parsed.values() for raw in statements])
    for path, statements in parsed.items():
        found = [*check_text(sources[path]), *check_functions(path, statements)]
        found += [problem for raw in statements for problem in check_object(raw.stmt, protected)]
        problems += [f"{path}: {problem}" for problem in dict.fromkeys(found)]
    return problems


def check_text(text: str) -> Iterator[str]:
    if re.search(r"^ *\t", text, re.MULTILINE):
        yield "indent with two spaces, not tabs"
    for word in words(text):
        if word[0].isalpha() and word != word.lower():
            yield f"write {word} in lower case"


def words(text: str) -> list[str]:
    """The tokens of some SQL. Comments are dropped, and each literal stands as a lone quote."""
    return [
        "'" if token.name.endswith("CONST") else text[token.start : token.end + 1]
        for token in scan(text)
        if not token.name.endswith("COMMENT")
    ]


def protected_tables(statements: list[Any]) -> set[str]:
    changes: list[Any] = [statement for statement in statements if isinstance(statement, ast.AlterTableStmt)]

    def altered(subtype: enums.AlterTableType) -> set[str]:
        return {
            change.relation.relname for change in changes if any(c.subtype == subtype for c in change.cmds)
        }

    kinds = enums.AlterTableType
    return altered(kinds.AT_EnableRowSecurity) & altered(kinds.AT_ForceRowSecurity)


def check_object(statement: Any, protected: set[str]) -> Iterator[str]:
    if (name := created_name(statement)) and name[:-1] != ["anchor"]:
        yield f"create {name[-1]} in the schema anchor"
    if isinstance(statement, ast.CreateExtensionStmt):
        yield "require no extension"
    if isinstance(statement, ast.CreateStmt) and name[-1] not in protected:
        columns = {getattr(element, "colname", None) for element in statement.tableElts or ()}
        if columns & {"workspace_id", "user_id"}:
            yield f"enable and force row level security on {name[-1]}"
    if isinstance(statement, ast.ViewStmt) and not is_on(statement.options, "security_invoker"):
        yield f"make the view {name[-1]} security_invoker"


def created_name(statement: Any) -> list[str]:
    match statement:
        case (
            ast.CreateStmt(relation=relation)
            | ast.ViewStmt(view=relation)
            | ast.CompositeTypeStmt(typevar=relation)
            | ast.CreateSeqStmt(sequence=relation)
        ) if relation:
            return [part for part in (relation.schemaname, relation.relname) if part]
        case (
            ast.CreateFunctionStmt(funcname=parts)
            | ast.CreateEnumStmt(typeName=parts)
            | ast.CreateDomainStmt(domainname=parts)
            | ast.DefineStmt(defnames=parts)
        ):
            return [part.sval for part in parts or ()]
    return []


def is_on(options: Any, name: str) -> bool:
    values = [getattr(option.arg, "sval", "on") for option in options or () if option.defname == name]
    return bool(values) and values[0] not in ("false", "off")


def check_functions(path: str, statements: list[Any]) -> Iterator[str]:
    functions = [raw.stmt for raw in statements if isinstance(raw.stmt, ast.CreateFunctionStmt)]
    subjects = [raw.stmt.object for raw in statements if isinstance(raw.stmt, ast.CommentStmt)]
    commented = {s.objname[-1].sval for s in subjects if isinstance(s, ast.ObjectWithArgs) and s.objname}
    for function in functions:
        name = created_name(function)[-1]
        # Helpers that column defaults and policies call have to load with the tables.
        with_tables = path.startswith("sql/schema/") and name.startswith("_")
        if not with_tables and (len(functions) > 1 or not is_named_for(path, name)):
            yield f"give {name} a file of its own name under sql/functions/"
        if not name.startswith("_") and name not in commented:
            yield f"describe the public function {name} with `comment on`"
        yield from check_function(function, name)


def is_named_for(path: str, function: str) -> bool:
    """A number may lead, where load order matters."""
    return PurePosixPath(path).stem.lstrip("0123456789_") == function.lstrip("_")


def check_function(function: Any, name: str) -> Iterator[str]:
    options = {option.defname: option.arg for option in function.options or ()}
    settings = {option.arg.name for option in function.options or () if option.defname == "set"}
    is_definer = "security" in options and options["security"].boolval
    if not function.replace:
        yield f"define {name} with `create or replace`"
    if "volatility" not in options and not function.is_procedure:
        yield f"state the volatility of {name}"
    if (is_definer or not name.startswith("_")) and "search_path" not in settings:
        yield f"pin the search_path of {name}"
    if "as" in options:
        yield from check_body(options["as"][0].sval, name)


def check_body(body: str, name: str) -> Iterator[str]:
    if (lines := len(body.strip().splitlines())) >= LONGEST_FUNCTION:
        yield f"split {name}: {lines} lines is not under {LONGEST_FUNCTION}"
    yield from check_text(body)
    # pglast's PL/pgSQL parser rejects our own types, so bodies are read as tokens.
    tokens = " ".join(words(body))
    for declarations in re.findall(r"\bdeclare (.*?) begin\b", tokens):
        for local in re.findall(r"(?:^|; )(\w+)", declarations):
            if not local.startswith("v_"):
                yield f"start the local {local} with v_"
    for raised in re.findall(r"\braise (?!notice|warning|debug|log|info)[^;]+;", tokens):
        if not re.search(r"\b(errcode|sqlstate)\b", raised) or " hint " not in raised:
            yield f"give each error of {name} an errcode and a hint"


if __name__ == "__main__":
    sys.exit("\n".join(lint(read_sources())) or None)
