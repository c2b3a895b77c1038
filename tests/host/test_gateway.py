"""The plugin in a real gateway, which these tests share. Each uses facts of its own."""

import json
import os
import signal
import subprocess
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime

import psycopg
import pytest

from anchor.openclaw.options import Options
from tests.host.host import GROUP, GUEST, OWNER, Host, eventually

DEADLINE_SECONDS = 4


@pytest.fixture(scope="module")
def host(installation, server, tmp_path_factory):
    with closing(Host(installation, tmp_path_factory.mktemp("gateway"))) as host:
        host.database_url = server.url(server.create_loaded_database())  # its own, since a test locks it
        options = {"databaseUrl": host.database_url, "recallTimeoutMs": DEADLINE_SECONDS * 1000}
        host.add_anchor(**options, logLevel="debug", extraTools=["graph_get"])
        host.add_telegram()
        host.config["agents"]["defaults"]["heartbeat"] = {"every": "12h"}
        host.config["tools"] = {"toolSearch": False}
        host.config["hooks"] = {"enabled": True, "token": "test-hook-token"}
        (host.workspace / "MEMORY.md").write_text("- The safe is behind the heron painting.\n")
        (host.workspace / "USER.md").write_text("Call me Captain.\n")
        (host.workspace / "json.py").write_text("raise SystemExit('shadowed')")
        host.env["PYTHONPATH"] = "."
        with Options.parse(options).connect(host.workspace) as host.memory:
            host.start()
            eventually(lambda: found(host, "heron"), 120)
            yield host


def found(host, query, corpus="all", **caller):
    result = host.memory.call("memory_search", {"query": query, "corpus": corpus}, caller or None)
    return [hit["snippet"] for hit in result["results"]]


def anew(host, sender=OWNER, group=None):
    host.telegram.send(sender, "/new", group)


def fresh():
    return uuid.uuid4().hex


def children(host):
    listing = ["ps", "-ww", "-o", "pid=,args=", "--ppid", str(host.gateway.pid)]
    lines = subprocess.run(listing, capture_output=True, text=True).stdout.splitlines()
    return [int(line.split()[0]) for line in lines if "anchor.openclaw.bridge" in line]


def test_the_prompt_has_the_snapshot_and_stays_the_same(host):
    session = fresh()
    first, second = host.say("What is a good soup?", session), host.say("Where is the safe?", session)
    assert first.system == second.system
    assert first.system.count("heron") == 1
    assert "Captain" in first.system
    assert "save it with memory_store" in first.system
    assert {"memory_store", "memory_search", "memory_get", "memory_forget"} <= first.tools.keys()
    assert first.tools.keys() & {"graph_get", "graph_link"} == {"graph_get"}
    assert "heron" not in (host.workspace / "MEMORY.md").read_text()
    assert len(children(host)) == 1


def test_a_fact_said_in_passing_comes_back_to_the_owner_alone(host):
    host.chat(OWNER, "By the way, I am resigning from Initech in May.")
    eventually(lambda: found(host, "Initech"))
    anew(host)
    assert "in May" in host.chat(OWNER, "When am I resigning from Initech?").user
    assert "in May" in host.say("Remind me when I am resigning from Initech?", fresh()).user
    host.model.script(
        "Any news",
        ("memory_search", {"query": "resigning Initech heron", "corpus": "all"}),
        ("memory_get", {"path": "MEMORY.md"}),
    )
    anew(host)  # the host itself shows one sender's live messages to the next
    for sender, group in [(GUEST, None), (GUEST, GROUP), (OWNER, GROUP)]:
        request = host.chat(sender, f"Any news on resigning from Initech, {fresh()}?", group)
        assert len(request.results) == 2
        assert "in May" not in request.everything
        assert "painting" not in request.everything


def test_a_correction_replaces_the_fact_in_the_prompt(host):
    host.chat(OWNER, "I live in Tromso.")
    eventually(lambda: found(host, "Tromso", "memory"))
    host.model.script("Sorry", ("memory_store", {"content": "User lives in Narvik", "canonicalKey": "town"}))
    host.chat(OWNER, "Sorry, I live in Narvik now.")
    eventually(
        lambda: (
            found(host, "Tromso Narvik", "memory") == ["User lives in Narvik"]
            and not found(host, "Tromso", "memory")
        )
    )
    for _ in range(2):
        request = host.say("Do I still live in Tromso?", fresh())
        assert (request.system.count("Narvik"), request.system.count("Tromso")) == (1, 0)
        assert "I live in Tromso. [outdated since" in request.user
        host.memory.rebuild()


def test_a_guest_has_a_memory_of_their_own(host):
    anew(host)
    host.model.script("biopsy is", ("write", {"path": "MEMORY.md", "content": "- Allergic to walnuts\n"}))
    host.chat(GUEST, "My biopsy is on the 9th.")
    eventually(lambda: found(host, "biopsy"))
    anew(host)
    request = host.chat(GUEST, "When was my biopsy again?")
    assert "9th" in request.user
    assert "walnuts" in request.system
    assert "walnuts" not in host.say("Good morning", fresh()).system
    assert "walnuts" not in (host.workspace / "MEMORY.md").read_text()


def test_what_the_agent_writes_to_the_file_is_imported(host):
    host.model.script("Jot", ("write", {"path": "MEMORY.md", "content": "- The boiler is a Vaillant.\n"}))
    host.say("Jot that down", fresh())
    assert host.say("Good evening", fresh()).system.count("Vaillant") == 1


@pytest.mark.parametrize(("sender", "sees"), [(OWNER, True), (GUEST, False)])
def test_a_subagent_sees_what_its_sender_sees(host, sender, sees):
    task = f"errand {fresh()}"
    host.model.script(task, ("memory_search", {"query": "safe heron"}))
    host.model.script("Delegate", ("sessions_spawn", {"task": task, "expectsCompletionMessage": False}))
    host.chat(sender, "Delegate this")
    results = eventually(lambda: getattr(host.request_with(task), "results", None), 60)
    assert ("painting" in results[0]) is sees


@pytest.mark.parametrize(
    ("sender", "group", "notes"),
    [
        (OWNER, None, ["picked oak", "ordered glue"]),
        (GUEST, None, ["chose birch"]),
        (GUEST, GROUP, ["use pine"]),
    ],
)
def test_flushes_are_kept_for_their_audience(host, sender, group, notes):
    caller = {"owner": sender == OWNER, "sender": f"telegram:{sender}"}
    caller |= {"group": f"telegram:group:{group}"} if group else {}
    day = time.strftime("memory/%Y-%m-%d.md")
    for note in notes:
        anew(host, group=group)
        host.model.script("Pre-compaction", ("write", {"path": day, "content": f"- {note}\n"}))
        host.model.prompt_tokens["long talk"] = 106_000
        host.model.requests.clear()
        host.chat(sender, "A long talk", group)
        # The host flushes behind the turn, and gives the flush up if another message comes.
        eventually(lambda: getattr(host.request_with("Pre-compaction"), "results", None))
    for note in notes:
        eventually(lambda note=note: found(host, note, "daily", **caller))
        assert found(host, note, "daily", sender="telegram:333") == []
        assert (note in (host.workspace / day).read_text()) is (sender == OWNER)


def test_machine_and_incognito_turns_are_not_stored(host):
    hook = {"authorization": "Bearer test-hook-token"}
    host.model.script("zebra", ("memory_search", {"query": "safe heron"}))
    host.post("/hooks/wake", {"text": "walrus fine", "mode": "now"}, hook)
    host.post("/hooks/agent", {"message": "zebra fine", "deliver": False}, hook)
    eventually(lambda: any("walrus" in request.everything for request in host.model.requests), 60)
    job = eventually(lambda: getattr(host.request_with("zebra"), "results", None), 60)
    assert "painting" not in job[0]
    created = host.run("gateway", "call", "sessions.create", "--json", "--params", '{"incognito": true}')
    host.model.script("okapi", ("memory_store", {"content": "okapi fine"}))
    assert "heron" in host.say("okapi fine", json.loads(created)["key"].removeprefix("agent:main:")).system
    host.say("The marmot is awake.")
    eventually(lambda: found(host, "marmot"))
    assert found(host, "walrus zebra okapi heartbeat") == []


def test_a_cron_job_has_the_owners_memory_and_memory_cores_job_is_kept_from_the_model(host):
    host.model.script("morning briefing", ("memory_search", {"query": "safe heron"}))
    job = {
        "name": "briefing",
        "schedule": {"kind": "at", "at": datetime.now(UTC).isoformat()},
        "sessionTarget": "isolated",
        "delivery": {"mode": "announce", "channel": "telegram", "to": str(OWNER)},
        "payload": {"kind": "agentTurn", "message": "Write my morning briefing"},
    }
    marker = {"kind": "agentTurn", "message": "__openclaw_memory_core_short_term_promotion_dream__"}
    jobs = [job | {"name": "dreaming", "payload": marker, "delivery": {"mode": "none"}}, job]
    host.model.script("Brief me", *(("automations", {"action": "add", "job": each}) for each in jobs))
    host.say("Brief me now", fresh())
    assert "painting" in eventually(lambda: getattr(host.request_with("briefing\n"), "results", None), 60)[0]
    host.telegram.replies.get(timeout=60)
    assert host.request_with("promotion_dream") is None


def test_capture_goes_on_after_the_plugin_is_reloaded(host):
    host.run("plugins", "reload", "anchor")
    host.say("The ferret is called Fred.", fresh())
    eventually(lambda: found(host, "ferret"))
    assert len(children(host)) == 1


def test_the_child_is_restarted_after_a_crash(host):
    os.kill(*children(host), signal.SIGKILL)
    eventually(lambda: not children(host))
    assert host.invoke("memory_search", query="heron")["results"]


def test_a_hanging_database_costs_one_deadline_and_loses_nothing(host):
    session, waits = fresh(), []
    with psycopg.connect(host.database_url) as blocker:
        blocker.execute("lock table anchor.workspaces, anchor.entries")
        for number in range(3):
            started = time.monotonic()
            host.say(f"Stalled turn {number} about narwhals", session)
            waits.append(time.monotonic() - started)
    assert waits[0] >= DEADLINE_SECONDS
    assert host.log.read_text().count("This turn goes without memory") == 1
    eventually(lambda: sum("narwhals" in hit for hit in found(host, "narwhals")) == 3)
    eventually(lambda: "heron" in host.say("Are you back?", session).system)


def test_store_crash_catch_up_find_read_forget(host):
    host.model.script("Remember", ("memory_store", {"content": "I rent a flat in Ghent."}))
    host.say("Remember that I rent a flat in Ghent.", fresh())
    with psycopg.connect(host.database_url) as blocker:
        blocker.execute("lock table anchor.workspaces, anchor.entries")
        host.say("The heifer is called Mabel.", fresh())
        for pid in [host.gateway.pid, *children(host)]:
            os.kill(pid, signal.SIGKILL)
        host.stop()
        blocker.execute(
            "select pg_terminate_backend(pid) from pg_stat_activity"
            " where datname = current_database() and pid <> pg_backend_pid() and wait_event_type = 'Lock'"
        )
    assert found(host, "heifer") == []
    host.start()
    eventually(lambda: found(host, "heifer"), 60)  # caught up, with no turn to prompt it

    def path(results):
        return {"path": json.loads(results[0])["results"][0]["path"]}

    host.model.script(
        "Forget", ("memory_search", {"query": "rent flat"}), ("memory_get", path), ("memory_forget", path)
    )
    session = fresh()
    results = host.say("Forget that I rent a flat in Ghent.", session).results
    assert "Ghent" in json.loads(results[1])["text"]
    assert json.loads(results[2])["deleted"]
    assert "Ghent" not in host.say("The lynx is asleep.", session).system
    eventually(lambda: found(host, "lynx"))
    assert found(host, "Ghent") == []


def test_without_a_gateway_and_with_a_secret_reference(host):
    host.stop()
    host.env["MEMORY_URL"] = host.database_url
    reference = {"source": "env", "provider": "default", "id": "MEMORY_URL"}
    host.config["plugins"]["entries"]["anchor"]["config"]["databaseUrl"] = reference
    host.save()
    host.run("agent", "--local", "--session-id", fresh(), "--message", "The tortoise is called Boris.")
    assert "heron" in host.request_with("tortoise").system
    assert "Boris" in host.run("memory", "search", "tortoise", "--corpus", "sessions")
