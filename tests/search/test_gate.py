"""What automatic recall injects, and when it keeps silent."""

import pytest


@pytest.fixture
def three(memory):
    for text in "I drive a Kia", "Anna is vegetarian", "The spare key is under the blue pot":
        memory.store(text)
    return memory


def test_a_small_workspace_recalls(three):
    prompts = {
        "what do I drive?": "Kia",
        "Good morning! Quick question, which car do I drive these days?": "Kia",
        "Book a restaurant table for Anna": "vegetarian",
        "where's the spare key": "pot",
    }
    assert {p: word for p, word in prompts.items() if word in three.recall_context("s", p)} == prompts


def test_small_talk_and_general_questions_recall_nothing(three):
    three.store("Thanks to Jon we can go on with the great plan")
    prompts = [
        "ok, go on",
        "great, thanks!",
        "who are you?",
        "Why is the sky blue?",
        "Explain public key encryption",
    ]
    assert [prompt for prompt in prompts if three.recall_context("s", prompt)] == []
