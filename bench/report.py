"""Figures as lines on a terminal, as JSON and as a Markdown table."""

import json
from dataclasses import asdict
from pathlib import Path

from bench.measures import Figure


def line(figure: Figure) -> str:
    return f"{figure.name:<78}{amount(figure.value, figure.unit):>10}  {_target(figure)}".rstrip()


def write(figures: list[Figure], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_text(json.dumps([asdict(figure) for figure in figures], indent=1) + "\n")
    rows = [f"| {f.name} | {amount(f.value, f.unit)} | {_target(f)} |\n" for f in figures]
    (folder / "results.md").write_text("| what | figure | target |\n| --- | --- | --- |\n" + "".join(rows))


def amount(value: float, unit: str) -> str:
    digits = 3 if not unit else 0 if value >= 100 else 1 if value >= 1 else 2
    return f"{value:,.{digits}f} {unit}".strip()


def _target(figure: Figure) -> str:
    bounds = {"at least": figure.at_least, "at most": figure.at_most}
    wanted = ", ".join(f"{side} {bound:g}" for side, bound in bounds.items() if bound is not None)
    return wanted and f"{wanted}: {'MISSED' if figure.missed else 'met'}"
