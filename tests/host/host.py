"""A real OpenClaw in a temporary folder."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import anchor
from tests.host.services import Model, Telegram

PLUGIN = Path(anchor.__file__).parent / "openclaw" / "plugin"
OWNER, GUEST, GROUP = 111, 222, -7
TOKEN = "test-gateway-token"
QUIET = ["DO_NOT_TRACK", "OPENCLAW_NO_AUTO_UPDATE", "OPENCLAW_DISABLE_BONJOUR", "OPENCLAW_OFFLINE"]
loopback = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def eventually(check, seconds=30):
    """The first truthy result of `check`, for what the host does behind a turn."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Host:
    """Starts with a model and no plugin. Change `config`, then `save()`, or `start()` the gateway."""

    def __init__(self, installation, root):
        self.installation, self.root = installation, root
        self.state, self.log = root / ".openclaw", root / "gateway.log"
        self.workspace = self.state / "workspace"
        self.workspace.mkdir(parents=True)
        self.model, self.telegram, self.gateway, self.port = Model(), Telegram(), None, free_port()
        self.env = {
            **{key: value for key, value in os.environ.items() if not key.startswith("OPENCLAW_")},
            **dict.fromkeys([*QUIET, "OPENCLAW_NO_RESPAWN"], "1"),
            "PATH": installation.path,
            "HOME": str(root),
            "OPENCLAW_HOME": str(root),
            "OPENCLAW_STATE_DIR": str(self.state),
        }
        model = {"id": "m", "name": "m", "contextWindow": 128000, "maxTokens": 4096}
        provider = {"baseUrl": f"{self.model.url}/v1", "apiKey": "x", "api": "openai-completions"}
        self.config = {
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
            "discovery": {"mdns": {"mode": "off"}},
            "logging": {"file": str(root / "openclaw.log")},
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": self.port,
                "auth": {"mode": "token", "token": TOKEN},
                "controlUi": {"enabled": False},
                "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
            },
            "models": {
                "mode": "replace",
                "catalogRefresh": {"enabled": False},
                "providers": {"mock": {**provider, "models": [model]}},
            },
            "memory": {"search": {"provider": "none"}},
            "agents": {
                "defaults": {
                    "model": {"primary": "mock/m"},
                    "workspace": str(self.workspace),
                    "skipBootstrap": True,
                    "heartbeat": {"every": "0m"},
                }
            },
            "plugins": {"allow": ["memory-core"]},
        }
        self.save()

    def save(self):
        (self.state / "openclaw.json").write_text(json.dumps(self.config, indent=2))

    def add_anchor(self, **options):
        entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}
        self.config["plugins"] = {
            "allow": ["anchor"],
            "load": {"paths": [str(PLUGIN)]},
            "slots": {"memory": "anchor"},
            "entries": {
                "memory-core": {"enabled": False},
                "anchor": {**entry, "config": {"python": sys.executable, **options}},
            },
        }

    def add_telegram(self):
        people = [str(OWNER), str(GUEST)]
        self.config["plugins"]["allow"].append("telegram")
        self.config["commands"] = {"ownerAllowFrom": [f"telegram:{OWNER}"]}
        self.config["channels"] = {
            "telegram": {
                "enabled": True,
                "botToken": "999:test",
                "apiRoot": self.telegram.url,
                "dmPolicy": "allowlist",
                "allowFrom": people,
                "groupAllowFrom": people,
                "groups": {"*": {"requireMention": False}},
                "streaming": {"mode": "off"},
            }
        }

    def run(self, *arguments):
        """Run an `openclaw` command and return what it printed."""
        command = [self.installation.openclaw, *arguments]
        done = subprocess.run(
            command, env=self.env, cwd=self.workspace, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start(self):
        self.save()
        with self.log.open("a") as log:
            command = [self.installation.openclaw, "gateway", "run"]
            self.gateway = subprocess.Popen(command, env=self.env, cwd=self.workspace, stdout=log, stderr=log)
        eventually(self.ready, 240)

    def ready(self):
        assert self.gateway.poll() is None, self.log.read_text()
        try:
            with loopback.open(f"http://127.0.0.1:{self.port}/readyz", timeout=30):
                return True
        except urllib.error.HTTPError as starting:
            starting.close()
        except OSError:
            pass
        return False

    def stop(self):
        if self.gateway:
            self.gateway.terminate()
            try:
                self.gateway.wait(60)
            finally:
                self.gateway.kill()
                self.gateway = None

    def close(self):
        self.stop()
        self.model.close()
        self.telegram.close()

    def post(self, path, body, headers=None):
        headers = {"authorization": f"Bearer {TOKEN}", "content-type": "application/json", **(headers or {})}
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}{path}", json.dumps(body).encode(), headers
        )
        with loopback.open(request, timeout=180) as response:
            return json.load(response)

    def say(self, text, session="main"):
        """A turn of the operator's through the gateway. Returns the last thing that the model was sent."""
        body = {"model": "openclaw", "messages": [{"role": "user", "content": text}]}
        self.post("/v1/chat/completions", body, {"x-openclaw-session-key": f"agent:main:{session}"})
        return self.request_with(text)

    def chat(self, sender, text, group=None):
        """A turn through Telegram. Returns the last thing that the model was sent."""
        self.telegram.send(sender, text, group)
        return self.request_with(text)

    def request_with(self, text):
        return next((r for r in reversed(self.model.requests) if r.tools and text in r.user), None)

    def invoke(self, tool, **arguments):
        """Call a tool as the operator, without a model."""
        return self.post("/tools/invoke", {"tool": tool, "args": arguments})["result"]["details"]
