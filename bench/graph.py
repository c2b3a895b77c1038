"""Two-hop questions with and without the graph, and the cost of lanes, graph and insights at scale."""

import random
import statistics
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import product
from typing import Any, NamedTuple

from anchor.memory import Memory
from bench.lab import Lab
from bench.measures import Figure, milliseconds

WITHOUT = "-c anchor.graph=off"
MEMORIES = 10_000
NAMES = ["".join(parts).title() for parts in product("bdklmnrstv", "aeiou", "lmnrs", ("a", "o", "ik", "et"))]
ROLES = ["sister", "brother", "wife", "boss", "dentist", "neighbour", "son", "aunt", "landlord", "coach"]
BRIDGES = ["{0} is my {1}", "My {1} is called {0}", "My {1}'s name is {0}"]
# A question, the fact that it needs, and a distractor that has the question's words.
TOPICS = [
    ("What should I cook for my {}?", "{} is allergic to shellfish", "{} will cook lasagne on Sundays"),
    ("Which present would my {} enjoy?", "{} collects old maps", "{} did not enjoy the present"),
    ("When can I phone my {}?", "{} sleeps until noon", "{} has a new phone"),
    ("Which instrument does my {} play?", "{} plays the oboe", "{} plays no instrument"),
]
FILLERS = ["{} was in town last spring", "{} lent us a ladder", "{} has a blue raincoat"]


class Question(NamedTuple):
    text: str
    needs: str


def measure(lab: Lab) -> Iterator[Figure]:
    for how in ("stored", "said"):
        questions = {f"graph-{how}-{seed}": _fill(lab, how, seed) for seed in range(4)}
        for mode, settings in product(lab.modes, ("", WITHOUT)):
            found, recalled = [], []
            for workspace, asked in questions.items():
                with lab.open(workspace, mode, settings=settings) as memory:
                    found += [
                        q.needs in [h.snippet for h in memory.search(q.text, corpus="all")] for q in asked
                    ]
                    recalled += [q.needs in memory.recall_context("new", q.text) for q in asked]
            where = f"{how}, {mode}, {'without' if settings else 'with'} the graph"
            target = None if settings else 0.8
            yield Figure(
                f"two-hop fact in the first ten hits: {where}", statistics.fmean(found), at_least=target
            )
            yield Figure(f"two-hop fact recalled: {where}", statistics.fmean(recalled), at_least=target)
    yield from _costs(lab)


def _fill(lab: Lab, how: str, seed: int) -> list[Question]:
    """Ten relatives with a fact and three fillers each, and 15 strangers for each distractor."""
    rng = random.Random(seed)
    names = iter(rng.sample(NAMES, 100))
    texts = [distractor.format(next(names)) for *_, distractor in TOPICS for _ in range(15)]
    questions = []
    for role, name in zip(ROLES, names, strict=False):
        question, fact, _ = rng.choice(TOPICS)
        questions.append(Question(question.format(role), fact.format(name)))
        texts += [form.format(name, role) for form in (rng.choice(BRIDGES), fact, *FILLERS)]
    rng.shuffle(texts)
    with lab.connect(f"graph-{how}-{seed}") as memory:
        for n, text in enumerate(texts):
            if how == "stored":
                memory.store(text)
            else:
                memory.retain(f"s{n}", [{"id": "1", "role": "user", "text": text}])
        memory.sync()
    return questions


def _costs(lab: Lab) -> Iterator[Figure]:
    rng = random.Random(0)
    forms = [form for topic in TOPICS for form in topic[1:]] + FILLERS
    texts = ["Mira is my sister", "Mira is allergic to shellfish"]
    texts += [f"{name} works at {rng.choice(NAMES)}" for name in rng.choices(NAMES, k=MEMORIES // 10)]
    texts += [
        f"{rng.choice(forms).format(rng.choice(NAMES))}, as of {date.today() + timedelta(n % 700 - 350)}"
        if n % 10 == 0
        else f"{rng.choice(forms).format(rng.choice(NAMES))}, according to note {n}"
        for n in range(MEMORIES - len(texts))
    ]
    turn = {"session": "new", "snapshotChars": 8000}
    calls: list[tuple[str, str, dict[str, Any], float | None]] = [
        ("snapshot", "memory_snapshot", {}, None),
        ("search with nothing to follow", "memory_search", {"query": "Who has a blue raincoat?"}, None),
        ("search through the graph", "memory_search", {"query": TOPICS[0][0].format("sister")}, None),
        (
            "recall through the graph",
            "recall_context",
            turn | {"prompt": TOPICS[0][0].format("sister")},
            None,
        ),
        ("graph", "graph_get", {}, 150),
        ("insights", "insight_list", {}, 150),
    ]
    with lab.connect("graph-costs") as memory:
        for start in range(0, MEMORIES, 2000):
            blocks = [{"content": text} for text in texts[start : start + 2000]]
            memory.call("import_blocks", {"source": "MEMORY.md", "blocks": blocks})
        for what, name, arguments, limit in calls:
            yield Figure(
                f"{what}, {MEMORIES:,} memories, p50", _median(memory, name, arguments), "ms", at_most=limit
            )


def _median(memory: Memory, name: str, arguments: dict[str, Any]) -> float:
    return statistics.median(
        milliseconds(lambda given: memory.call(name, given), arguments) for _ in range(15)
    )
