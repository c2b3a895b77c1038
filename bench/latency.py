"""Search time, import time and size beside the peers, and what pruning costs."""

from collections.abc import Iterator
from functools import partial

from bench import memory_core
from bench.baselines import TextSearch
from bench.lab import Lab, search
from bench.measures import Figure, Latency, first_ten, recall, time_searches

# Only its speed is measured here, which does not depend on how much of a chunk its vector stands for.
EMBEDDED_CHARACTERS = 160
EXHAUSTIVE = '-c anchor.weights={"postings":1e9,"probes":1e9,"candidates":1e9}'


def measure(lab: Lab) -> Iterator[Figure]:
    for size, p50_target, p95_target in ((lab.sizes.small, 5, None), (lab.sizes.large, 10, 10)):
        for mode in lab.modes:
            ours = time_anchor(lab, lab.haystack_of(size), mode)
            yield from figures(size, f"Anchor {mode}", ours)
            peer = None
            if lab.peers:
                with lab.endpoint(mode, EMBEDDED_CHARACTERS) as url:
                    peer = memory_core.run(
                        lab.haystack.messages(size), lab.haystack.questions, embeddings_url=url
                    )
                yield from figures(size, f"memory-core {mode}", peer.latency)
                faster = f"{size:,} messages: times faster than memory-core, {mode}"
                yield Figure(f"search p50, {faster}", peer.latency.p50 / ours.p50, "x", at_least=p50_target)
                yield Figure(f"search p95, {faster}", peer.latency.p95 / ours.p95, "x", at_least=p95_target)
            if size == lab.sizes.large:
                yield from _costs(lab, mode, peer)
        if lab.peers:
            text_search = partial(TextSearch(lab.sql, lab.haystack.messages(size)).search, limit=10)
            yield from figures(size, "ts_rank_cd", time_searches(text_search, lab.haystack.questions[:50]))


def measure_pruning(lab: Lab) -> Iterator[Figure]:
    size, questions = lab.sizes.large, lab.haystack.questions
    recalls = {}
    runs = [("keyword", "keyword", ""), ("keyword, exhaustive", "keyword", EXHAUSTIVE)]
    for scoring, mode, settings in runs + [("hybrid", "hybrid", "")] * ("hybrid" in lab.modes):
        with lab.open(lab.haystack_of(size), mode, settings=settings) as memory:
            recalls[scoring] = recall(questions, [search(memory, q.text) for q in questions], first_ten)
        yield Figure(f"recall@10, {size:,} messages: {scoring}", recalls[scoring])
    lost = recalls["keyword, exhaustive"] - recalls["keyword"]
    yield Figure(f"recall@10, {size:,} messages: lost to pruning", lost, at_most=0.02)


def time_anchor(lab: Lab, workspace: str, mode: str) -> Latency:
    with lab.open(workspace, mode) as memory:
        return time_searches(partial(search, memory), lab.haystack.questions)


def figures(size: int, product: str, latency: Latency) -> Iterator[Figure]:
    yield Figure(f"search p50, {size:,} messages: {product}", latency.p50, "ms")
    yield Figure(f"search p95, {size:,} messages: {product}", latency.p95, "ms")


def _costs(lab: Lab, mode: str, peer: memory_core.Outcome | None) -> Iterator[Figure]:
    workspace, of = lab.haystack_of(lab.sizes.large), f"{lab.sizes.large:,} messages"
    seconds, megabytes = lab.fill(workspace, [])
    if mode == "hybrid":
        megabytes += lab.embed(workspace).megabytes
    yield Figure(f"size, {of}: Anchor {mode}", megabytes, "MB")
    if peer:
        yield Figure(f"size, {of}: memory-core {mode}", peer.megabytes, "MB")
    if mode == "keyword":
        yield Figure(f"import, {of}: Anchor", seconds, "s")
    if mode == "keyword" and peer:
        yield Figure(f"import, {of}: memory-core", peer.index_seconds, "s")
        yield Figure(
            f"import, {of}: times faster than memory-core", peer.index_seconds / seconds, "x", at_least=1
        )
