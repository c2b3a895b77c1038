import json
import random

import pytest
from click.testing import CliRunner

from anchor import AnchorError
from anchor.cli import main
from anchor.readers import article
from anchor.server.gate import Gate
from anchor.transfer.wiki import export_folder, import_folder
from tests.support.talk import BOB, BOB_IN_TEAM, CARA, OWNER_IN_TEAM, found, mentions, refusal, tables_holding

FIGS = "wiki/home/garden/figs.md"


def write(memory, content, caller=None, **fields):
    page = {"topic": "Home/Garden", "title": "Figs", "content": content}
    return memory.call("wiki_write", page | fields, caller)


def listed(memory, caller=None, **filters):
    return memory.call("wiki_list", filters, caller)["articles"]


def topics(memory, caller=None):
    return [(t["topic"], t["articles"]) for t in memory.call("wiki_topics", {}, caller)["topics"]]


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_an_article_is_searched_read_and_revised(memory):
    first = write(memory, "Prune in March.", tags=["trees"])
    second = write(memory, "Prune in April.\nWater weekly.")
    assert (second["id"], second["path"], second["version"]) == (first["id"], FIGS, 2)
    [hit] = memory.search("when to prune figs", corpus="wiki", tag="trees")
    assert memory.get(hit.citation).text == "Figs\nPrune in April.\nWater weekly."
    assert memory.get(f"{FIGS}#L3").text == "Water weekly."
    assert [version.version for version in memory.history(FIGS)] == [2, 1]
    assert not memory.search("prune", include_history=True)
    assert "April" in memory.recall_context("s", "When do I prune my figs?")
    assert write(memory, "Prune in April.\nWater weekly.")["action"] == "noop"


def test_a_draft_is_not_recalled_and_replaces_nothing_until_published(memory):
    published = write(memory, "Prune in March.")
    draft = write(memory, "Mulch with seaweed.", draft=True)
    assert not found(memory, "seaweed")
    assert "seaweed" not in memory.recall_context("s", "Do I mulch my figs with seaweed?")
    assert "March" in memory.get(FIGS).text
    assert [(a["target"], a["replaces"]) for a in listed(memory, drafts=True)] == [(FIGS, published["id"])]
    assert memory.call("wiki_publish", {"lookup": draft["path"]})["id"] == published["id"]
    assert found(memory, "seaweed", "wiki")
    assert not listed(memory, drafts=True)
    assert refusal(memory.call, "wiki_publish", {"lookup": draft["id"]}).code == "not_found"


def test_only_the_owner_in_private_and_admin_keys_publish(memory):
    write(memory, "Prune in March.")
    keys = [memory.call("key_create", {"permission": level})["key"] for level in ("write", "admin")]
    writer, admin = map(Gate(memory).admit, keys)
    for other in (writer, memory.as_caller(BOB), memory.as_caller(OWNER_IN_TEAM)):
        draft = write(other, "Spam")
        assert draft["status"] == "draft"
        assert refusal(other.call, "wiki_publish", {"lookup": draft["id"]}).code == "forbidden"
        assert refusal(other.call, "wiki_topic", {"topic": "spam"}).code == "forbidden"
        assert refusal(other.call, "memory_store", {"content": "Spam", "canonicalKey": FIGS})
        assert refusal(other.call, "memory_edit", {"lookup": FIGS, "content": "Spam"})
    assert not found(memory, "spam")
    assert write(admin, "Prune in May.")["status"] == "published"


def test_a_published_draft_keeps_its_author(memory):
    write(memory, "The safe is behind the tree.")
    memory.call("wiki_publish", {"lookup": write(memory, "Feed in June.", BOB)["id"]})
    assert "telegram:222" in memory.get(FIGS).text
    assert [version.content for version in memory.as_caller(BOB).history(FIGS)] == ["Feed in June."]
    assert not listed(memory, CARA)
    write(memory, "The safe has moved.")
    assert not listed(memory, BOB)


def test_topics_form_a_tree_that_gives_no_private_name_away(memory):
    memory.call("wiki_topic", {"topic": "Health/Biopsy", "description": "Results"})
    write(memory, "Prune in March.", shared=True)
    write(memory, "Under the mat.", topic="home", title="Key")
    assert topics(memory) == [("health", 0), ("health/biopsy", 0), ("home", 2), ("home/garden", 1)]
    assert topics(memory, BOB) == [("home", 1), ("home/garden", 1)]
    [first] = listed(memory, topic="home", limit=1)
    assert [first["slug"], *(a["slug"] for a in listed(memory, after=first["id"]))] == ["figs", "key"]
    assert memory.forget("wiki/health/biopsy/").deleted == 1


def test_forgetting_an_article_and_purging_its_path(memory, superuser_url):
    write(memory, "Quetzal one", title="Quetzal", topic="quetzal", draft=True)
    draft = write(memory, "Quetzal two", title="Quetzal", topic="quetzal", draft=True)
    path = memory.call("wiki_publish", {"lookup": draft["id"]})["path"]
    write(memory, "Quetzal three", title="Quetzal", topic="quetzal")
    memory.forget(path)
    assert not mentions(memory, "three")
    assert memory.restore(path) == 1
    memory.forget(path)
    memory.forget(path, purge=True)
    assert tables_holding(superuser_url, "quetzal") == []


def test_names_become_safe_paths_and_collide_with_a_message(memory):
    assert write(memory, "x", topic="Über Uns", title="東京 ../..")["path"] == "wiki/über-uns/東京.md"
    assert refusal(write, memory, "x", topic="../etc").code == "invalid_input"
    write(memory, "Sharp", title="C#")
    assert refusal(write, memory, "Plus", title="C++").code == "conflict"
    assert write(memory, "Renamed", title="C sharp", slug="c")["version"] == 2


@pytest.mark.parametrize("seed", range(2))
def test_random_wiki_calls_leak_nothing(memory, seed):
    rng, readers, ids, seen = random.Random(seed), {}, [FIGS], 0
    callers = [(None, "owner"), (BOB, "bob"), (CARA, "cara"), (BOB_IN_TEAM, "team"), (OWNER_IN_TEAM, "team")]
    for step in range(150):
        (caller, audience), token = rng.choice(callers), f"zq{step:03}x"
        page = {"topic": rng.choice(["a", token]), "title": "Figs", "content": f"parcel {token}"}
        name, arguments = rng.choice(
            [
                ("wiki_write", page | {"draft": rng.random() < 0.3}),
                ("wiki_list", {"drafts": rng.random() < 0.5}),
                ("wiki_topics", {}),
                ("memory_search", {"query": "parcel", "corpus": "all", "includeHistory": True}),
                (rng.choice(["wiki_publish", "wiki_list"]), {"lookup": rng.choice(ids)}),
                (rng.choice(["memory_get", "memory_history"]), {"lookup": rng.choice(ids)}),
            ]
        )
        try:
            result = memory.call(name, arguments, caller)
        except AnchorError as error:
            assert error.code in ("forbidden", "not_found")
            continue
        if name == "wiki_write":
            readers[token] = {audience, "owner"}
            ids += [result["id"], result["path"]]
        shown = [known for known in readers if known in json.dumps(result) and known not in str(arguments)]
        assert all(audience in readers[known] for known in shown), (name, arguments, caller)
        seen += len(shown)
    assert seen > 50


@pytest.mark.parametrize(
    ("text", "title", "content", "tags"),
    [
        ("---\r\ntitle: 1.10\r\ntags: [a, b]\r\n---\r\n# Kept\r\n", "1.10", "# Kept", ["a", "b"]),
        ("\n---  \nTags: a, b\n---\n\n# C#\n\n    code\n", "C#", "    code", ["a", "b"]),
        ("Figs\n====\nText", "Figs", "Text", None),
        ("---\nJust text\n---", "name", "---\nJust text\n---", None),
    ],
)
def test_reading_an_article(text, title, content, tags):
    page = article.read(text, "name")
    assert (page["title"], page["content"], page["tags"]) == (title, content, tags)


def test_a_folder_goes_in_and_out_unchanged(memory, tmp_path):
    files = {
        "Home/Garden/Fig Trees.md": "---\ntags: [trees]\nshared: true\n---\n# Figs: how\n# May\nPrune.",
        "Home/_topic.md": "---\ntitle: Our home\n---\nThe house.",
        "loose.md": "No heading",
        "wip.md": "---\ndraft: true\n---\nUnfinished",
    }
    assert import_folder(memory, fill(tmp_path / "in", files)).stored == 3
    assert export_folder(memory, tmp_path / "out") == 2
    assert (tmp_path / "out/home/garden/fig-trees.md").stat().st_mode & 0o777 == 0o600
    assert refusal(export_folder, memory, tmp_path / "out").code == "conflict"
    assert import_folder(memory, tmp_path / "out").stored == 0
    other = memory.scoped(workspace=memory.workspace + "-2")
    import_folder(other, tmp_path / "out")
    for name in ("path", "title", "content", "tags", "shared"):
        assert [page[name] for page in listed(other)] == [page[name] for page in listed(memory)]
    assert other.call("wiki_topics") == memory.call("wiki_topics")


def test_a_second_import_undoes_no_edit_or_forgetting(memory, tmp_path):
    fill(tmp_path, {"t/a.md": "Alpha", "t/b.md": "Beta", "t/c.md": "Gamma"})
    import_folder(memory, tmp_path)
    write(memory, "Edited", topic="t", title="a")
    memory.forget("wiki/t/b.md", purge=True)
    report = import_folder(memory, fill(tmp_path, {"t/c.md": "# New\nDelta"}))
    assert report.skipped_by == {"outdated": 1, "forgotten": 1}
    assert [page["content"] for page in listed(memory)] == ["Edited", "Delta"]


def test_the_command_reports_bad_files_and_stays_in_its_folder(database_url, scope, tmp_path, monkeypatch):
    fill(tmp_path, {"secret.md": "Outside", "in/good.md": "Good", "in/bad.md": "---\ntitle: a: b\n---\nText"})
    (tmp_path / "in/link.md").symlink_to(tmp_path / "secret.md")
    monkeypatch.setenv("ANCHOR_DATABASE_URL", database_url)

    def run(*arguments):
        return CliRunner().invoke(main, ["--workspace", scope["workspace"], "wiki", *arguments])

    done = run("import", str(tmp_path / "in"))
    assert done.exit_code == 1
    assert "bad.md: The front matter" in done.stderr
    assert "link.md: a link leads out" in done.stderr
    assert run("list").stdout == "wiki/general/good.md  good\n"
    assert "draft" in run("write", "a/b", "Title", "Some", "text", "--draft").stdout
    assert run("topics").stdout == "general  general, 1 article\n"


def test_the_typed_methods(memory):
    assert memory.set_topic("Home/Garden", description="What grows") == "home/garden"
    draft = memory.write_article("home/garden", "Figs", "Prune them in March.", tags=["trees"], draft=True)
    assert memory.list_articles() == [] and memory.list_articles(drafts=True)[0].id == draft.id
    assert refusal(memory.publish, draft.id, version=2).code == "conflict"
    assert memory.publish(draft.id, version=1).path == "wiki/home/garden/figs.md"
    assert [article.title for article in memory.list_articles("home", tag="trees")] == ["Figs"]
    assert memory.list_topics()[-1].articles == 1
