"""A real standby: first as a replica, then promoted in a short soak."""

from contextlib import closing

import pytest

import anchor
from tests.host.host import eventually
from tests.outage.pair import Pair
from tests.outage.soak import FAULTS, Soak
from tests.support.talk import found


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with closing(Pair(tmp_path_factory.mktemp("pair"))) as pair:
        pair.start()
        yield pair


def test_a_replica_is_read_only_once_it_has_the_callers_writes(pair, scope):
    primary, replica = map(pair.url, pair.ports)
    searching = (
        "select from pg_stat_activity where query like '%anchor.memory_search(%' and usename = 'anchor'"
    )
    with (
        anchor.connect(primary, replicas=[replica], **scope) as memory,
        anchor.connect(primary, **scope) as other,
    ):
        memory.store("I rent in Ghent", canonical_key="home")
        eventually(lambda: found(memory, "Ghent") and pair.ask(pair.standby, searching))
        pair.ask(pair.standby, "select pg_wal_replay_pause()")
        try:
            other.forget("home")
            assert found(memory, "Ghent") == []
            memory.store("I keep bees")
            assert found(memory, "bees") == ["I keep bees"]
        finally:
            pair.ask(pair.standby, "select pg_wal_replay_resume()")


def test_a_replica_that_is_down_is_passed_over(pair, scope, tmp_path):
    with anchor.connect(pair.url(), replicas=[f"postgresql:///none?host={tmp_path}"], **scope) as memory:
        memory.store("I keep bees")
        assert found(memory, "bees") == ["I keep bees"]


def test_a_standby_among_the_hosts_takes_no_write(pair, scope):
    with anchor.connect(pair.url(*reversed(pair.ports)), **scope) as memory:
        assert memory.store("I keep bees").created


def test_a_short_soak(pair, tmp_path):
    with closing(Soak(tmp_path, pair, adapters=2, messages=5000, seconds=300)) as soak:
        report = soak.run(print)
    assert {fault: report[fault] for fault in FAULTS} == dict.fromkeys(FAULTS, 0)
    assert report["messages"] == 5000 and report["queued"] and report["forgettings"]
