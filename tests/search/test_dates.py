"""Dates in a question, by the caller's clock: it is Friday 15 March 2024."""

import json

import pytest

from tests.support.talk import found, say

CALLER = {"owner": True, "at": "2024-03-15T12:00:00Z", "timeZone": "UTC"}
SPANS = {
    "on 29.12.2023": "[2023-12-29,2023-12-30)",
    "2023-12-29": "[2023-12-29,2023-12-30)",
    "December 29th, 2023?": "[2023-12-29,2023-12-30)",
    "the 29th of Dec 2023": "[2023-12-29,2023-12-30)",
    "el 29 de diciembre de 2023": "[2023-12-29,2023-12-30)",
    "am 3. März 2023": "[2023-03-03,2023-03-04)",
    "2023年12月29日": "[2023-12-29,2023-12-30)",
    "3/4/2023": "[2023-03-04,2023-03-05),[2023-04-03,2023-04-04)",
    "in May 2023": "[2023-05-01,2023-06-01)",
    "between 1 May 2023 and 9 May 2023": "[2023-05-01,2023-05-10)",
    "in 2022": "[2022-01-01,2023-01-01)",
    "yesterday": "[2024-03-14,2024-03-15)",
    "the day before yesterday": "[2024-03-13,2024-03-14)",
    "last Tuesday": "[2024-03-12,2024-03-13)",
    "last Friday": "[2024-03-08,2024-03-09)",
    "last weekend": "[2024-03-09,2024-03-11)",
    "last week": "[2024-03-04,2024-03-11)",
    "last month": "[2024-02-01,2024-03-01)",
    "three days ago": "[2024-03-12,2024-03-13)",
    "2 weeks ago": "[2024-02-27,2024-03-05)",
    "in the past two weeks": "[2024-03-01,2024-03-16)",
    "may I march on?": "",
    "31.02.2023, 99.99.9999 or 10.0.0.12": "",
    "version 3.11.2 every Tuesday for 3 days": "",
}


@pytest.mark.parametrize(("query", "spans"), SPANS.items())
def test_spans(sql, query, spans):
    sql.execute(
        "select set_config('anchor.caller', %s, false), set_config('TimeZone', 'UTC', false)",
        [json.dumps(CALLER)],
    )
    days = """
        select string_agg(daterange(lower(span)::date, upper(span)::date)::text, ',')
        from anchor._query_dates(%s), unnest(dates) as span
    """
    assert (sql.execute(days, [query]).fetchone()[0] or "") == spans


def test_a_date_picks_among_equal_matches(memory):
    for month, dish in ("01", "ramen"), ("02", "tacos"), ("03", "gnocchi"):
        say(memory, f"Dinner was {dish}", session=month, at=f"2021-{month}-10T19:00:00Z")
    assert found(memory, "dinner in February", "sessions", CALLER)[0] == "Dinner was tacos"
    assert found(memory, "dinner on 10.01.2021", "sessions", CALLER)[0] == "Dinner was ramen"


def test_a_date_alone_finds_the_day_in_the_callers_zone(memory):
    say(memory, "The boiler leaks", session="a", at="2024-03-13T20:00:00Z")
    say(memory, "The fence fell", session="b", at="2024-03-14T20:00:00Z")
    say(memory, "Yesterday we talked nonsense", session="c", at="2023-01-01T10:00:00Z")
    question = "What did we talk about yesterday?"
    assert found(memory, question, "sessions", CALLER)[0] == "The fence fell"
    assert found(memory, question, "sessions", CALLER | {"timeZone": "Asia/Tokyo"})[0] == "The boiler leaks"
