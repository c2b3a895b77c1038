import random

from anchor.config import folder_workspace
from anchor.openclaw.takeover import BACKUPS, STUB, take_over
from tests.setup.conftest import contents

GUEST = {"sender": "telegram:222", "owner": False}
IN_GROUP = {"sender": "telegram:111", "owner": True, "group": "telegram:group:-7"}


def counts(memory):
    return memory.call("memory_status", {})["counts"]


def test_file_memory_comes_back_with_the_owners_live_memories_only(openclaw):
    notes, day = openclaw.workspace / "MEMORY.md", openclaw.workspace / "memory/2026-03-01.md"
    notes.write_text("## Home\n- I keep bees\n- I rent in Ghent\n")
    day.parent.mkdir()
    day.write_text("# 2026-03-01\n\n*  Picked oak\n")
    openclaw.setup()
    with openclaw.memory() as memory:
        take_over(memory, openclaw.workspace, cleanup=True)
        assert notes.read_text() == STUB
        [ghent] = memory.call("memory_search", {"query": "Ghent"})["results"]
        memory.call("memory_forget", {"lookup": ghent["path"]})
        memory.store("I drive a Fiat", canonical_key="car")
        memory.store("I drive a Kia", canonical_key="car")
        memory.call("memory_log", {"content": "Ordered glue", "date": "2026-03-01"})
        memory.call("memory_log", {"content": "Glued the legs", "date": "2026-03-02"})
        for caller in (GUEST, IN_GROUP):
            memory.call("memory_store", {"content": "My biopsy is on the 9th"}, caller=caller)
            memory.call("memory_log", {"content": "Biopsy booked", "date": "2026-03-02"}, caller=caller)
        notes.write_text(STUB + "- Typed a moment ago\n")

        openclaw.setup("--undo")
        take_over(memory, openclaw.workspace, cleanup=True)  # a gateway that has not restarted yet
    assert notes.read_text() == (
        "- Typed a moment ago\n\n# Long-term memory\n\n- (car) I drive a Kia\n\n## Home\n\n- I keep bees\n"
    )
    assert day.read_text().startswith("# 2026-03-01\n\n*  Picked oak\n")
    assert (day.read_text().count("oak"), day.read_text().count("Ordered glue")) == (1, 1)
    assert day.with_name("2026-03-02.md").read_text() == "# 2026-03-02\n\n- Glued the legs\n"


def test_a_file_is_kept_as_written_unless_it_holds_something_forgotten(openclaw):
    notes, written = openclaw.workspace / "MEMORY.md", "<!-- mine -->\n* I keep bees\n* I rent in Ghent\n"
    notes.write_text(written)
    openclaw.setup()
    openclaw.setup("--undo")
    assert notes.read_text() == written
    openclaw.setup()
    with openclaw.memory() as memory:
        memory.call(
            "memory_forget",
            {"lookup": memory.call("memory_search", {"query": "Ghent"})["results"][0]["path"]},
        )
    openclaw.setup("--undo")
    assert notes.read_text() == "# Long-term memory\n\n- I keep bees\n"
    assert [path.read_text() for path in (openclaw.workspace / BACKUPS).glob("*/MEMORY.md")] == [written]


def test_each_agent_gets_its_own_memory_back(openclaw):
    openclaw.write({"agents": {"entries": {"home": {}, "shop": {}}}})
    openclaw.setup()
    for agent in ("home", "shop"):
        with openclaw.memory(workspace=folder_workspace(openclaw.state / f"workspace-{agent}")) as memory:
            memory.store(f"The gate of the {agent} sticks")
    openclaw.setup("--undo")
    for agent in ("home", "shop"):
        text = (openclaw.state / f"workspace-{agent}/MEMORY.md").read_text()
        assert text == f"# Long-term memory\n\n- The gate of the {agent} sticks\n"


def test_any_text_goes_out_whole_and_never_comes_back_twice(openclaw):
    pieces = [
        "- ",
        "1. ",
        "# ",
        "> ",
        "```\n",
        "\n",
        "\n\n",
        "    ",
        "| a | b |\n",
        "<!-- ",
        " -->",
        "Steps:\n",
        "---\n",
    ]
    chance, words = random.Random(7), []
    openclaw.setup()
    with openclaw.memory() as memory:
        for number in range(60):
            words += [f"word{number}x{part}y" for part in range(3)]
            text = "".join(chance.choice(pieces) + chance.choice(pieces) + word + " " for word in words[-3:])
            if number % 3:
                memory.store(text, canonical_key=chance.choice([None, f"key{number}"]))
            else:
                memory.call("memory_log", {"content": text, "date": "2026-03-01"})
        memory.store("> " * 200 + "deeply quoted")
        before = counts(memory)
        for _ in range(2):
            openclaw.setup("--undo")
            written = "".join(p.read_text() for p in openclaw.workspace.glob("[Mm]*/*.md"))
            written += (openclaw.workspace / "MEMORY.md").read_text()
            assert [word for word in words if written.count(word) != 1] == []
            openclaw.setup()
            assert counts(memory) == before


def test_a_fact_changed_after_undo_is_not_revived_and_a_new_line_is_taken(openclaw):
    openclaw.setup()
    with openclaw.memory() as memory:
        memory.store("I drive a Fiat", canonical_key="car")
        openclaw.setup("--undo")
        memory.store("I drive a Kia", canonical_key="car")
        with (openclaw.workspace / "MEMORY.md").open("a") as notes:
            notes.write("- I keep bees\n")
        openclaw.setup()
        assert contents(memory) == ["I drive a Kia", "I keep bees"]


def test_undo_writes_through_no_link_out_of_the_workspace(openclaw, tmp_path):
    (tmp_path / "vault.md").write_text("Not the agent's\n")
    (openclaw.workspace / "MEMORY.md").symlink_to(tmp_path / "vault.md")
    openclaw.setup()
    openclaw.anchor("store", "I keep bees")
    assert "is left as it is" in openclaw.setup("--undo")
    assert (tmp_path / "vault.md").read_text() == "Not the agent's\n"
    [aside] = (openclaw.workspace / BACKUPS).glob("*/MEMORY.md")
    assert "I keep bees" in aside.read_text()


def test_a_note_on_a_topic_loses_what_was_forgotten_and_an_unreadable_file_is_kept(openclaw):
    notes, topic = openclaw.workspace / "MEMORY.md", openclaw.workspace / "memory/travel.md"
    notes.write_text(unreadable := "> " * 200 + "too deep\n")
    topic.parent.mkdir()
    topic.write_text("# Travel\n* I rent in Ghent\n* I like night trains\n")
    openclaw.setup()
    with openclaw.memory() as memory:
        memory.forget(memory.search("Ghent")[0].path)
        memory.store("I keep bees")
    output = openclaw.setup("--undo")
    assert topic.read_text() == "# Travel\n\n- I like night trains\n"
    assert f"{notes} is left as it is" in output
    assert notes.read_text() == unreadable


def test_with_the_database_gone_anchor_stays_until_asked_for_the_settings_alone(openclaw):
    openclaw.setup()
    openclaw.change("plugins.entries.anchor.config.databaseUrl", f"postgresql:///gone?host={openclaw.state}")
    assert "--no-copy" in openclaw.setup("--undo", status=3)
    assert openclaw.get("plugins.slots.memory") == "anchor"
    openclaw.setup("--undo", "--no-copy")
    assert openclaw.get("plugins.slots") is None
