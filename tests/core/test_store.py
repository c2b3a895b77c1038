from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from tests.support.talk import found, refusal, tables_holding


def test_a_key_gets_a_new_version_and_keeps_the_old(memory):
    first = memory.store("I drive a Fiat", canonical_key="car")
    second = memory.store("I drive a Kia now", canonical_key="car")
    assert (first.created, second.created, second.id, second.version) == (True, False, first.id, 2)
    assert [v.content for v in memory.history("car")] == ["I drive a Kia now", "I drive a Fiat"]
    assert found(memory, "drive") == ["I drive a Kia now"]


def test_identical_text_is_stored_once(memory):
    first = memory.store("The gate code is 4412")
    again = memory.store("  The gate code  is 4412\n")
    keyed = memory.store("The gate code is 4412", canonical_key="gate")
    assert {first.id} == {again.id, keyed.id}
    assert (again.created, keyed.version) == (False, 1)
    assert memory.get("gate").text == "The gate code is 4412"


def test_two_keys_may_hold_the_same_text(memory):
    assert memory.store("yes", canonical_key="vegan").id != memory.store("yes", canonical_key="driver").id


def test_concurrent_stores_under_one_key_lose_no_version(memory):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda n: memory.store(f"count {n}", canonical_key="count"), range(40)))
    assert len({r.id for r in results}) == 1
    assert sorted(r.version for r in results) == list(range(1, 41))
    assert len({v.content for v in memory.history("count")}) == 40


def test_concurrent_stores_of_one_text_make_one_memory(memory):
    with ThreadPoolExecutor(8) as pool:
        assert sum(r.created for r in pool.map(memory.store, ["I keep bees"] * 24)) == 1


def test_an_expired_memory_is_hidden_until_stated_again(memory):
    stored = memory.store("The plumber comes at nine", expires_at=datetime.now(UTC) - timedelta(seconds=1))
    assert (found(memory, "plumber"), memory.get(stored.id).status, memory.recall()) == ([], "not_found", [])
    memory.store("The plumber comes at nine")
    assert found(memory, "plumber") == ["The plumber comes at nine"]


def test_recall_without_a_query_gives_the_most_important_first(memory):
    for text, importance in [("minor", 10), ("vital", 0.9), ("middling", None)]:
        memory.store(text, importance=importance)
    assert [hit.snippet for hit in memory.recall()] == ["vital", "middling", "minor"]


@pytest.mark.parametrize("odd", ["\0", "\ud83d", "'); drop table anchor.entries; --", "%s %(x)s \\"])
def test_odd_text_is_stored_and_found(memory, odd):
    memory.store(f"Quince {odd} jam", canonical_key=f"k{odd}", tags=[f"t{odd}"])
    assert len(found(memory, f"quince{odd}")) == 1


def test_credentials_are_masked_and_the_result_says_so(memory, superuser_url):
    assert memory.store("use DB_PASS=not-a-real-pw-0000 for staging").masked == 1
    assert memory.log("use DB_PASS=not-a-real-pw-0000 again").masked == 1
    assert tables_holding(superuser_url, "not-a-real-pw") == []
    assert len(found(memory, "staging")) == 1


@pytest.mark.parametrize(
    ("arguments", "code", "named"),
    [
        ({"content": "x" * 100_001}, "too_large", "100000"),
        ({"content": " \n"}, "invalid_input", "empty"),
        ({}, "invalid_input", "content"),
        ({"content": "a", "type": "rumour"}, "invalid_input", "type"),
        ({"content": "a", "importance": 101}, "invalid_input", "importance"),
        ({"content": "a", "canonicalkey": "k"}, "invalid_input", "canonicalkey"),
    ],
)
def test_bad_input_is_refused_with_its_cause(memory, arguments, code, named):
    error = refusal(memory.call, "memory_store", arguments)
    assert (error.code, named in str(error)) == (code, True)


def test_psql_meets_the_same_limit(memory, sql):
    assert memory.store("word " * 20_000).created
    with pytest.raises(psycopg.Error, match="the limit is 100000") as caught:
        sql.execute("select anchor.memory_store(repeat('x', 100001))")
    assert caught.value.sqlstate == "AN002"
