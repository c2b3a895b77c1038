"""`anchor sync`, and how one-shot commands get the embedding model without always waiting for it."""

import threading
from typing import TYPE_CHECKING, Any

from anchor.cli.base import Context, command
from anchor.cli.terminal import remark
from anchor.errors import AnchorError
from anchor.json_data import Json

if TYPE_CHECKING:
    from anchor.memory import Memory
    from anchor.operations.workspace import Status

_GOOD_SCORE = 0.5
_SEARCH_BACKLOG = 100
_IMPORT_BACKLOG = 500


@command()
def sync(context: Context) -> None:
    """Finish background work: fetch the embedding model and embed what is new.

    It is safe to interrupt, and goes on from there the next time.
    """
    result = _sync_with_progress(context.memory)
    if (semantic := context.memory.status().semantic).state == "failing":
        raise AnchorError("unavailable", f"Embedding is not finished. {semantic.detail}")
    context.show(
        result, lambda _: [f"Done. Search by meaning is {semantic.state}. {semantic.detail or ''}".strip()]
    )


def embed_if_quick(memory: Memory) -> None:
    """After an import. A long backlog would keep the command from ending, so it is left to `anchor sync`."""
    status = memory.status()
    if status.semantic.model and _backlog(status) <= _IMPORT_BACKLOG:
        _sync_with_progress(memory)
    elif status.semantic.model:
        remark("All is searchable by its words. Run `anchor sync` to search it by meaning too.")


def _sync_with_progress(memory: Memory) -> Json:
    from tqdm import tqdm

    done = threading.Event()

    def watch() -> None:
        with tqdm(desc="Embedding", unit=" entries", disable=None, leave=False, delay=1) as bar:
            while not bar.disable and not done.wait(1):
                waiting = memory.by_words().call("memory_status")["queues"].get("embedding", 0)
                bar.total = max(bar.total or 0, bar.n + waiting)
                bar.update(bar.total - waiting - bar.n)

    threading.Thread(target=watch, daemon=True).start()
    try:
        return memory.call("sync")
    finally:
        done.set()


def find(context: Context, operation: str, meaning: bool | None, **arguments: Any) -> Json:
    """Loading the model would double a search's time, so by default only a poor result brings it in."""
    memory = context.memory
    if not meaning:
        result = memory.by_words().call(operation, arguments)
        is_good = any(hit["score"] >= _GOOD_SCORE for hit in result["results"])
        if is_good or meaning is False or not arguments["query"]:
            return result
    status = memory.status()
    waiting = _backlog(status)
    if status.semantic.state == "indexing" and waiting <= _SEARCH_BACKLOG:
        memory.sync()
    elif status.semantic.state == "indexing":
        remark(f"{waiting:,} entries are not yet searchable by meaning. Run `anchor sync`.")
    elif status.semantic.detail:
        remark(f"Searched by words alone. {status.semantic.detail}")
    if status.semantic.state not in ("indexing", "ready"):
        memory = memory.by_words()
    return memory.call(operation, arguments)


def _backlog(status: Status) -> int:
    return status.queues.get("embedding", sum(status.counts.values()))
