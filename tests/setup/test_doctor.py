import json
import shutil

import pytest

from anchor.openclaw.setup import plugin_copy

OPTIONS = "plugins.entries.anchor.config"


def findings(openclaw, status):
    """The checks that are not plainly fine, by name."""
    report = json.loads(openclaw.anchor("doctor", "--json", status=status))
    assert report["ok"] == (status == 0)
    return {check["name"]: check for check in report["checks"] if check["status"] != "ok"}


def test_a_fresh_setup_is_healthy(openclaw):
    openclaw.setup()
    openclaw.anchor("store", "I keep bees")
    lines = openclaw.anchor("doctor").splitlines()
    assert {line.split()[0] for line in lines} == {"ok"}
    assert any("memory 1" in line and "last capture: never" in line for line in lines)


def test_every_broken_link_is_named_and_the_printed_cure_mends_it(openclaw):
    openclaw.setup()
    (plugin_copy.folder() / "index.js").write_text("// older")
    openclaw.change("plugins.slots.memory", "memory-core")
    openclaw.change("plugins.allow", ["telegram"])
    openclaw.change("plugins.entries.anchor.hooks", {"allowPromptInjection": False})
    openclaw.change("plugins.entries.memory-core.enabled", True)
    openclaw.change(f"{OPTIONS}.python", str(openclaw.state / "gone"))
    openclaw.change("agents.defaults.startupContext", {})
    found = findings(openclaw, 1)
    assert set(found) == {"plugin", "slot", "bridge", "agents.defaults.startupContext.enabled"}
    assert found["slot"]["detail"].count(";") == 4
    assert {check["cure"] for check in found.values()} == {"Run `anchor setup openclaw`."}
    openclaw.setup()
    assert findings(openclaw, 0) == {}


@pytest.mark.parametrize(
    ("setting", "value", "name", "status"),
    [
        (f"{OPTIONS}.python", shutil.which("false"), "bridge", 1),
        (f"{OPTIONS}.recallBudget", "vast", "options", 1),
        ("tools.allow", ["read", "group:memory"], "tools", 0),
        ("channels.telegram.allowFrom", ["111", "222"], "owner", 0),
        ("session.dmScope", None, "session.dmScope", 0),
    ],
)
def test_a_wrong_setting_is_found(openclaw, setting, value, name, status):
    openclaw.setup()
    openclaw.change(setting, value)
    assert findings(openclaw, status)[name]["cure"]


def test_it_examines_the_agents_database_and_not_the_shells(openclaw, empty_database_url, superuser_url):
    openclaw.setup()
    openclaw.change(f"{OPTIONS}.python", str(openclaw.state / "gone"))
    openclaw.change(f"{OPTIONS}.databaseUrl", empty_database_url)
    found = findings(openclaw, 1)
    assert "anchor db upgrade" in found["schema"]["cure"]
    assert "ANCHOR_DATABASE_URL" in found["environment"]["detail"]
    openclaw.change(f"{OPTIONS}.databaseUrl", superuser_url)
    assert "bypasses row-level security" in findings(openclaw, 1)["role"]["detail"]
    openclaw.change(f"{OPTIONS}.databaseUrl", f"postgresql://ana:hunter2@/gone?host={openclaw.state}")
    found = findings(openclaw, 1)
    assert "Cannot connect" in found["database"]["detail"]
    assert "hunter2" not in json.dumps(found)


def test_capture_that_has_silently_stopped_fails(openclaw):
    openclaw.setup()
    with openclaw.memory() as memory:
        for _ in range(20):
            memory.call("recall_context", {"session": "s", "prompt": "any news of the bees?"})
        memory.call("sync", {})
    assert "Capture has stopped" in findings(openclaw, 1)["memory of main"]["detail"]


def test_it_works_without_openclaw_and_with_a_broken_configuration(openclaw):
    assert "does not use Anchor" in findings(openclaw, 1)["openclaw"]["detail"]
    openclaw.write("{plugins: ")
    assert "not valid JSON5" in findings(openclaw, 1)["openclaw"]["detail"]
    shutil.rmtree(openclaw.state)
    assert [check["status"] for check in findings(openclaw, 0).values()] == ["note"]
    assert "PostgreSQL 1" in openclaw.anchor("doctor")


def test_it_creates_no_database(openclaw, anchor_home, monkeypatch):
    shutil.rmtree(openclaw.state)
    monkeypatch.delenv("ANCHOR_DATABASE_URL")
    assert "does not exist yet" in findings(openclaw, 0)["database"]["detail"]
    assert not anchor_home.exists()
