"""The child's side of the plugin, on a real database."""

import itertools
import json
import subprocess
import sys
import time

import pytest

from anchor.errors import AnchorError
from anchor.openclaw.bridge.service import METHODS, Service

MAIN = {"agentId": "main", "sessionKey": "agent:main:main", "sessionId": "s1"}
OWNER = MAIN | {"channel": "telegram", "senderId": "111", "chatId": "111"}
GUEST = MAIN | {"channel": "telegram", "senderId": "222", "chatId": "222"}
IN_GROUP = OWNER | {"sessionKey": "agent:main:telegram:group:-7", "sessionId": "s2", "chatId": "-7"}
numbers = itertools.count()


def said(text, sender="111", channel="telegram"):
    return entry("user", text, __openclaw={"senderId": sender, "transport": {"channel": channel}})


def entry(role, text, **more):
    message = {"role": role, "content": text, "timestamp": time.time() * 1000, **more}
    return {"entryId": f"e{next(numbers)}", "role": role, "message": message}


class Plugin:
    def __init__(self, options, host):
        self.service = Service(options)
        self.service.follow(host)

    def ask(self, method, facts=OWNER, **params):
        return METHODS[method](self.service, facts=facts, **params)

    def tool(self, name, facts=OWNER, **args):
        return self.ask("tool", facts, name=f"memory_{name}", args=args)

    def found(self, query, facts=OWNER):
        return [hit["snippet"] for hit in self.tool("search", facts, query=query, corpus="all")["results"]]

    def capture(self, *entries, cursor="c1"):
        turn = self.ask("bookmark", MAIN)["turn"]
        return self.ask("capture", MAIN, entries=list(entries), cursor=cursor, turn=turn)["stored"]

    def recall(self, prompt, facts=OWNER, earlier=(), live_since=None):
        since = live_since or time.time() * 1000 + 1000
        return self.ask("recall", facts, prompt=prompt, earlier=earlier, liveSince=since)


@pytest.fixture
def start(database_url, tmp_path):
    started = []

    def start(host=None, **options):
        agents = {"entries": {name: {"workspace": str(tmp_path / name)} for name in ("main", "shop")}}
        config = {"agents": agents, "commands": {"ownerAllowFrom": ["telegram:111"]}, **(host or {})}
        started.append(Plugin({"databaseUrl": database_url, **options}, config))
        return started[-1]

    (tmp_path / "main").mkdir()
    yield start
    for plugin in started:
        plugin.service.close()


def test_a_reply_on_the_next_page_keeps_its_audience_across_a_restart(start):
    start().capture(said("My biopsy is on the 9th.", "222"), cursor="first")
    plugin = start()
    assert plugin.ask("bookmark", MAIN)["cursor"] == "first"
    plugin.capture(entry("assistant", "Good luck with the biopsy."))
    assert len(plugin.found("biopsy", GUEST)) == 2
    assert plugin.found("biopsy", GUEST | {"senderId": "333"}) == []


def test_a_page_read_twice_is_stored_once(start):
    plugin, page = start(), [said(f"Shelf {n} is oak.") for n in range(200)]
    assert (plugin.capture(*page), plugin.capture(*page)) == (200, 0)


def test_machine_turns_and_their_replies_are_not_stored(start):
    plugin = start()
    beat = entry("user", "disk fine?", provenance={"kind": "internal_system", "sourceTool": "heartbeat"})
    assert plugin.capture(beat) + plugin.capture(entry("assistant", "disk fine"), cursor="c2") == 0
    assert start().ask("bookmark", MAIN)["cursor"] == "c2"


def test_incognito_is_not_read(start):
    assert not start().ask("bookmark", MAIN | {"sessionKey": "agent:main:dashboard:incognito-1"})["wanted"]


def test_roles_and_providers_can_be_left_out(start):
    plugin = start(retainRoles=["user"], excludeProviders=["slack", "ollama"])
    plugin.capture(
        *(said("kiwi one"), entry("assistant", "kiwi two")),
        *(said("kiwi three", channel="slack"), entry("assistant", "kiwi four")),
        *(said("kiwi five"), entry("assistant", "kiwi six", provider="ollama")),
    )
    assert plugin.found("kiwi") == ["kiwi one"]
    assert plugin.recall("kiwi one", OWNER | {"provider": "ollama"}) == ""


def test_transcripts_of_older_hosts_are_imported(start, tmp_path):
    folder = tmp_path / "agents/main/sessions"
    folder.mkdir(parents=True)
    lines = [{"type": "session", "version": 3, "id": "old"}]
    for item in (said("The quince is ripe."), said("The quince is secret.", channel="slack")):
        lines.append({"type": "message", "id": item["entryId"], "message": item["message"]})
    (folder / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (folder / "sessions.json").write_text(json.dumps({"agent:main:main": {"sessionId": "old"}}))
    plugin = start(excludeProviders=["slack"])
    plugin.ask("import_transcripts", stateDir=str(tmp_path))
    assert plugin.found("quince") == ["The quince is ripe."]


def test_each_caller_gets_their_own_snapshot(start, tmp_path):
    (tmp_path / "main/MEMORY.md").write_text("- I resign in May.\n")
    plugin = start()
    plugin.tool("store", GUEST, content="I keep bees.")
    assert "resign" in plugin.ask("snapshot")
    assert "bees" not in plugin.ask("snapshot")
    assert "bees" in plugin.ask("snapshot", GUEST)
    subagent = MAIN | {"sessionKey": "agent:main:subagent:1", "parent": GUEST}
    for facts in (GUEST, IN_GROUP, subagent, OWNER | {"agentId": "shop"}):
        assert "resign" not in plugin.ask("snapshot", facts)
        assert plugin.found("resign", facts) == []


def test_recall_leaves_out_what_the_model_has(start):
    plugin = start()
    plugin.capture(said("My bike is a teal Brompton."))
    plugin.tool("store", content="My bike lock code is in the blue drawer.")
    assert "Brompton" in plugin.recall("Which bike do I have, a Brompton?")
    assert "Brompton" not in plugin.recall("Which bike do I have, a Brompton?", live_since=1)
    assert "drawer" not in plugin.recall("Where is my bike lock code?")
    assert "drawer" in start(snapshotMaxChars=0).recall("Where is my bike lock code?")


def test_recall_options(start):
    start().capture(said("My bike is a teal Brompton."))
    question = "Is my bike a teal Brompton?"
    assert start(recallTypes=["world"]).recall(question) == ""
    assert "Old notes:" in start(recallTypes=["experience"], recallPromptPreamble="Old notes:").recall(
        question
    )
    assert "Brompton" in start().recall("Is it?", earlier=[said(question)["message"]])
    long_talk = [said("Lovely weather today. " * 30)["message"]]
    assert "Brompton" in start(recallMaxQueryChars=100).recall(f"{'So. ' * 14}{question}", earlier=long_talk)
    assert start().recall(question, OWNER | {"trigger": "heartbeat"}) == ""


@pytest.mark.parametrize("args", [{"everything": True}, {"sender": "telegram:222"}])
def test_the_model_cannot_forget_in_bulk(start, args):
    with pytest.raises(AnchorError, match="anchor forget"):
        start().tool("forget", **args)


def test_the_model_cannot_choose_its_caller(start):
    with pytest.raises(AnchorError, match="caller"):
        start().tool("search", GUEST, query="resign", caller={"owner": True})


@pytest.mark.parametrize(
    ("mode", "facts", "cited"),
    [("auto", OWNER, True), ("auto", IN_GROUP, False), ("on", IN_GROUP, True), ("off", OWNER, False)],
)
def test_citations(start, mode, facts, cited):
    plugin = start({"memory": {"citations": mode}})
    plugin.tool("store", content="The office is in Ghent.", shared=True)
    assert ("citation" in plugin.tool("search", facts, query="office")["results"][0]) is cited


@pytest.mark.parametrize("path", ["MEMORY.md", "./notes/../memory/2026-03-01.md"])
@pytest.mark.parametrize("facts", [GUEST, IN_GROUP])
def test_what_others_write_to_a_note_file_is_theirs(start, facts, path):
    plugin, write = start(), {"path": path, "content": "- Prefers plums"}
    assert plugin.ask("guard", OWNER, tool="write", args=write) is None
    assert "Saved" in plugin.ask("guard", facts, tool="write", args=write)
    assert len(plugin.found("plums", facts)) == 1
    assert plugin.found("plums", GUEST | {"senderId": "333"}) == []
    assert "plums" not in plugin.ask("snapshot")


@pytest.mark.parametrize(
    ("tool", "args", "refused"),
    [
        ("read", {"path": "memory/2026-03-01.md"}, True),
        ("exec", {"command": "echo plums >> memory/$(date +%F).md"}, True),
        ("apply_patch", {"input": "*** Update File: MEMORY.md\n+plums"}, True),
        ("write", {"path": "src/memory/README.md", "content": "See MEMORY.md"}, False),
        ("message", {"message": "What is MEMORY.md?"}, False),
    ],
)
def test_others_are_kept_from_the_note_files(start, tool, args, refused):
    assert bool(start().ask("guard", GUEST, tool=tool, args=args)) is refused


def test_the_child_names_a_wrong_option_and_leaves_at_the_end_of_its_input(tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit('shadowed')")
    requests = [
        {"id": 1, "method": "configure", "params": {"options": {"recallTopk": 3}, "host": {}}},
        {"id": 2, "method": "snapshot"},
        {"id": 3, "method": "ping"},
    ]
    command = [sys.executable, "-P", "-E", "-m", "anchor.openclaw.bridge"]
    lines = "".join(f"{json.dumps(request)}\n" for request in requests)
    done = subprocess.run(command, input=lines, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    replies = {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines())}
    assert "recallTopk" in replies[2]["error"]["message"]
    assert "version" in replies[3]["result"]


def test_note_files_are_followed_across_restarts(start, tmp_path):
    note = tmp_path / "main/memory/2026-03-01.md"
    note.parent.mkdir()
    note.write_text("- picked oak\n")
    plugin = start()
    assert len(plugin.found("oak")) == 1
    note.write_text("- picked elm\n")
    assert len(plugin.found("elm")) == 1
    note.write_text("- picked ash\n")
    assert len(start().found("picked")) == 3


def test_extra_tools_are_offered_only_when_named(start):
    with pytest.raises(AnchorError, match="not a tool"):
        start().ask("tool", MAIN, name="graph_get", args={})
    assert start(extraTools=["graph_get"]).ask("tool", MAIN, name="graph_get", args={})["edges"] == []
    with pytest.raises(AnchorError, match="extraTools"):
        start(extraTools=["key_create"])
