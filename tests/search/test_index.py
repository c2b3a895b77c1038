"""Whatever is done to the entries, the index equals one built afresh from them."""

import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.talk import BOB, found, say

WORDS = ["oak", "glue", "saw", "Häuser", "und die", "猫", "pool.py", "the", *(f"w{n}" for n in range(30))]
STALE_PASSAGES = """
    with fresh as (
      select * from anchor._analyse(array(select e from anchor.entries as e where e.forgotten_at is null)))
    (table fresh except all table anchor.passages) union all (table anchor.passages except all table fresh)
"""
STALE_POSTINGS = """
    with held as (
      select term, corpus, audience, unnest(addresses) from anchor._open_lists
      union all select term, corpus, audience, unnest(addresses) from anchor.postings
    ), due as (
      select distinct string_to_table(btrim(terms), ' '), corpus, audience,
        anchor._address(document_id, position, passage)
      from anchor.passages
    ), counted as (select term, corpus, audience, sum(passages) from anchor._open_lists group by 1, 2, 3),
    recounted as (select term, corpus, audience, count(*) from held group by 1, 2, 3)
    (table held except all table due) union all (table due except all table held)
    union all (table counted except table recounted) union all (table recounted except table counted)
"""
PICKED = (
    "id in (select id from anchor.entries where content is not null order by md5(id::text || %s) limit {})"
)
EDITS = [
    f"update anchor.entries set content = content || ' oak' where {PICKED.format(3)}",
    f"update anchor.entries set shared = not shared where corpus = 'memory' and {PICKED.format(30)}",
    f"update anchor.entries set importance = 7 where {PICKED.format(5)}",
    f"update anchor.entries set forgotten_at = now() where {PICKED.format(20)}",
    f"update anchor.entries set forgotten_at = null where corpus = 'sessions' and {PICKED.format(40)}",
    f"delete from anchor.entries where {PICKED.format(9)}",
]


def text(chance):
    return " ".join(chance.choices(WORDS, range(len(WORDS), 0, -1), k=chance.choice([1, 4, 9, 9, 9, 260])))


def write(memory, chance, session):
    caller = chance.choice([None, None, BOB])
    if chance.random() < 0.4:
        memory.call(
            "memory_store",
            {"content": text(chance), "canonicalKey": f"{session}{chance.randrange(3)}"},
            caller,
        )
    else:
        say(memory, *(text(chance) for _ in range(chance.choice([1, 2, 60]))), session=session, caller=caller)


def assert_fresh(sql):
    assert sql.execute(STALE_PASSAGES).fetchall() == []
    assert sql.execute(STALE_POSTINGS).fetchall() == []


@pytest.mark.parametrize("seed", [1, 2])
def test_random_writes_and_edits(memory, sql, seed):
    chance = random.Random(seed)
    for step in range(45):
        write(memory, chance, chance.choice("abc"))
        if chance.random() < 0.4:
            sql.execute(chance.choice(EDITS), [str(step)])
    assert sql.execute("select count(*) > 0 from anchor.postings").fetchone() == (True,)
    assert_fresh(sql)
    sql.execute("delete from anchor.entries")
    assert (
        sql.execute("select term from anchor._open_lists union select term from anchor.postings").fetchall()
        == []
    )


def test_concurrent_writers(memory, sql):
    def work(seed):
        chance = random.Random(seed)
        for _ in range(20):
            write(memory, chance, f"s{seed}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert_fresh(sql)


def test_a_writer_does_not_wait_for_a_fold(memory, sql):
    say(memory, "oak")
    with sql.transaction():
        sql.execute("select pg_advisory_xact_lock(anchor._index_lock(anchor._scope()))")
        sql.execute("select anchor._fold_postings(anchor._scope())")
        say(memory, *["oak"] * 4100, "oak veneer", session="s2")
        assert found(memory, "veneer")[0] == "oak veneer"
    say(memory, "glue")
    assert sql.execute("select count(*) from anchor.pending_postings").fetchone() == (0,)
    assert_fresh(sql)


def test_a_superuser_edits_without_a_scope(memory, sql, superuser_url):
    stored = memory.store("The table is oak")
    with psycopg.connect(superuser_url) as superuser:
        superuser.execute("update anchor.entries set content = 'The table is elm' where id = %s", [stored.id])
    assert (found(memory, "oak"), found(memory, "elm")) == ([], ["The table is elm"])
    assert_fresh(sql)


def test_status_counts_each_readable_message_once_however_long(memory):
    guest = memory.as_caller({"sender": "telegram:222"})
    texts = ["Long and winding. " * 300, "¿Dónde está la casa de mi madre?", "?!"]
    memory.retain("s", [{"id": str(n), "role": "user", "text": text} for n, text in enumerate(texts)])
    guest.retain("g", [{"id": "g", "role": "user", "text": texts[0]}])
    assert (memory.status().counts["sessions"], guest.status().counts["sessions"]) == (4, 1)
    memory.forget(session="s")
    assert memory.status().counts["sessions"] == 1
