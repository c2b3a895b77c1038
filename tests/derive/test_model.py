import json
from contextlib import closing

import pytest

import anchor
from anchor.extraction.model import ChatModel, configured_model
from tests.host.services import Service
from tests.support.talk import BOB_IN_TEAM, refusal, say

SAID = "Ik woon sinds kort in Gent"
HOME = {
    "n": 1,
    "quote": "woon sinds kort in Gent",
    "content": "Woont in Gent",
    "type": "identity",
    "key": "home",
}


class Chat(Service):
    """Gives the scripted answers in turn. None hangs up."""

    def __init__(self):
        super().__init__()
        self.answers, self.requests = [], []
        self.server.handle_error = lambda *_: None

    def answer(self, path, body):
        self.requests.append(body)
        answer = self.answers.pop(0) if self.answers else []
        if answer is None:
            raise ConnectionResetError
        text = (
            answer if isinstance(answer, str) else f"Sure!\n```json\n{json.dumps({'memories': answer})}\n```"
        )
        reply = {"choices": [{"message": {"content": text}}], "usage": {"total_tokens": 100}}
        return "application/json", json.dumps(reply)


@pytest.fixture
def chat():
    with closing(Chat()) as chat:
        yield chat


@pytest.fixture
def memory(database_url, scope, chat):
    model = ChatModel(chat.url, "scripted", daily_tokens=300, mission="Keep track of addresses.")
    with anchor.connect(database_url, **scope, llm=model) as memory:
        yield memory


def test_a_model_adds_revises_and_ends_memories(memory, chat, tell, believed):
    moved = {"quote": "naar Brugge verhuisd", "content": "Woont in Brugge", "entities": ["Brugge", "Parijs"]}
    chat.answers = [
        [HOME],
        [HOME | moved],
        [HOME | {"quote": "weg uit Brugge", "content": "Weg uit Brugge", "ends": True}],
    ]
    tell(1, SAID)
    tell(2, "We zijn naar Brugge verhuisd")
    memory.rebuild()
    assert [(v.content, v.entities) for v in memory.history("home")] == [
        ("Woont in Brugge", ["Brugge"]),
        ("Woont in Gent", []),
    ]
    tell(3, "Ik ben weg uit Brugge")
    assert believed() == []
    instructions, question = (message["content"] for message in chat.requests[1]["messages"])
    assert ("Keep track of addresses." in instructions, json.loads(question)["keys_in_use"]) == (
        True,
        ["home"],
    )


def test_malformed_and_invented_output_is_rejected_and_counted(memory, chat, tell, believed):
    bad = [{"quote": "woon in Parijs"}, {"content": "Woont in Gent met Mira"}, {"content": "Heeft een kat"}]
    bad += [
        {"n": 7},
        {"type": "rumour"},
        {"key": "home@telegram:111"},
        {"quote": "Gent\0"},
        {"dates": ["soon"]},
    ]
    chat.answers = ["I cannot help with that {sorry}", [*(HOME | change for change in bad), "home", HOME]]
    tell(1, "Hallo")
    tell(2, SAID)
    assert believed() == ["Woont in Gent"]
    assert memory.status().rejected == {
        "malformed": 7,
        "quote not in the message": 1,
        "not borne out by the quote": 2,
    }


def test_a_prompt_holds_one_audiences_words_and_the_rules_are_not_doubled(memory, chat, believed):
    chat.answers = [
        [{"n": 1, "quote": "I like figs", "content": "Likes figs", "type": "preference", "key": "fruit"}]
    ]
    say(memory, "I like figs", "The assistant's reply", "And more")
    say(memory, "Bob's secret", caller=BOB_IN_TEAM)
    memory.sync()
    prompts = [json.loads(request["messages"][1]["content"])["messages"] for request in chat.requests]
    assert [[message["text"] for message in prompt] for prompt in prompts] == [
        ["I like figs", "And more"],
        ["Bob's secret"],
    ]
    assert believed() == ["I like figs"]


def test_a_failure_is_retried_and_loses_nothing(memory, chat, tell, believed):
    chat.answers = [None] * 30
    tell(1, SAID)
    status = memory.status()
    assert (len(chat.requests) >= 3, status.queues["model"]) == (True, 1)
    assert "cannot be reached" in status.warnings[0]
    chat.answers = [[HOME]]
    memory.sync()
    assert (believed(), memory.status().warnings) == (["Woont in Gent"], [])


def test_spending_stops_at_the_cap(memory, chat, tell):
    for day in range(1, 6):
        tell(day, "Hallo")
    status = memory.status()
    assert (len(chat.requests), status.queues["model"]) == (3, 2)
    assert "llmDailyTokens" in status.warnings[0]


def test_the_model_comes_from_the_options_or_the_environment(monkeypatch):
    assert configured_model({}) is None
    monkeypatch.setenv("ANCHOR_LLM_URL", "http://127.0.0.1:1/v1")
    assert refusal(configured_model).code == "configuration"
    monkeypatch.setenv("ANCHOR_LLM_MODEL", "small")
    assert configured_model().name == "small"
    assert configured_model({"llmUrl": "http://127.0.0.1:2", "llmModel": "large"}).name == "large"
