"""Ask OpenClaw itself whether it loads the plugin. One slow command."""

import json
import shutil
import subprocess

from anchor.openclaw.host_config import PLUGIN_ID

COMMAND = ("openclaw", "plugins", "inspect", PLUGIN_ID, "--runtime", "--json")
_NEEDED_HOOKS = {"before_prompt_build", "agent_end"}
_SECONDS = 300


def is_possible() -> bool:
    return shutil.which(COMMAND[0]) is not None


def find_fault() -> str | None:
    """What the host objects to, or None if the plugin loads with its hooks."""
    try:
        done = subprocess.run(
            COMMAND, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    try:
        report = json.loads(done.stdout)
        plugin = report["plugin"]
    except ValueError, KeyError:
        return (done.stderr + done.stdout).strip()[-2000:] or f"it exited with status {done.returncode}"
    if plugin["status"] == "loaded" and {hook["name"] for hook in report["typedHooks"]} >= _NEEDED_HOOKS:
        return None
    reasons = [plugin.get("error"), *(entry["message"] for entry in report["diagnostics"])]
    return "; ".join(filter(None, reasons)) or f"the plugin is {plugin['status']}, without its hooks"
