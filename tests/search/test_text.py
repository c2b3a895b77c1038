"""Any language and any identifier, mixed in one workspace, in a database whose locale knows only ASCII."""

import random

import psycopg
import pytest

import anchor
from tests.support.postgres import load_sources
from tests.support.talk import found, say

QUERIES = {
    "我的猫对鸡肉过敏": ["过敏", "猫", "我的猫不能吃什么肉"],
    "用Redis做缓存": ["redis", "缓存"],
    "東京でラーメンを食べました": ["ラーメン", "ﾗｰﾒﾝ", "東京"],
    "우리 고양이를 병원에 데려갔어요": ["고양이", "병원"],
    "ฉันชอบกินมะม่วงมาก": ["มะม่วง"],
    "Я купил новые КНИГИ и ёлку": ["книга", "Елка"],
    "Οι ΓΆΤΕΣ κοιμούνται": ["γάτα"],
    "ذهبت إلى المَكتبة": ["مكتبة"],
    "Wir haben die Häuser in der Königstraße verkauft": ["Haus", "konigstrasse", "Wo sind die Häuser?"],
    "Nous avons acheté des chevaux pour l'école": ["cheval", "ecole", "acheter"],
    "Mis hermanas cantaban en el coro de la iglesia": ["hermana", "cantar"],
    "Meet at the café in Łódź": ["cafe", "CAFÉ", "cafe\u0301", "lodz"],
    "The leak is in src/db/pool.py": ["pool.py", "src/db/pool.py", "pool"],
    "Rename getUserById next": ["user", "getuserbyid", "get_user_by_id"],
    "The engine is C++": ["c++"],
    "The tooling is C#": ["C#"],
    "Assert x<yolk and zinc>w": ["yolk", "zinc"],
    "We saw The Who": ["The Who", "the who"],
    "Ask IT for a laptop": ["IT", "Who is in IT?"],
    "Will owes forty euros": ["Will", "Who is Will?"],
    "to be or not to be": ["to be or not to be"],
    "Write to mira.k@example.org": ["mira.k@example.org", "Mira"],
    "The router is 10.0.0.12": ["10.0.0.12"],
    "The printer is 10.0.12.0": ["10.0.12.0"],
    "Commit 9f3ac07be1 broke it with ERR_CONN_4412": ["9f3ac07be1", "err_conn_4412", "4412"],
    "Rent is $1,250 and the Wi-Fi is extra": ["1250", "wifi"],
    "I chose Sennheiser headphones": ["Sennhieser", "senheiser", "Sennheisser", "which did I choose"],
    "She took up photography": ["photographs"],
    "The children flew kites 🪁": ["child", "flying", "🪁"],
    "Tabs\tand\u00a0odd\r\nspaces—too": ["tab", "odd", "spaces"],
}


@pytest.fixture(scope="module")
def mixed(server):
    server.administer(
        "create database c_locale template template0 encoding 'UTF8' locale_provider libc locale 'C'"
    )
    load_sources(url := server.url("c_locale", "postgres"))
    with anchor.connect(url, user="ana", workspace="mixed") as memory:
        for text in QUERIES:
            memory.store(text)
        yield memory


@pytest.mark.parametrize(("text", "queries"), QUERIES.items(), ids=range(len(QUERIES)))
def test_is_found_first(mixed, text, queries):
    assert {query: found(mixed, query)[:1] for query in queries} == {query: [text] for query in queries}


@pytest.mark.parametrize(
    "query", ["zeppelin", "?!", "what about zeppelins", "%", "_", "\\", "#english", "horse"]
)
def test_nothing_matches_nothing(mixed, query):
    assert found(mixed, query) == []


def test_a_memory_is_found_by_its_key_and_tags(memory):
    memory.store("I drive a Kia", canonical_key="family_car", tags=["garage"])
    assert found(memory, "car") == found(memory, "garage") == ["I drive a Kia"]


def test_huge_words_and_texts_are_indexed(memory):
    word = "x" * 700 + "7"
    say(memory, " ".join(f"w{n}" for n in range(3000)), f"{word} end", "猫" * 4000 + "过敏")
    assert "w2999" in found(memory, "w2999")[0]
    assert found(memory, word)[0].startswith("xxx")
    assert found(memory, "过敏")[0].endswith("过敏")
    assert found(memory, " ".join(f"w{n}" for n in range(1500)))


def test_any_text_is_stored_and_searched(memory):
    chance = random.Random(4)
    pieces = [
        *"%_\\'#@+.-/:?",
        " ",
        " ",
        " ",
        "may",
        "last",
        "weeks ago",
        "in",
        "0",
        "31",
        "999",
        "2023",
        "年",
        "aB",
    ]
    scripts = [(0x21, 0x250), (0x300, 0x1100), (0x2000, 0x3100), (0xFB00, 0xFFF0), (0x1F300, 0x1F700)]
    for n in range(120):
        letters = [chr(chance.randrange(*chance.choice(scripts))) for _ in range(9)]
        text = f"tag{n}x " + "".join(chance.choices(pieces + letters, k=chance.choice([3, 12, 60])))
        say(memory, text, session=str(n))
        assert found(memory, text, "sessions")[0].startswith(f"tag{n}x ")


def test_passages_cover_a_text_exactly(database_url):
    text = "".join(f"Sentence number {n} is héré.{' ' if n % 7 else chr(10)}" for n in range(400))
    with psycopg.connect(database_url) as connection:
        rows = connection.execute(
            "select start, length, body from anchor._passage_bounds(%s)", [text]
        ).fetchall()
    assert "".join(body for _, _, body in rows) == text
    assert all(body == text[start - 1 :][:length] and length <= 800 for start, length, body in rows)
    assert all(body.rstrip().endswith(".") for _, _, body in rows)
