"""`python -m bench`: run parts of the benchmark, and print each figure beside its target."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import click
from psycopg.conninfo import make_conninfo

from anchor.database import PrivateDatabase
from bench import (
    bulk,
    console,
    corpus,
    extraction,
    footprint,
    gate,
    generated,
    graph,
    latency,
    operations,
    ranking,
    report,
    scale,
    server,
    signals,
    takeover,
    writes,
)
from bench.lab import Lab, Sizes
from bench.measures import Figure

PARTS: dict[str, Callable[[Lab], Iterator[Figure]]] = {
    "crowd": scale.measure_crowd,
    "ranking": ranking.measure,
    "signals": signals.measure,
    "gate": gate.measure,
    "graph": graph.measure,
    "latency": latency.measure,
    "pruning": latency.measure_pruning,
    "turns": writes.measure_turns,
    "extraction": extraction.measure,
    "footprint": footprint.measure,
    "takeover": takeover.measure,
    "server": server.measure,
    "huge": scale.measure_huge,
    "writes": writes.measure,
    "operations": operations.measure,
    "bulk": bulk.measure,
    "console": console.measure,
}
DEFAULT_PARTS = ("ranking", "latency", "pruning", "turns", "footprint", "writes")
MODES = ("keyword", "hybrid")
FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice([*PARTS, "all"]))
@click.option("--data", type=FOLDER, help="Labelled conversations. Without them, data is generated.")
@click.option("--keep", type=FOLDER, help="Keep the database here, and reuse the workspaces that it has.")
@click.option("--out", type=FOLDER, default="bench/results", help="Where the results and the chart go.")
@click.option("--mode", "modes", type=click.Choice(MODES), multiple=True, default=MODES)
@click.option("--peers/--no-peers", default=True, help="Measure memory-core, BM25 and ts_rank_cd too.")
@click.option("--small", default=Sizes.small, help="Messages in the small workspace.")
@click.option("--large", default=Sizes.large, help="Messages in the large workspace.")
@click.option("--huge", default=Sizes.huge, help="Messages in the huge workspace.")
@click.option("--memories", default=Sizes.memories, help="Memories in the workspace that has many.")
@click.option("--neighbours", default=Sizes.neighbours, help="Workspaces around the small one.")
@click.option("--import-megabytes", default=Sizes.import_megabytes, help="Size of the long import.")
def main(
    parts: tuple[str, ...],
    data: Path | None,
    keep: Path | None,
    out: Path,
    modes: tuple[str, ...],
    peers: bool,
    **sizes: int,
) -> None:
    """Measure Anchor in a private database of its own. With no part named: recall, speed and size."""
    data_sets = corpus.load(data) if data else generated.generate()
    if not data_sets:
        raise click.BadParameter(f"{data} holds no .json file.", param_hint="--data")
    with ExitStack() as stack:
        folder = keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        _isolate(folder)
        database = stack.enter_context(PrivateDatabase(folder))
        stack.callback(database.stop)
        database.upgrade()
        url = make_conninfo(**database.cluster.parameters())
        lab = Lab(url, folder, data_sets, Sizes(**sizes), modes, peers)
        for part in PARTS if "all" in parts else parts or DEFAULT_PARTS:
            click.secho(f"{part} ({time.strftime('%X')})", bold=True)
            figures = []
            for figure in PARTS[part](lab):
                click.echo(report.line(figure))
                figures.append(figure)
            report.write(part, figures, out)


def _isolate(folder: Path) -> None:
    """The user's own settings could name a paid model or a server, and their spool is not ours."""
    for name in [name for name in os.environ if name.startswith("ANCHOR_") and name != "ANCHOR_POSTGRES_BIN"]:
        del os.environ[name]
    os.environ.update(
        ANCHOR_HOME=str(folder),
        OPENCLAW_STATE_DIR=str(folder),
        OPENCLAW_CONFIG_PATH=str(folder / "openclaw.json"),
    )


main()
