"""Node and OpenClaw for the tests, installed once into the user's cache."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from anchor.database.binaries import fetch_programs

OPENCLAW_VERSION = "2026.9.6"


@dataclass(frozen=True)
class Installation:
    node: Path
    openclaw: Path

    @property
    def path(self):
        """A PATH on which both `node` and `openclaw` are found."""
        return os.pathsep.join([str(self.node.parent), str(self.openclaw.parent), os.environ["PATH"]])


def install():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "anchor-tests"
    root = cache / f"openclaw-{OPENCLAW_VERSION}"
    root.mkdir(parents=True, exist_ok=True)
    node = fetch_programs("nodejs-26", ["nodejs 26.*"]) / "node"
    found = Installation(node, root / "node_modules/.bin/openclaw")
    with FileLock(root / "lock"):
        if not (root / "complete").exists():
            subprocess.run(
                ["npm", "install", "--prefix", root, "--ignore-scripts", f"openclaw@{OPENCLAW_VERSION}"],
                env={**os.environ, "PATH": found.path},
                check=True,
            )
            (root / "complete").touch()
    return found
