"""Vectors follow their entries, and the nearest are found whatever else the database holds."""

import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import psycopg
import pytest

import anchor
from anchor.semantic.embedder import Embedder
from tests.support.postgres import load_sources
from tests.support.talk import BOB, BOB_IN_TEAM, CARA, found, say


def vectors(sql):
    return sql.execute("select count(*) from anchor.vectors").fetchone()[0]


def claim(sql):
    rows = sql.execute("select to_jsonb(p) from anchor.claim_passages('by hand', 2, true) as p")
    return [row | {"vector": "[1,2]"} for (row,) in rows]


def store(sql, passages):
    return sql.execute("select anchor.store_vectors(%s)", [json.dumps(passages)]).fetchone()[0]


def test_a_synonym_finds_a_memory_and_an_unrelated_query_finds_none(memory):
    for text in ("my Kia", "the spaniel", "green tea"):
        memory.store(text)
    memory.sync()
    assert found(memory, "vehicle") == ["my Kia"]
    assert [hit.snippet for hit in memory.recall("pet")] == ["the spaniel"]
    assert found(memory, "volcano") == []
    assert memory.recall_context("s", "volcano") == ""


def test_forgetting_purging_and_editing_drop_the_vector(memory, sql):
    forgotten, purged = memory.store("my Kia"), memory.store("the spaniel")
    memory.store("biopsy", canonical_key="news")
    memory.sync()
    assert vectors(sql) == 3
    by_words = memory.by_words()
    by_words.forget(forgotten.id)
    by_words.forget(purged.id, purge=True)
    by_words.store("green tea", canonical_key="news")
    assert vectors(sql) == 0

    memory.restore(forgotten.id)
    memory.sync()
    assert [found(memory, query) for query in ("vehicle", "pet", "illness")] == [["my Kia"], [], []]


@pytest.mark.parametrize("change", ["content = 'tea'", "forgotten_at = now()", "shared = true"])
def test_a_vector_of_an_entry_that_changed_meanwhile_is_turned_away(sql, pgvector, change):
    sql.execute("select anchor.memory_store('my Kia')")
    passages = claim(sql)
    sql.execute(f"update anchor.entries set {change}")
    assert (len(passages), store(sql, passages), vectors(sql)) == (1, 0, 0)


def test_an_uncommitted_edit_is_neither_awaited_nor_overtaken(sql, pgvector, database_url, scope):
    sql.execute("select anchor.memory_store('my Kia')")
    passages = claim(sql)
    with psycopg.connect(database_url) as editor:
        editor.execute("select anchor.use_scope(%(user)s, %(workspace)s)", scope)
        editor.execute("update anchor.entries set content = 'tea'")
        assert store(sql, passages) == 0
    assert "tea" in [passage["text"] for passage in claim(sql)]


def test_two_workers_get_different_passages_and_sync_takes_over_from_a_dead_one(memory, sql):
    memory.store("first")
    memory.sync()
    say(memory.by_words(), *(f"message {n}" for n in range(40)))
    query = "select position from anchor.claim_passages('scripted', 256)"
    assert len({row for _ in range(2) for row in sql.execute(query)}) == 40
    assert sql.execute(query).fetchall() == []
    assert memory.call("sync")["queues"]["embedding"] == 0
    assert vectors(sql) == 41


def test_meaning_keeps_to_audiences_and_workspaces(memory, sql):
    memory.store("biopsy")
    memory.as_caller(BOB).store("his biopsy")
    memory.store("my Kia", shared=True)
    memory.sync()
    assert len(found(memory, "illness")) == 2
    assert len(found(memory, "illness", caller=BOB)) == 1
    for caller in (CARA, BOB_IN_TEAM):
        assert found(memory, "illness", caller=caller) == []
        assert found(memory, "vehicle", caller=caller) == ["my Kia"]
    sql.execute("select anchor.use_scope('ana', 'elsewhere')")
    assert vectors(sql) == 0


def test_only_the_owner_reads_the_queue(sql, scope):
    sql.execute("select anchor.use_scope(%s, %s, %s)", [*scope.values(), json.dumps(BOB)])
    with pytest.raises(psycopg.Error, match="only the owner"):
        claim(sql)


def test_a_late_passage_of_a_long_note_is_found(memory):
    memory.store("\n".join(["green tea leaves"] * 150 + ["my spaniel"] * 150))
    memory.sync()
    assert "spaniel" in found(memory, "pet")[0]


def test_a_new_model_leaves_search_working_and_the_old_one_is_dropped_once_unused(connect, endpoint, sql):
    with connect() as old:
        old.store("my Kia")
        old.sync()
    endpoint.dimensions = 128
    with connect("newer") as new:
        assert new.status().semantic.state == "indexing"
        assert found(new, "kia") == ["my Kia"]
        new.sync()
        assert (found(new, "vehicle"), vectors(sql)) == (["my Kia"], 2)
        sql.execute("update anchor.vector_spaces set used_on = used_on - 31")
        new.store("tea")
        new.sync()
    assert sql.execute("select distinct anchor.vector_dims(embedding) from anchor.vectors").fetchall() == [
        (128,)
    ]


def test_pgvector_can_come_later_and_in_any_schema(server, empty_database_url, connect):
    load_sources(empty_database_url)
    with connect(url=empty_database_url) as memory:
        memory.store("my Kia")
        memory.sync()
        assert found(memory, "kia") == ["my Kia"]
        assert "create extension vector" in memory.status().semantic.detail
        server.administer(
            'create schema "Odd one"; grant usage on schema "Odd one" to anchor;'
            'create extension vector schema "Odd one"',
            psycopg.conninfo.conninfo_to_dict(empty_database_url)["dbname"],
        )
        memory.sync()
        assert found(memory, "vehicle") == ["my Kia"]


class Numbered(Embedder):
    """The vector of `a7` and of the query `b7` is the seventh of a random series."""

    name = "numbered"

    def embed(self, texts):
        return [[source.gauss() for _ in range(24)] for source in (random.Random(t[1:]) for t in texts)]


def test_a_large_workspace_gets_a_graph_that_hides_no_small_corpus_or_audience(
    database_url, scope, sql, pgvector
):
    with anchor.connect(database_url, **scope, embeddings=Numbered()) as memory:
        say(memory, *(f"a{n}" for n in range(2100)), at=datetime(2025, 1, 1, tzinfo=UTC))
        say(memory, "c5", session="bob", caller=BOB)
        memory.store("d5")
        memory.sync()
        assert all(found(memory, f"b{n}", "sessions")[0] == f"a{n}" for n in range(100, 2100, 200))
        assert found(memory, "b5", "memory") == ["d5"]
        assert [snippet[-2:] for snippet in found(memory, "b5", caller=BOB)] == ["c5"]

    query = json.dumps({"model": "numbered", "dimensions": 24, "vector": str(Numbered().embed(["b9"])[0])})
    graphs = "select pg_stat_get_xact_numscans(oid) from pg_class where relname ^@ anchor._vector_graph(null)"
    with sql.transaction():
        assert sql.execute("select from anchor._meanings(%s, '{sessions}', null, null)", [query]).rowcount
        assert sql.execute(graphs).fetchall() == [(1,)]
    sql.execute("delete from anchor.vector_spaces")
    sql.execute(sql.execute("select anchor.vector_upkeep()").fetchone()[0])
    assert (sql.execute(graphs).fetchall(), vectors(sql)) == ([], 0)


def test_a_vector_of_the_wrong_size_is_refused(memory, sql):
    memory.by_words().store("my Kia")
    passages = [passage | {"vector": "[1,2,3]"} for passage in claim(sql)]
    with pytest.raises(psycopg.Error, match="2 dimensions"):
        store(sql, passages)


def test_vectors_match_the_live_texts_after_racing_writers_and_workers(connect, sql):
    def write(seed):
        chance = random.Random(seed)
        with connect() as memory:
            for _ in range(25):
                key = chance.choice("abc")
                [
                    lambda key=key: memory.store(
                        chance.choice(["Kia", "spaniel", "biopsy"]), canonical_key=key
                    ),
                    lambda key=key: memory.forget(key, purge=chance.random() < 0.5),
                    memory.sync,
                ][chance.choice([0, 0, 1, 2])]()

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, range(3)))
    with connect() as memory:
        for text in ("Kia", "spaniel", "biopsy"):
            memory.store(text, canonical_key=text)
        memory.sync()
    pairs = sql.execute("""
        select distinct e.content, v.embedding::text
        from anchor.vectors as v
        full join (select * from anchor.entries where forgotten_at is null) as e using (document_id, position)
    """).fetchall()
    assert Counter(text for text, _ in pairs) == {"Kia": 1, "spaniel": 1, "biopsy": 1}
    assert all(vector for _, vector in pairs)
