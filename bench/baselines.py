"""The two usual ways to rank text: exact BM25, and Postgres's own ts_rank_cd over a GIN index."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import psycopg

from bench.corpus import Message
from bench.measures import HITS_FOR_SHOWN_RECALL, Hit

K1, B = 1.2, 0.75


class TextSearch:
    """Any word of the query may match. Lives in a temporary table of the connection."""

    def __init__(self, connection: psycopg.Connection[Any], messages: Iterable[Message]) -> None:
        self.connection = connection
        connection.execute("""
            set temp_buffers = '512MB';
            drop table if exists pg_temp.lines;
            create temporary table lines (
              id text, line text, words tsvector generated always as (to_tsvector('english', line)) stored)
        """)
        with connection.cursor().copy("copy lines (id, line) from stdin") as copy:
            for message in messages:
                copy.write_row((message.id, message.line))
        connection.execute("create index on lines using gin (words); analyze lines")

    def search(self, query: str, limit: int = HITS_FOR_SHOWN_RECALL) -> list[Hit]:
        rows = self.connection.execute(
            """
            select id, length(line)
            from lines, cast(replace(plainto_tsquery('english', %s)::text, ' & ', ' | ') as tsquery) query
            where words @@ query order by ts_rank_cd(words, query) desc, id limit %s
            """,
            (query, limit),
        )
        return [Hit(*row) for row in rows]


class Bm25:
    """A message is a document, with the stems and stop words of TextSearch."""

    def __init__(self, stems: TextSearch) -> None:
        self._connection = stems.connection
        self._postings: dict[str, dict[Hit, int]] = defaultdict(dict)
        self._lengths: Counter[Hit] = Counter()
        for message_id, characters, stem, count in self._connection.execute(
            "select id, length(line), lexeme, cardinality(positions) from lines, unnest(words)"
        ):
            self._postings[stem][Hit(message_id, characters)] = count
            self._lengths[Hit(message_id, characters)] += count

    def search(self, query: str) -> list[Hit]:
        scores: dict[Hit, float] = defaultdict(float)
        mean_length = self._lengths.total() / len(self._lengths)
        stems = self._connection.execute("select lexeme from unnest(to_tsvector('english', %s))", (query,))
        for (stem,) in stems:
            postings = self._postings[stem]
            rarity = math.log(1 + (len(self._lengths) - len(postings) + 0.5) / (len(postings) + 0.5))
            for hit, count in postings.items():
                damping = K1 * (1 - B + B * self._lengths[hit] / mean_length)
                scores[hit] += rarity * count * (K1 + 1) / (count + damping)
        return sorted(scores, key=scores.__getitem__, reverse=True)[:HITS_FOR_SHOWN_RECALL]
