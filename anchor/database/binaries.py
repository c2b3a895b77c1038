"""PostgreSQL's programs: named by the user, or fetched once from conda-forge."""

import os
import subprocess
import sys
from pathlib import Path

from anchor.errors import AnchorError

MAJOR = 18


def postgres_bin(major: int | None = None) -> Path:
    """The folder with `postgres`, `initdb` and `psql` for the private database."""
    if not (named := os.environ.get("ANCHOR_POSTGRES_BIN")):
        return fetch_postgres(major or MAJOR)
    folder = Path(named).expanduser().absolute()
    if not all((folder / program).is_file() for program in ("postgres", "initdb")):
        raise AnchorError(
            "configuration",
            f"ANCHOR_POSTGRES_BIN names {folder}, which lacks postgres or initdb. Correct it or unset it.",
        )
    return folder


def fetch_postgres(major: int) -> Path:
    packages = [f"postgresql {major}.*", *(["pgvector"] if major == MAJOR else [])]
    return fetch_programs(f"postgresql-{major}", packages)


def fetch_programs(name: str, packages: list[str]) -> Path:
    """Install conda-forge packages into this user's cache, unless they are there. Returns their `bin`."""
    prefix = _cache() / name
    complete = prefix / ".complete"
    if not complete.exists():
        from filelock import FileLock

        try:
            if not prefix.parent.exists():
                prefix.parent.mkdir(parents=True, exist_ok=True)
                prefix.parent.chmod(0o755)
            with FileLock(prefix.with_name(f"{name}.lock")):
                if not complete.exists():
                    _download(prefix, packages)
                    complete.touch()
        except OSError as error:
            raise AnchorError(
                "configuration",
                f"Cannot keep {name} in {prefix.parent}: {error.strerror}. "
                "Set XDG_CACHE_HOME to a folder that you can write, or set ANCHOR_POSTGRES_BIN.",
            ) from None
    return prefix / "bin"


def _cache() -> Path:
    if os.geteuid() == 0:
        return Path("/var/cache/anchor")  # Root's server runs as nobody, who cannot enter root's home.
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser().absolute() / "anchor"


def _download(prefix: Path, packages: list[str]) -> None:
    # A process of its own has its own umask and event loop, and keeps our standard output clean.
    script = Path(__file__).with_name("download.py")
    result = subprocess.run(
        [sys.executable, "-P", script, prefix, *packages],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        umask=0o022,
    )
    if result.returncode:
        raise AnchorError(
            "unavailable",
            f"Could not download {prefix.name} from conda-forge: {result.stdout.strip()}. "
            "Check the network and try again. Offline, set ANCHOR_POSTGRES_BIN to the bin folder of "
            "an installed PostgreSQL, or ANCHOR_DATABASE_URL to a running one.",
        )
