import json
import random

import pytest

from anchor import AnchorError
from tests.support.talk import BOB, BOB_IN_TEAM, CARA, OWNER_IN_TEAM, found, mentions, refusal, say


def test_one_senders_facts_do_not_reach_another(memory):
    say(memory, "My biopsy is on the 9th.", caller=BOB)
    memory.call("memory_store", {"content": "Biopsy on the 9th"}, BOB)
    assert mentions(memory, "biopsy", BOB)
    assert not any(mentions(memory, "biopsy", caller) for caller in (CARA, BOB_IN_TEAM, {}))


def test_private_memory_stays_out_of_a_group_even_for_the_owner(memory):
    say(memory, "I'm resigning in May")
    stored = memory.store("Resigning in May", canonical_key="job")
    assert not mentions(memory, "resigning", OWNER_IN_TEAM)
    team = memory.as_caller(OWNER_IN_TEAM)
    assert (team.get(stored.id).status, team.history("job"), team.forget(stored.id).deleted) == (
        "not_found",
        [],
        0,
    )
    assert set(team.status().counts.values()) == {0}
    assert team.status().last_capture_at is None


def test_others_never_enter_the_owners_snapshot_or_replace_a_keyed_fact(memory):
    memory.store("I drive a Kia", canonical_key="car")
    for caller in (BOB, OWNER_IN_TEAM):
        assert memory.as_caller(caller).store("I drive a Lada", canonical_key="car").created
    assert memory.get("car").text == "I drive a Kia"
    assert "Lada" not in memory.get("MEMORY.md").text
    assert all("telegram:" in hit.model_dump_json() for hit in memory.search("Lada"))


def test_only_the_owner_shares_and_only_the_current_text(memory):
    bob = memory.as_caller(BOB)
    assert refusal(bob.store, "Spam", shared=True).code == "forbidden"
    memory.store("The office is at Dock 4, and I hate it", canonical_key="office")
    memory.store("The office is at Dock 4", canonical_key="office", shared=True)
    assert [v.content for v in bob.history("office")] == ["The office is at Dock 4"]
    assert refusal(bob.forget, "office").code == "forbidden"
    assert bob.forget(everything=True).deleted == 0
    memory.store("The office is secretly moving", canonical_key="office")
    assert not mentions(memory, "office", BOB)


def test_a_sender_cannot_undo_the_owners_forgetting(memory):
    bob = memory.as_caller(BOB)
    stored = bob.store("Spam")
    memory.forget(stored.id)
    assert refusal(bob.restore, stored.id).code == "not_found"


def test_incognito_reads_but_stores_nothing(memory):
    memory.store("I keep bees")
    hidden = memory.as_caller({"owner": True, "incognito": True})
    assert len(hidden.search("bees")) == 1
    assert {refusal(write, "secret").code for write in (hidden.store, hidden.log)} == {"forbidden"}


def test_the_hosts_session_visibility_narrows_transcripts(memory):
    for agent, key in [("main", "agent:main:a"), ("main", "agent:main:b"), ("shop", "agent:shop:c")]:
        messages = [{"id": "1", "role": "user", "text": f"lantern {key[-1]}{key[-1]}"}]
        memory.call("retain", {"session": key[-1], "sessionKey": key, "agent": agent, "messages": messages})
    own = {"owner": True, "visibleSessions": ["agent:main:a"]}
    assert found(memory, "lantern", caller=own) == ["lantern aa"]
    assert memory.as_caller(own).get("sessions/main/b.jsonl").status == "not_found"
    assert found(memory, "lantern", caller={"owner": True, "agent": "shop", "onlyAgent": True}) == [
        "lantern cc"
    ]


CALLERS = [
    (None, "owner"),
    (BOB, "bob"),
    (CARA, "cara"),
    (BOB_IN_TEAM, "team"),
    (OWNER_IN_TEAM, "team"),
    (CARA | {"group": "telegram:group:-8"}, "club"),
    (BOB | {"incognito": True}, "bob"),
    ({}, "nobody"),
]


def random_call(rng, token, lookups):
    text, lookup = f"The parcel {token} arrived", rng.choice(lookups)
    message = {"id": token, "role": rng.choice(["user", "assistant"]), "text": text}
    return rng.choice(
        [
            ("memory_store", {"content": text, "canonicalKey": rng.choice([None, "k1", "k2"])}),
            ("memory_store", {"content": text, "canonicalKey": rng.choice([None, "k1"]), "shared": True}),
            ("retain", {"session": rng.choice(["s1", "s2"]), "messages": [message]}),
            ("memory_log", {"content": text, "date": "2026-03-03"}),
            ("memory_search", {"query": "parcel", "corpus": "all", "maxResults": 100}),
            ("recall_context", {"session": "s3", "prompt": "Which parcel arrived?"}),
            ("memory_forget", {"query": "parcel"}),
            ("memory_forget", {"lookup": lookup, "purge": rng.random() < 0.3}),
            ("memory_get", {"lookup": lookup}),
            (rng.choice(["memory_history", "memory_restore"]), {"lookup": lookup}),
            (rng.choice(["memory_recall", "memory_list", "memory_snapshot", "memory_status"]), {}),
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_random_calls_by_random_callers_leak_nothing(memory, sql, seed):
    rng = random.Random(seed)
    readers = {}
    lookups = [
        "MEMORY.md",
        "sessions/main/s1.jsonl#L2",
        "sessions/main/s2.jsonl",
        "memory/2026-03-03.md",
        "k1",
    ]
    live_of_others = "select id from anchor.entries where forgotten_at is null and audience = 'owner'"
    seen = 0
    for step in range(250):
        caller, audience = rng.choice(CALLERS)
        token = f"zq{step:03}x"
        name, arguments = random_call(rng, token, lookups)
        owners_before = set(sql.execute(live_of_others))
        try:
            result = memory.call(name, arguments, caller)
        except AnchorError as error:
            assert error.code in ("forbidden", "not_found", "conflict", "invalid_input")
            continue
        if token in json.dumps(arguments):
            everyone = {name for _, name in CALLERS}
            readers[token] = everyone if arguments.get("shared") else {audience, "owner"}
            if caller and caller.get("incognito"):
                readers[token] = set()
            lookups += [result["id"]] if "id" in result else []
        shown = [known for known in readers if known in json.dumps(result)]
        assert all(audience in readers[known] for known in shown), (name, arguments, caller)
        assert audience == "owner" or set(sql.execute(live_of_others)) == owners_before
        seen += len(shown)
    assert seen > 100
