"""The benchmark's own arithmetic, and one small run."""

import json
import subprocess
import sys
from xml.etree import ElementTree

from bench import chart, generated
from bench.corpus import Haystack, Question
from bench.measures import Figure, Hit, first_ten, recall, shown
from tools.sources import ROOT


def test_recall_counts_distinct_messages_and_only_what_fits():
    hits = [Hit("a", 2000), Hit("a", 2000), *(Hit(str(n), 50) for n in range(10))]
    questions = [Question("", frozenset({"a", "0", "8", "9"})), Question("unlabelled", frozenset())]
    assert recall(questions, [hits, []], first_ten) == 0.75
    assert recall(questions, [hits, []], shown) == 0.5


def test_a_haystack_has_its_size_and_every_labelled_message():
    haystack = Haystack(generated.generate())
    ids = {message.id for message in haystack.messages(777)}
    assert len(ids) == 777
    assert all(question.evidence <= ids for question in haystack.questions)


def test_bars_are_in_proportion():
    svg = chart.draw(
        [Figure("search p50, <x>: Anchor", 10, "ms"), Figure("search p50, <x>: BM25", 100, "ms")]
    )
    _, ours, theirs = (bar.get("width") for bar in ElementTree.fromstring(svg).findall(".//{*}rect"))
    assert int(theirs) == 10 * int(ours)


def test_a_run_on_generated_data_writes_its_results(tmp_path):
    arguments = ["pruning", "--mode", "keyword", "--large", "520", "--out", tmp_path]
    subprocess.run([sys.executable, "-m", "bench", *arguments], cwd=ROOT, check=True)
    pruned, _, lost = json.loads((tmp_path / "results.json").read_text())["pruning"]
    assert pruned["value"] > 0.9
    assert lost["at_most"] == 0.02
