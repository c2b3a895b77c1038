"""Figures as lines on a terminal, as JSON, as Markdown tables and as a chart."""

from pathlib import Path

from pydantic import TypeAdapter

from bench import chart
from bench.measures import Figure

_RESULTS = TypeAdapter(dict[str, list[Figure]])


def line(figure: Figure) -> str:
    return f"{figure.name:<78}{figure.amount:>10}  {_target(figure)}".rstrip()


def write(part: str, figures: list[Figure], folder: Path) -> None:
    """The other parts' figures in the folder are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "results.json"
    results = (_RESULTS.validate_json(file.read_bytes()) if file.exists() else {}) | {part: figures}
    file.write_bytes(_RESULTS.dump_json(results, indent=1, exclude_none=True))
    (folder / "results.md").write_text("\n".join(_table(*section) for section in results.items()))
    (folder / "results.svg").write_text(
        chart.draw([figure for found in results.values() for figure in found])
    )


def _table(part: str, figures: list[Figure]) -> str:
    rows = (f"| {figure.name} | {figure.amount} | {_target(figure)} |\n" for figure in figures)
    return f"## {part}\n\n| what | figure | target |\n| --- | --- | --- |\n{''.join(rows)}"


def _target(figure: Figure) -> str:
    bounds = {"at least": figure.at_least, "at most": figure.at_most}
    wanted = ", ".join(f"{side} {bound:g}" for side, bound in bounds.items() if bound is not None)
    return wanted and f"{wanted}: {'MISSED' if figure.missed else 'met'}"
