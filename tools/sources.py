"""The files of `sql/`, in the order they load."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
# Functions may then name objects that load after them.
PREAMBLE = "set local check_function_bodies = off;\n"
GRANTS = "sql/99_grants.sql"


def read_sources(root: Path = ROOT) -> dict[str, str]:
    """Each file's text by its path: tables, then functions, then grants."""
    paths = [*sorted(root.glob("sql/schema/**/*.sql")), *sorted(root.glob("sql/functions/**/*.sql"))]
    return {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in [*paths, root / GRANTS]}
