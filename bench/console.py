"""How long each page of the console takes over HTTP, in the large workspace with many memories added."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from urllib.parse import urlencode

import urllib3

from anchor.memory import Memory
from bench.lab import USER, Lab
from bench.measures import Figure, time_each

MEMORIES = 10_000
ARTICLES = 50
REQUESTS = 15


def measure(lab: Lab) -> Iterator[Figure]:
    """By keyword. It adds to the large workspace, so it runs after the other parts that use that."""
    workspace, question = lab.haystack_of(lab.sizes.large), lab.haystack.questions[0].text
    with lab.connect(workspace) as memory:
        _fill(lab, memory)
        (believed,) = memory.call("memory_history", {"lookup": "home"})["versions"][:1]
        pages = {
            "memories": "",
            "memories, last page": f"?skip={MEMORIES - 40}",
            "search": f"?{urlencode({'q': question})}",
            "memory": f"memory?id={believed['id']}",
            "recall": f"recall?{urlencode({'prompt': question})}",
            "transcript": f"transcript?id={memory.call('document_list')['documents'][-1]['id']}",
            "article": f"article?id={memory.call('wiki_list')['articles'][0]['id']}",
        }
    plain = ("review", "lanes", "transcripts", "wiki", "graph", "forgotten", "health", "keys")
    with _console(lab, workspace) as (client, root):
        for name, path in (pages | dict(zip(plain, plain, strict=True))).items():
            p50 = time_each(partial(_get, client), [root + path] * REQUESTS).p50
            size = f"{lab.sizes.large:,} messages and {MEMORIES:,} memories"
            yield Figure(f"page p50, {size}: {name}", p50, "ms", at_most=150)


def _fill(lab: Lab, memory: Memory) -> None:
    texts = (f"{m.text[:160]} ({n})" for n, m in enumerate(lab.haystack.filler(MEMORIES, "memories")))
    while blocks := [{"content": text} for text in islice(texts, 2000)]:
        memory.call("import_blocks", {"source": "MEMORY.md", "blocks": blocks})
    for n, message in enumerate(lab.haystack.filler(ARTICLES, "articles")):
        article = {"topic": f"topic-{n % 5}", "title": f"Article {n}", "content": f"{message.text}\n\n" * 20}
        memory.call("wiki_write", article | {"draft": n % 5 == 0})
        memory.call(
            "graph_link", {"subject": f"Person {n}", "relation": "knows", "object": f"Person {n // 3}x"}
        )
        memory.call("memory_forget", {"id": memory.store(f"Locker {n} has the code {n * 7919}").id})
    moves = [{"id": city, "role": "user", "text": f"I moved to {city}."} for city in ("Bergen", "Oslo")]
    memory.call("retain", {"session": "moves", "messages": moves})
    memory.sync()


@contextmanager
def _console(lab: Lab, workspace: str) -> Iterator[tuple[urllib3.PoolManager, str]]:
    command = [
        sys.executable,
        "-m",
        "anchor",
        "console",
        "--no-open",
        "--user",
        USER,
        "--workspace",
        workspace,
    ]
    with subprocess.Popen(command, env=lab.environment(), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            link = process.stdout.readline().split()[-1]
            cookie = urllib3.request("GET", link, redirect=False).headers["set-cookie"].partition(";")[0]
            yield urllib3.PoolManager(headers={"Cookie": cookie}), link.partition("sign-in")[0]
        finally:
            process.terminate()


def _get(client: urllib3.PoolManager, url: str) -> None:
    if (status := client.request("GET", url).status) != 200:
        raise RuntimeError(f"{url} answered {status}.")
