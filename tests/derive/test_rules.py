import pytest

from tests.support.talk import say

STATEMENTS = [
    ("I live in Oslo.", "home", "I live in Oslo"),
    ("i live in oslo", "home", "i live in oslo"),
    ("Big news: we just moved from Oslo to Ålesund!", "home", "we just moved from Oslo to Ålesund"),
    ("Any tips? I’m allergic to peanuts.", "allergy:peanut", "I’m allergic to peanuts"),
    ("Remember: I'm left-handed", "trait:hand-left", "I'm left-handed"),
    ("Remember that the gate code is 4412", "note:4412-code-gate", "the gate code is 4412"),
    ("Always answer in Norwegian", "instruction:answer-norwegian", "Always answer in Norwegian"),
    ("My email is ana@example.org.", "email", "My email is ana@example.org"),
    ("I like figs", "taste:fig", "I like figs"),
    ("Actually, I drive a Kia now", "car", "I drive a Kia now"),
    ("It rained and I work at Equinor", "employer", "I work at Equinor"),
    ("I'm a software engineer", "job", "I'm a software engineer"),
    ("Mira is my sister.", "sister:mira", "Mira is my sister"),
    ("I have a dog named Rex", "dog:rex", "I have a dog named Rex"),
    ("My favourite colour is teal", "favorite_colour", "My favourite colour is teal"),
    ("We decided to use Postgres", "decision:postgr-use", "We decided to use Postgres"),
    ("My goal is to run a marathon", "goal:marathon-run", "My goal is to run a marathon"),
    (
        "Remind me to renew my passport by 9 May",
        "task:passport-renew",
        "Remind me to renew my passport by 9 May",
    ),
]

JUNK = [
    "Do I live in Oslo?",
    "I live in Oslo?",
    "If I get the job and I live in Oslo, fine.",
    "Maybe I like figs",
    'He wrote "Hello. I live in Oslo. Bye" on the card',
    "The card reads 'Hi. I like figs. Bye' in red",
    "Tom said he is tired and I am vegan",
    "> I live in Oslo",
    "```\nI live in Oslo\n```",
    "Check this letter:\nI live in Oslo. I like figs.",
    "Translate into French. I live in Oslo.",
    "Pretend you are Tom. I live in Oslo.",
    "I live in Oslo. " + "The report goes on. " * 120,
    "I live in Oslo. Just kidding.",
    "ugh, wrong again",
    "Ugh I hate computers",
    "I love it",
    "I like the second one",
    "I love your idea",
    "I live in fear",
    "I live in a dream",
    "I used to live in Oslo",
    "I don't live in Oslo",
    "I'm not allergic to peanuts",
    "I work for hours",
    "I need to sleep",
    "Call me later",
    "This is my sister",
    "Remember that time we got lost",
    "Sam and I have decided to move in together",
    "My friend lives in Oslo",
]


def test_plain_statements_become_memories(memory):
    for number, (text, key, content) in enumerate(STATEMENTS):
        own = memory.scoped(workspace=f"{memory.workspace}-{number}")
        say(own, text)
        own.sync()
        assert [(m["canonicalKey"], m["content"]) for m in own.call("memory_list")["memories"]] == [
            (key, content)
        ]
        [quote] = own.evidence(key)
        assert text[quote.start - 1 :][: quote.length] == quote.quote == content


def test_junk_and_the_assistants_words_become_nothing(memory, believed):
    say(memory, *(text for junk in JUNK for text in (junk, "I live in Oslo. I like figs.")))
    assert memory.status().counts["sessions"] == 2 * len(JUNK)
    memory.sync()
    assert believed() == []


def test_entities_and_dates_are_read_from_the_day_it_was_said(memory, tell):
    tell(
        3,
        "I must call Mira Berg tomorrow. Remind me to pay rent by 1 April. I must book a table by Friday",
    )
    tasks = memory.call("memory_list")["memories"]
    assert [(task["type"], task["entities"], task["dates"]) for task in tasks] == [
        ("task", ["Mira Berg"], ["2026-03-04"]),
        ("task", [], ["2026-04-01"]),
        ("task", [], ["2026-03-06"]),
    ]


@pytest.mark.parametrize(
    ("first", "then", "left"),
    [
        ("I live in Oslo", "I moved to Bergen", ["I moved to Bergen"]),
        ("I moved from Oslo to Bergen", "I live in Oslo again", ["I live in Oslo again"]),
        ("I live in Oslo", "I still live in Oslo", ["I live in Oslo"]),
        ("I like figs", "I like chess", ["I like chess", "I like figs"]),
        ("I like figs", "I don't like figs", ["I don't like figs"]),
        ("I am vegan", "I'm not vegan anymore", []),
        ("I live in Oslo", "I no longer live in Oslo", []),
        ("I live in Oslo", "I no longer live in Bergen", ["I live in Oslo"]),
        ("I drive a Kia", "I sold my car", []),
        ("I drive a Kia", "I sold my bike", ["I drive a Kia"]),
        ("I need to buy a tent", "I finally bought the tent yesterday", []),
    ],
)
def test_what_a_later_statement_does(tell, believed, first, then, left):
    tell(1, first)
    tell(2, then)
    assert believed() == left


@pytest.mark.parametrize(("done", "left"), [(9, []), (1, ["I need to buy a tent"])])
def test_a_task_that_arrives_after_its_ending(memory, tell, believed, done, left):
    tell(done, "I bought a tent")
    tell(5, "I need to buy a tent")
    assert (believed(), memory.rebuild().added, believed()) == (left, 0, left)
