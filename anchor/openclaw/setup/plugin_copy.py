"""The copy of the plugin that OpenClaw loads.

A copy, because the host refuses to start if a plugin's folder goes missing, as it does when Anchor's
virtual environment is rebuilt.
"""

import json
import shutil
from pathlib import Path

from anchor.files import replace_file
from anchor.openclaw import host_config

SOURCE = Path(__file__).parents[1] / "plugin"


def folder() -> Path:
    return host_config.state_dir() / "extensions" / host_config.PLUGIN_ID


def is_current(installed: Path, *, supplement: bool = False) -> bool:
    """Whether `installed` holds this version's files. The host may have added others."""
    copies = {installed / source.relative_to(SOURCE): source for source in _sources()}
    return all(
        copy.is_file() and copy.read_bytes() == _content(source, supplement)
        for copy, source in copies.items()
    )


def install(*, supplement: bool = False) -> bool:
    """Bring the copy up to date. Returns whether anything changed."""
    if is_current(folder(), supplement=supplement):
        return False
    wanted = {folder() / source.relative_to(SOURCE): source for source in _sources()}
    for copy, source in wanted.items():
        replace_file(copy, _content(source, supplement).decode())
    for stale in set(folder().glob("*.js")) - set(wanted):
        stale.unlink()
    return True


def remove() -> None:
    if folder().is_symlink():
        folder().unlink()
    elif folder().exists():
        shutil.rmtree(folder())


def _content(source: Path, supplement: bool) -> bytes:
    if not (supplement and source.name == "openclaw.plugin.json"):
        return source.read_bytes()
    # The host switches off a plugin of the kind `memory` that does not have the slot.
    manifest = json.loads(source.read_bytes())
    of_the_slot = ("kind", "contracts", "toolMetadata", "cliCommands")
    return json.dumps({key: manifest[key] for key in manifest if key not in of_the_slot}, indent=2).encode()


def _sources() -> list[Path]:
    return [path for path in SOURCE.rglob("*") if path.suffix in (".js", ".json")]
