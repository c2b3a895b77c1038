"""The default model, for real."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import anchor
from anchor.semantic.config import DEFAULT_MODEL
from tests.support.talk import found

FACTS = {
    "what vehicle do I own": "I drive a Kia",
    "do I have any pets": "We have a golden retriever named Max",
    "what is my job": "I work as a nurse at the city hospital",
}


@pytest.fixture
def memory(database_url, scope, pgvector):
    with anchor.connect(database_url, **scope, embeddings=DEFAULT_MODEL) as memory:
        for fact in FACTS.values():
            memory.store(fact)
        memory.sync()
        yield memory


def test_a_question_with_no_shared_word_finds_its_answer(memory):
    assert memory.status().semantic.state == "ready"
    for question, fact in FACTS.items():
        assert found(memory, question)[0] == fact
    assert "Kia" in memory.recall_context("s", "what vehicle do I own")


@pytest.mark.parametrize("prompt", ["ok, go on", "explain quantum entanglement", "tell me a joke"])
def test_an_unrelated_prompt_finds_nothing(memory, prompt):
    assert (found(memory, prompt), memory.recall_context("s", prompt)) == ([], "")


def test_texts_are_not_alike_just_for_sharing_a_foreign_language(memory):
    for text in ("我的猫对鸡肉过敏", "Meine Schwester wohnt seit Jahren in Lissabon", "Я купил велосипед"):
        memory.store(text)
    memory.sync()
    for query in ("明天天气怎么样", "Wie wird morgen das Wetter?", "Расскажи анекдот"):
        assert found(memory, query) == []


def test_a_folder_serves_as_the_model_and_a_missing_one_shows_in_status(
    memory, database_url, scope, tmp_path
):
    folder = tmp_path / "model"
    with anchor.connect(database_url, **scope, embeddings=folder) as other:
        assert found(other, "Kia") == ["I drive a Kia"]
        assert "lacks model.onnx" in other.status().warnings[0]
        folder.symlink_to(Path(os.environ["XDG_CACHE_HOME"], "anchor/models", DEFAULT_MODEL))
        other.sync()
        assert found(other, "what vehicle do I own")[0] == "I drive a Kia"


def test_the_command_line_loads_the_model_only_when_words_fail(memory, database_url, scope, monkeypatch):
    monkeypatch.delenv("ANCHOR_EMBEDDINGS")
    monkeypatch.setenv("ANCHOR_DATABASE_URL", database_url)

    def run(*arguments):
        command = [
            sys.executable,
            "-X",
            "importtime",
            "-c",
            "from anchor.cli import main; main()",
            *arguments,
        ]
        command += ["--user", scope["user"], "--workspace", scope["workspace"]]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        return done.stdout, "onnxruntime" in done.stderr

    assert not run("store", "I play the cello")[1]
    output, loaded = run("search", "cello")
    assert ("cello" in output, loaded) == (True, False)
    assert "cello" in run("search", "which musical instrument")[0]
