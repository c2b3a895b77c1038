"""Recall on the labelled conversations, each in a workspace of its own."""

from collections import defaultdict
from collections.abc import Iterator

from bench import memory_core
from bench.baselines import Bm25, TextSearch
from bench.corpus import Conversation
from bench.lab import Lab, search
from bench.measures import HITS_FOR_SHOWN_RECALL, Figure, Hit, first_ten, recall, shown

TARGETS = {
    "recall@10, locomo-dev: Anchor keyword": 0.78,
    "recall@10, beam-dev: Anchor keyword": 0.54,
    "recall@10, locomo-dev: Anchor hybrid": 0.83,
    "recall@10, beam-dev: Anchor hybrid": 0.63,
    "shown recall, locomo-dev: Anchor hybrid": 0.88,
}


def measure(lab: Lab) -> Iterator[Figure]:
    for data_set, conversations in lab.data.items():
        questions = [question for conversation in conversations for question in conversation.questions]
        answers: dict[str, list[list[Hit]]] = defaultdict(list)
        for conversation in conversations:
            for product, found in _answers(lab, f"{data_set}-{conversation.name}", conversation):
                answers[product] += found
        for measure_name, counted in (("recall@10", first_ten), ("shown recall", shown)):
            for product, found in answers.items():
                name = f"{measure_name}, {data_set}: {product}"
                yield Figure(name, recall(questions, found, counted), at_least=TARGETS.get(name))


def _answers(lab: Lab, workspace: str, talk: Conversation) -> Iterator[tuple[str, list[list[Hit]]]]:
    queries = [question.text for question in talk.questions]
    lab.fill(workspace, talk.messages)
    for mode in lab.modes:
        with lab.open(workspace, mode) as memory:
            yield f"Anchor {mode}", [search(memory, query, HITS_FOR_SHOWN_RECALL) for query in queries]
    if not lab.peers:
        return
    for mode in lab.modes:
        with lab.endpoint(mode) as url:
            outcome = memory_core.run(talk.messages, talk.questions, embeddings_url=url, passes=1)
        yield f"memory-core {mode}", outcome.answers
    text_search = TextSearch(lab.sql, talk.messages)
    yield "BM25", list(map(Bm25(text_search).search, queries))
    yield "ts_rank_cd", list(map(text_search.search, queries))
