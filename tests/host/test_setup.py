import json
import subprocess
import sys

from anchor.openclaw.takeover import STUB
from tests.host.host import TOKEN, eventually


def test_setup_gives_the_real_host_its_memory_and_undo_takes_it_back(host, database_url):
    def anchor(*arguments, status=0):
        # Only this shell has the variable: the gateway must find the database without it.
        env = host.env | {"ANCHOR_DATABASE_URL": database_url}
        done = subprocess.run(
            [sys.executable, "-m", "anchor", *arguments], env=env, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    config, notes = host.state / "openclaw.json", host.workspace / "MEMORY.md"
    notes.write_text("- I keep bees on the roof\n")
    config.write_text(invalid := json.dumps(host.config | {"noSuchSetting": 1}))
    assert "noSuchSetting" in anchor("setup", "openclaw", status=3)
    assert config.read_text() == invalid

    (host.state / ".env").write_text(f"GATEWAY_TOKEN={TOKEN}\n")
    host.config["gateway"]["auth"]["token"] = "${GATEWAY_TOKEN}"
    host.config["hooks"] = {"internal": {"enabled": True, "entries": {"session-memory": {"enabled": True}}}}
    host.config["plugins"] = {"$include": "./plugins.json5"}
    (included := host.state / "plugins.json5").write_text(
        plugins := "{\n  allow: ['memory-core'], // few\n}\n"
    )
    config.write_text("// mine\n" + json.dumps(host.config, indent=2))
    assert "Asking OpenClaw" in anchor("setup", "openclaw")
    assert "Asking OpenClaw" not in anchor("setup", "openclaw")
    host.save = lambda: None  # start on the configuration that setup wrote
    host.start()
    assert "bees on the roof" in host.say("My bike is teal").system
    host.invoke("memory_store", content="The hive is blue")
    eventually(lambda: notes.read_text() == STUB)
    eventually(lambda: "teal" in anchor("search", "bike", "--corpus", "sessions"))
    assert "last capture: never" not in anchor("doctor")

    anchor("setup", "openclaw", "--undo")
    host.stop()
    comment, _, settings = config.read_text().partition("\n")
    assert (comment, json.loads(settings), included.read_text()) == ("// mine", host.config, plugins)
    assert notes.read_text() == "# Long-term memory\n\n- I keep bees on the roof\n- The hive is blue\n"
