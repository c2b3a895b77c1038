import gc
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from anchor.database import open_database
from anchor.errors import AnchorError

BACKEND = "select pg_backend_pid()"


@pytest.fixture
def url(server):
    return server.url("anchor")


def test_many_threads_share_at_most_max_connections(url):
    with open_database(url, {"pool": {"max": 3}}) as database, ThreadPoolExecutor(12) as threads:
        query = "select array[%s, pg_backend_pid()]"
        answers = list(threads.map(lambda number: database.fetch_value(query, [number]), range(300)))
    assert [number for number, _ in answers] == list(range(300))
    assert len({backend for _, backend in answers}) <= 3


def test_a_full_pool_says_so_and_recovers(url):
    with open_database(url, {"pool": {"max": 1, "connectionTimeoutMs": 500}}) as database:
        with database.connection(), pytest.raises(AnchorError, match=r"pool\.max"):
            database.fetch_value("select 1")
        assert database.fetch_value("select 1") == 1


def test_a_connection_that_the_server_ended_is_replaced(url, server):
    with open_database(url) as database:
        first = database.fetch_value(BACKEND)
        server.administer(f"select pg_terminate_backend({first}, 10000)")
        assert database.fetch_value(BACKEND) != first


def test_idle_connections_close_by_themselves(url):
    with open_database(url, {"pool": {"idleTimeoutMs": 50}}) as database:
        with database.connection() as connection:
            pass
        deadline = time.monotonic() + 10
        while not connection.closed and time.monotonic() < deadline:
            time.sleep(0.01)
        assert connection.closed


def test_every_waiting_thread_hears_why_it_cannot_connect_and_later_succeeds(server):
    def attempt(_):
        try:
            return database.fetch_value("select 'connected'")
        except AnchorError as error:
            return error.message

    with open_database(server.url("latecomer")) as database, ThreadPoolExecutor(8) as threads:
        assert all('"latecomer" does not exist' in message for message in threads.map(attempt, range(24)))
        server.administer("create database latecomer")
        assert set(threads.map(attempt, range(24))) == {"connected"}


def test_a_forgotten_database_closes_its_connections(url):
    with open_database(url).connection() as connection:
        assert not connection.closed
    gc.collect()
    assert connection.closed


def test_no_state_outlives_a_call(url):
    with open_database(url) as database:
        with database.connection() as connection:
            connection.execute("begin; set local application_name = 'left open'")
        for _ in range(10):
            assert database.fetch_value("select current_setting(%s)", ["application_name"]) == "anchor"
        assert database.fetch_value("select count(*) from pg_prepared_statements") == 0


@pytest.mark.parametrize(
    ("statement", "code", "words"),
    [
        (
            "do $$ begin raise 'No' using errcode = 'AN003', hint = 'Ask.'; end $$",
            "forbidden",
            r"^No\. Ask\.$",
        ),
        ("select absent.memory_search()", "schema_version", "anchor db upgrade"),
        ("select 'x'::uuid", "invalid_input", "uuid"),
        ("select pg_terminate_backend(pg_backend_pid())", "unavailable", "terminating"),
    ],
)
def test_errors_get_a_code_and_leave_the_pool_usable(url, statement, code, words):
    with open_database(url) as database:
        with pytest.raises(AnchorError, match=words) as caught:
            database.fetch_value(statement)
        assert caught.value.code == code
        assert database.fetch_value("select 1") == 1
