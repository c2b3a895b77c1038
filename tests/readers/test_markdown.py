import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchor.errors import AnchorError
from anchor.readers.markdown import blocks
from anchor.readers.splitting import PART_CHARS

CODE = "Deploy with:\n\n```sh\n# build\n- not a bullet\n\n<!-- kept -->\n```"
CASES = {
    "bullets and paragraphs": (
        "# Memory\n\nLives in Oslo,\nby the river.\n\n- tea\n* figs\n1. first\n",
        [(None, "Lives in Oslo,\nby the river."), (None, "tea"), (None, "figs"), (None, "first")],
    ),
    "headings": (
        "# MEMORY.md - Long-Term Memory\n## Work\n### Team\n- Bob\n## Home\n- teal\n## Empty\n",
        [("Work > Team", "Bob"), ("Home", "teal")],
    ),
    "nested bullets": (
        "- Noor is my sister\n  - born in June\n- **Pets:**\n  - Tom\n",
        [(None, "Noor is my sister"), ("Noor is my sister", "born in June"), ("Pets", "Tom")],
    ),
    "a bullet with more paragraphs": ("- one\n\n  two\n- three", [(None, "one\n\ntwo"), (None, "three")]),
    "a line that introduces a list": ("Allergies:\n- nuts\n", [("Allergies", "nuts")]),
    "code": (f"{CODE}\nThen rest.", [(None, CODE), (None, "Then rest.")]),
    "code in a bullet": ("- run\n  ```\n  make\n  ```\n", [(None, "run\n\n```\nmake\n```")]),
    "a table": (
        "| Who | Age |\n|---|---|\n| Ana | 41 |\n| Bob | |\n",
        [(None, "Who: Ana; Age: 41"), (None, "Who: Bob")],
    ),
    "a row with a stray bar": (
        "| Job | Run |\n|---|---|\n| count | `ls | wc` |\n",
        [(None, "Job: count; Run: `ls | wc`")],
    ),
    "bullets from a word processor": ("•\ttea\r• figs\r\x1a", [(None, "tea"), (None, "figs")]),
    "front matter": ("---\ntags: [a]\n---\n- tea\n", [(None, "tea")]),
    "notes between rules": ("---\n- tea\n---\n- figs\n", [(None, "tea"), (None, "figs")]),
    "a sentence above a rule": (
        "I live in Oslo now.\n---\n- tea",
        [(None, "I live in Oslo now."), (None, "tea")],
    ),
    "a heading that is the fact": ("## Moved to Oslo in May\n## Food\n", [(None, "Moved to Oslo in May")]),
    "comments": (
        "<!-- stub\n\n- hidden\n-->\n- tea <!-- why -->\n- `<!-- x -->`",
        [(None, "tea"), (None, "`<!-- x -->`")],
    ),
    "text after a comment": ("<!-- stub -->\nI like figs", [(None, "I like figs")]),
    "only a comment": ("<!-- Memory lives in Anchor. -->\n", []),
    "a link definition": ("[wiki]: https://example.com\n", [(None, "[wiki]: https://example.com")]),
    "a quote": ("> Be kind\n> - always\n", [(None, "Be kind\n\n- always")]),
    "pasted text": ("-\u00a0Zoe\u0308 \n  two\0\n\x1b[32m- tea\x1b[0m", [(None, "Zoë\ntwo"), (None, "tea")]),
    "Windows line ends": ("## A\r\n- one\r\n  two\r\n", [("A", "one\ntwo")]),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_blocks(text, expected):
    assert list(blocks(text)) == expected


def test_a_long_paragraph_is_split_without_loss():
    text = " ".join(f"word{number}" for number in range(20_000))
    contents = [block.content for block in blocks(text)]
    assert "".join(contents) == text
    assert max(map(len, contents)) <= PART_CHARS


def test_nesting_too_deep_to_read_is_refused():
    with pytest.raises(AnchorError, match="nested too deeply"):
        list(blocks(">" * 200 + " fact"))


STARTS = ["", "\n", "- ", "  - ", "    - ", "1. ", "> ", "    ", "```\n", "---\n", "| a |\n|-|\n| ", "## x\n"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(STARTS), st.sampled_from(["", ":", " | b"])), max_size=8))
def test_no_line_of_text_is_lost(lines):
    text = "".join(f"{start}the fact{number}{end}\n" for number, (start, end) in enumerate(lines))
    kept = str(list(blocks(text)))
    assert all(f"fact{number}" in kept for number in range(len(lines))), text
