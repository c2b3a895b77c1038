"""A folder with a short path that only this user can enter."""

import os
import stat
from pathlib import Path

from anchor.errors import AnchorError


def scratch_folder() -> Path:
    """What is kept here is made again whenever it is missing. TMPDIR may be too long for a socket."""
    folder = Path(f"/tmp/anchor-{os.geteuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise AnchorError("configuration", f"{folder} is not a folder of yours alone. Remove it.")
    return folder
