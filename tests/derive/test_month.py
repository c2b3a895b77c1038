"""A month of conversations. After each, MEMORY.md and recall are right, and a rebuild changes nothing."""

import re

OSLO, BERGEN = "I live in Oslo", "We just moved to Bergen"
FIAT, KIA = "I drive a Fiat", "I drive a Kia now"
NUTS, SISTER = "I'm allergic to peanuts", "Mira is my sister"
CHESS, ROWING = "I enjoy chess", "I love rowing"
PASSPORT = "I need to renew my passport"
JOB, NEW_JOB = "I work at Equinor", "I started working at Tine"
OAK = "We decided to use oak for the floor"

# The day, what is said, what it adds, and what it ends.
MONTH = [
    (1, f"Hi! {OSLO} and {JOB}. What is the weather like?", {OSLO, JOB}, set()),
    (2, f"{NUTS}. Any dinner ideas?", {NUTS}, set()),
    (3, "What if I moved to Paris? ugh, wrong again", set(), set()),
    (4, f"{FIAT}. {PASSPORT}.", {FIAT, PASSPORT}, set()),
    (6, f"{CHESS}. {SISTER}.", {CHESS, SISTER}, set()),
    (9, f"Big news: {BERGEN}!", {BERGEN}, {OSLO}),
    (12, f"{ROWING}.", {ROWING}, set()),
    (14, "I finally renewed my passport.", set(), {PASSPORT}),
    (17, f"Correction: {KIA}.", {KIA}, {FIAT}),
    (20, 'Mira texted "I live in Rome now".', set(), set()),
    (22, f"{OAK}.", {OAK}, set()),
    (25, None, set(), {SISTER}),
    (27, f"{NEW_JOB}.", {NEW_JOB}, {JOB}),
    (30, "I don't enjoy chess anymore. I still live in Bergen.", set(), {CHESS}),
]
FACTS = {fact for _, _, added, _ in MONTH for fact in added}


def check(memory, holding, ended):
    snapshot = memory.get("MEMORY.md").text
    assert {fact for fact in FACTS if fact in snapshot} == holding
    for fact in holding:
        assert f'"{fact}"' in memory.recall_context("new", f"Is it true that {fact}?")
    for fact in ended:
        lines = [line for line in memory.recall_context("new", f"{fact}?").splitlines() if fact in line]
        assert (
            not lines
            if fact == SISTER
            else all(re.search(r"outdated since 2026-03-", line) for line in lines)
        )
    return snapshot, memory.call("memory_list", {"includeHistory": True})


def test_a_month(memory, tell):
    holding, ended = set(), set()
    for day, text, adds, ends in MONTH:
        if text:
            tell(day, text)
        else:
            memory.forget(memory.search("my sister")[0].id)
        holding, ended = (holding | adds) - ends, ended | ends
        before = check(memory, holding, ended)
        memory.rebuild()
        assert check(memory, holding, ended) == before
