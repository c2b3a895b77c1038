"""A connection caches plans while the tables are tiny. They must still hold once the tables have grown."""

import psycopg
import pytest

SIZE = 3000
MESSAGES = """(select jsonb_agg(jsonb_build_object(
    'id', 'm' || n, 'role', 'user', 'text', 'Parcel p' || n || ' came'))
  from generate_series({}, {}) as n)"""
BLOCKS = "(select jsonb_agg(jsonb_build_object('content', 'Crate c' || n)) from generate_series({}, {}) as n)"
CALLS = [
    "memory_store('Walrus w{n} sleeps')",
    "memory_store('Walrus w{n} sleeps')",
    "memory_store('Otter o{n}', 'otter')",
    "memory_history('otter')",
    "memory_evidence('otter')",
    "memory_edit('otter', importance => 60)",
    "memory_get('otter')",
    """retain('s1', '[{{"id": "t{n}", "role": "user", "text": "I live in Oslo{n}"}}]')""",
    "derive()",
    "memory_get('t{n}')",
    "memory_get('sessions/main/s1.jsonl#L2')",
    "memory_log('Heron h{n}')",
    """import_blocks('f.md', '[{{"content": "Badger b{n}"}}]')""",
    """import_blocks('d.md', '[{{"content": "Stoat s{n}"}}]', 'memory/2026-03-01.md')""",
    "memory_recall()",
    'memory_list("limit" => 10)',
    "memory_search('walrus', 'all')",
    "recall_context('s2', 'Where does my walrus sleep?')",
    "memory_store('Marten m{n} hides', 'marten')",
    "memory_forget('marten')",
    "memory_restore('marten')",
    "memory_forget('marten', purge => true)",
    "memory_forget('t{n}')",
]
ROWS_READ = """select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class
  where relnamespace = 'anchor'::regnamespace and relname ~ '^(entries|audit|passages)'"""


def rows_read(connection, call):
    with connection.transaction():
        (before,) = connection.execute(ROWS_READ).fetchone()
        connection.execute(f"select * from anchor.{call}")
        return connection.execute(ROWS_READ).fetchone()[0] - before


@pytest.mark.parametrize("analysed_while_tiny", [False, True])
def test_no_everyday_call_reads_the_whole_workspace(server, analysed_while_tiny):
    with psycopg.connect(server.url(server.create_loaded_database()), autocommit=True) as connection:
        connection.execute("""select anchor.use_scope('ana', 'home', '{"owner": true, "session": "s1"}')""")
        for n in range(7):
            if n == 1 and analysed_while_tiny:
                connection.execute("vacuum analyze")
            for call in CALLS:
                connection.execute(f"select * from anchor.{call.format(n=n)}")
        connection.execute(f"select anchor.retain('s1', {MESSAGES.format(1, SIZE)})")
        connection.execute(f"select anchor.import_blocks('big.md', {BLOCKS.format(1, SIZE)})")
        connection.execute("select anchor.derive() from generate_series(1, 20)")

        reads = [(call, rows_read(connection, call.format(n=99))) for call in CALLS]
        greedy = [f"{call}: {rows}" for call, rows in reads if rows >= SIZE]
        assert not greedy, "\n".join(greedy)
