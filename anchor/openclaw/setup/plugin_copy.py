"""The copy of the plugin that OpenClaw loads.

A copy, because the host refuses to start if a plugin's folder goes missing, as it does when Anchor's
virtual environment is rebuilt.
"""

import json
import shutil
from pathlib import Path

from anchor.files import read_exactly, replace_file
from anchor.openclaw import host_config

SOURCE = Path(__file__).parents[1] / "plugin"


def folder() -> Path:
    return host_config.state_dir() / "extensions" / host_config.PLUGIN_ID


def is_current(installed: Path, *, supplement: bool = False) -> bool:
    """Whether `installed` holds this version's files. The host may have added others."""
    files = _files(installed, supplement)
    return all(copy.is_file() and read_exactly(copy) == text for copy, text in files.items())


def install(*, supplement: bool = False) -> bool:
    """Bring the copy up to date. Returns whether anything changed."""
    if is_current(folder(), supplement=supplement):
        return False
    for copy, text in (files := _files(folder(), supplement)).items():
        replace_file(copy, text)
    for stale in set(folder().glob("*.js")) - set(files):
        stale.unlink()
    return True


def remove() -> None:
    if folder().is_symlink():
        folder().unlink()
    elif folder().exists():
        shutil.rmtree(folder())


def _files(target: Path, supplement: bool) -> dict[Path, str]:
    files = {target / source.name: read_exactly(source) for source in SOURCE.glob("*.js*")}
    if supplement:  # The host switches off a plugin of the kind `memory` that does not have the slot.
        manifest = json.loads(files[path := target / "openclaw.plugin.json"])
        of_the_slot = ("kind", "contracts", "toolMetadata", "cliCommands")
        files[path] = json.dumps({key: manifest[key] for key in manifest if key not in of_the_slot}, indent=2)
    return files
