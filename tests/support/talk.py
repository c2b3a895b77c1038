"""Callers and small conversations that many tests share."""

import json
import re
import uuid

import psycopg
import pytest

from anchor import AnchorError

BOB = {"sender": "telegram:222", "name": "Bob"}
CARA = {"sender": "telegram:333", "name": "Cara"}
BOB_IN_TEAM = BOB | {"group": "telegram:group:-7"}
OWNER_IN_TEAM = {"owner": True, "sender": "telegram:111", "group": "telegram:group:-7"}

# Ids, hashes and the fractions of times and scores, in which any short number turns up now and then.
_BY_CHANCE = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,}|(?<=\d)\.\d{3,}"


def say(memory, *texts, session="s1", at=None, caller=None):
    """Retain texts as turns of the user and the assistant, alternately."""
    messages = [
        {"id": uuid.uuid4().hex, "role": ("user", "assistant")[n % 2], "text": text, "at": at}
        for n, text in enumerate(texts)
    ]
    return memory.call("retain", {"session": session, "messages": messages}, caller)


def found(memory, query, corpus="all", caller=None):
    hits = memory.call("memory_search", {"query": query, "corpus": corpus, "maxResults": 100}, caller)
    return [hit["snippet"] for hit in hits["results"]]


def mentions(memory, word, caller=None):
    """Whether any way of reading gives the word back."""
    replies = [
        found(memory, word, caller=caller),
        memory.call("memory_recall", {}, caller),
        memory.call("memory_list", {}, caller),
        memory.call("memory_get", {"path": "MEMORY.md"}, caller),
        memory.call("memory_get", {"path": "sessions/main/s1.jsonl"}, caller),
        memory.call("memory_forget", {"query": word}, caller),
        memory.call("recall_context", {"session": "elsewhere", "prompt": f"What about {word}?"}, caller),
    ]
    return word.lower() in re.sub(_BY_CHANCE, "", json.dumps(replies, ensure_ascii=False)).lower()


def refusal(call, *args, **kwargs):
    with pytest.raises(AnchorError) as caught:
        call(*args, **kwargs)
    return caught.value


def tables_holding(superuser_url, text):
    """The tables in which any row, of any workspace, has the text."""
    with psycopg.connect(superuser_url) as connection:
        tables = connection.execute("select tablename from pg_tables where schemaname = 'anchor'").fetchall()
        tables = [f"anchor.{name}" for (name,) in tables] + ["pg_stats"]
        query = "select exists (select from {} as t where t::text ilike %s)"
        return [t for t in tables if connection.execute(query.format(t), [f"%{text}%"]).fetchone()[0]]
