"""What HTTP adds to a search, and the server's throughput beside pgbench's on the same SQL function."""

import asyncio
import json
import random
import re
import statistics
import subprocess
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from typing import Any

import psycopg
import uvloop

from anchor.database import REVISION
from anchor.database.binaries import postgres_bin
from anchor.operations.statement import statement
from bench.interfaces import serving
from bench.lab import USER, Lab
from bench.measures import Figure
from bench.scale import NEIGHBOUR_MESSAGES

CLIENTS = 32
ROUNDS = 3
SECONDS = 5
QUERIES = 50

Search = dict[str, Any]
Send = Callable[[str, Search], Awaitable[None]]


def measure(lab: Lab) -> Iterator[Figure]:
    """By keyword, since pgbench has no model."""
    searches = [{"query": q.text, "corpus": "sessions"} for q in lab.haystack.questions[:QUERIES]]
    for number in range(lab.sizes.neighbours):
        lab.fill(f"neighbour-{number}", lab.haystack.filler(NEIGHBOUR_MESSAGES, "early"))
    small = lab.haystack_of(lab.sizes.small)
    with lab.open(small) as memory, serving(lab) as port:
        key = memory.call("key_create", {"permission": "read", "workspaces": ["*"]})["key"]

        async def added() -> Iterator[float]:
            async with _client(port, key) as send:
                pairs = []
                for search in searches * 10:
                    start = time.perf_counter()
                    await send(small, search)
                    middle = time.perf_counter()
                    memory.call("memory_search", search)
                    pairs.append((middle - start) - (time.perf_counter() - middle))
            return (seconds * 1000 for seconds in pairs[QUERIES:])

        yield Figure("search p50: added by HTTP", statistics.median(uvloop.run(added())), "ms", at_most=2)
        rounds = [
            (uvloop.run(_throughput(lab, port, key, searches)), _pgbench(lab, searches))
            for _ in range(ROUNDS)
        ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    name = f"searches, {CLIENTS} clients over {lab.sizes.neighbours:,} workspaces"
    yield Figure(f"{name}: HTTP", ours, "/s")
    yield Figure(f"{name}: pgbench", theirs, "/s")
    yield Figure(f"{name}: HTTP's share of pgbench", ours / theirs, at_least=0.6)


@asynccontextmanager
async def _client(port: int, key: str) -> AsyncIterator[Send]:
    """As light as pgbench's own client, because it shares the machine with what it measures."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def send(workspace: str, search: Search) -> None:
        body = json.dumps(search)
        writer.write(
            f"POST /v1/memory_search HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {key}\r\n"
            f"Anchor-Workspace: {workspace}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        reply = json.loads(await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0])))
        if "results" not in reply:
            raise RuntimeError(f"A search failed: {reply}")

    try:
        yield send
    finally:
        writer.close()


async def _throughput(lab: Lab, port: int, key: str, searches: list[Search]) -> float:
    chance, start = random.Random(0), time.perf_counter()

    async def client() -> int:
        done = 0
        async with _client(port, key) as send:
            while time.perf_counter() - start < SECONDS:
                await send(f"neighbour-{chance.randrange(lab.sizes.neighbours)}", chance.choice(searches))
                done += 1
        return done

    return sum(await asyncio.gather(*(client() for _ in range(CLIENTS)))) / (time.perf_counter() - start)


def _pgbench(lab: Lab, searches: list[Search]) -> float:
    command = [str(postgres_bin() / "pgbench"), "--no-vacuum", f"--client={CLIENTS}", f"--time={SECONDS}"]
    for number, search in enumerate(searches):
        values = (USER, "neighbour-:n", None, REVISION, *search.values())
        call = psycopg.ClientCursor(lab.sql).mogrify(
            statement("memory_search", "results", tuple(search)), values
        )
        script = lab.folder / f"search-{number}.sql"
        script.write_text(f"\\set n random(0, {lab.sizes.neighbours - 1})\n{call};\n")
        command.append(f"--file={script}")
    report = subprocess.run([*command, lab.url], capture_output=True, text=True, check=True).stdout
    return float(re.findall(r"^tps = ([\d.]+)", report, re.MULTILINE)[0])
