import json

import pyjson5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchor.openclaw.setup.json5_edit import add_item, delete_value, remove_item, set_value

LAYOUTS = [
    "{}",
    "{\n}\n",
    "{ a: 1 }",
    "{a:1,}",
    "\ufeff// top\n{\n  a: 1 // one\n}\n// end",
    "{\r\n\ta: 1, // one\r\n\t// gone: 2,\r\n}\r\n",
    "{\n  a: 'x}' /* } */\n  , 'b': +.5\n}",
    '{\n  "a": [0x10, "é\\\n😀"]\n}',
    "{ // nothing yet\n}",
]


@pytest.mark.parametrize("text", LAYOUTS)
def test_adding_and_removing_a_setting_gives_the_same_bytes(text):
    added = set_value(text, ["plugins", "slots", "memory"], "anchor")
    before = pyjson5.decode(text.removeprefix("\ufeff"))
    assert pyjson5.decode(added.removeprefix("\ufeff")) == before | {
        "plugins": {"slots": {"memory": "anchor"}}
    }
    assert delete_value(added, ["plugins"]) == text


def test_the_last_of_a_repeated_key_counts():
    assert pyjson5.decode(set_value("{a: 1, 'a': 2}", ["a"], 3)) == {"a": 3}
    assert pyjson5.decode(delete_value("{a: 1, 'a': 2}", ["a"])) == {}


gaps = st.sampled_from(["", " ", "\n  ", " // a, } note\n", "/* ] */", "\r\n\t"])
names = st.sampled_from(["a", "b", "é", "x-y", '"'])


@st.composite
def written(draw, value):
    """`value` as JSON5, with comments and spaces anywhere."""
    if not isinstance(value, dict | list):
        return draw(gaps) + json.dumps(value) + draw(gaps)
    if isinstance(value, dict):
        members = [f"{draw(written(key))}:{draw(written(item))}" for key, item in value.items()]
    else:
        members = [draw(written(item)) for item in value]
    inside = ",".join(members) + (draw(st.sampled_from(["", ","])) if members else "") + draw(gaps)
    return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.data(), st.dictionaries(names, st.lists(names, max_size=3), max_size=3), names, names)
def test_an_edit_changes_one_value_and_keeps_the_comments_around_it(data, value, key, item):
    text = data.draw(written(value))
    added, removed = add_item(text, [key], item), remove_item(text, [key], item)
    assert pyjson5.decode(added) == value | {key: [*value.get(key, []), item]}
    assert pyjson5.decode(removed) == {k: [i for i in v if (k, i) != (key, item)] for k, v in value.items()}
    assert pyjson5.decode(set_value(text, [key, item], 1)) == value | {key: {item: 1}}
    assert pyjson5.decode(delete_value(text, [key])) == {k: v for k, v in value.items() if k != key}
    for comment in ("// a, } note", "/* ] */"):
        assert added.count(comment) == removed.count(comment) == text.count(comment)
