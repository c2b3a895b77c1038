"""Figures as lines on a terminal, as JSON, as a Markdown table and as a chart."""

import json
from dataclasses import asdict
from pathlib import Path

from bench import chart
from bench.measures import Figure


def line(figure: Figure) -> str:
    return f"{figure.name:<78}{figure.amount:>10}  {_target(figure)}".rstrip()


def write(figures: list[Figure], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_text(json.dumps([asdict(figure) for figure in figures], indent=1) + "\n")
    rows = [f"| {f.name} | {f.amount} | {_target(f)} |\n" for f in figures]
    (folder / "results.md").write_text("| what | figure | target |\n| --- | --- | --- |\n" + "".join(rows))
    (folder / "results.svg").write_text(chart.draw(figures))


def _target(figure: Figure) -> str:
    bounds = {"at least": figure.at_least, "at most": figure.at_most}
    wanted = ", ".join(f"{side} {bound:g}" for side, bound in bounds.items() if bound is not None)
    return wanted and f"{wanted}: {'MISSED' if figure.missed else 'met'}"
