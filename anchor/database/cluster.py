"""One PostgreSQL server of our own: created, started and stopped under a file lock."""

import fcntl
import hashlib
import os
import pwd
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from psycopg import pq
from psycopg.conninfo import make_conninfo

from anchor.errors import AnchorError
from anchor.files import scratch_folder

_LONGEST_SOCKET_PATH = 103  # macOS; Linux allows 107
_PATIENCE_SECONDS = 120
# Root's server gets a group of its own, which keeps nobody's other processes out of its /proc entries.
_SERVER_GROUP = 65533

_SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "unix_socket_directories": ".",  # the data folder, which is 0700, however long its path
    "fsync": "on",
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "512MB",  # A vector index that fits is built many times faster.
    "random_page_cost": "1.1",
    "jit": "off",
    "dynamic_shared_memory_type": "mmap",  # /dev/shm is tiny in containers, and emptied at logout by systemd
    # Even an error's first line can quote a memory, so only what ends a session is logged.
    "log_min_messages": "fatal",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}

PROVISION = """\
create schema anchor authorization anchor;
do $$ begin if exists (select from pg_available_extensions where name = 'vector') \
then create extension vector schema anchor; end if; end $$;
"""
"""What a superuser prepares in a new database; one statement a line, as single-user mode wants."""


class Cluster:
    """Holds the database `anchor`, owned by the ordinary role `anchor`, and the superuser `postgres`."""

    def __init__(
        self, folder: Path, find_programs: Callable[[], Path], settings: Mapping[str, str] | None = None
    ) -> None:
        self.folder = folder
        self.data = folder / "data"
        self.log = folder / "server.log"
        self._find_programs = find_programs
        self._settings = _SETTINGS | dict(settings or {})

    def parameters(self, user: str = "anchor", database: str = "anchor") -> dict[str, str]:
        """libpq's parameters, spelled out so that no PG* variable can redirect the connection."""
        return {
            "host": str(self._socket_folder()),
            "hostaddr": "",
            "port": self._settings["port"],
            "user": user,
            "dbname": database,
            "options": "",
            "sslmode": "disable",
            "sslrootcert": "",
            "gssencmode": "disable",
            "channel_binding": "disable",
            "target_session_attrs": "any",
        }

    def exists(self) -> bool:
        return self.data.exists()

    def major(self) -> int | None:
        """The PostgreSQL version that made the data, and that alone can open it."""
        return int((self.data / "PG_VERSION").read_text("ascii")) if self.exists() else None

    def is_running(self) -> bool:
        if not self.exists():
            return False
        with _opened(self.data) as descriptor:
            return not _claim(descriptor, fcntl.LOCK_SH)

    def start(self) -> None:
        """Return once the server accepts connections, whoever started it."""
        with self._lock():
            if not self.exists():
                self._create()
            self._launch()

    def stop(self) -> bool:
        """Shut the server down cleanly. Returns whether it was running."""
        if not self.exists():
            return False
        with self._lock():
            if not self.is_running():
                return False
            with suppress(FileNotFoundError, ProcessLookupError):  # already on its way out
                os.kill(int((self.data / "postmaster.pid").read_bytes().split()[0]), signal.SIGINT)
            for _ in self._attempts("stop"):
                if not self.is_running():
                    break
        return True

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.folder / "lock")

    def _socket_folder(self) -> Path:
        path = os.fsencode(self.data)
        socket = path + f"/.s.PGSQL.{self._settings['port']}".encode()
        if len(socket) <= _LONGEST_SOCKET_PATH and b"," not in path:  # libpq splits hosts at commas
            return self.data
        link = scratch_folder() / hashlib.sha256(path).hexdigest()[:32]
        with suppress(FileExistsError):
            link.symlink_to(self.data)
        return link

    def _ping(self) -> int:
        return pq.PGconn.ping(make_conninfo(**self.parameters(), connect_timeout=10).encode())

    def _create(self) -> None:
        """Build the cluster aside, so that an interrupted attempt leaves nothing half made."""
        draft = self.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        ctype = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        options = ["--encoding=UTF8", "--locale=C", f"--lc-ctype={ctype}", "--username=postgres"]
        self._run("initdb", draft, [], [*options, "--auth-local=trust", "--auth-host=scram-sha-256", "-N"])
        single = ["-c", "exit_on_error=on", "-c", "fsync=off", "-c", "log_checkpoints=off"]
        owner = "create role anchor login;\ncreate database anchor owner anchor;\n"
        self._run("postgres", draft, ["--single"], [*single, "postgres"], owner)
        self._run("postgres", draft, ["--single"], [*single, "anchor"], PROVISION)
        if self._settings["fsync"] == "on":
            self._run("initdb", draft, [], ["--sync-only"])
        draft.rename(self.data)

    def _launch(self) -> None:
        server: subprocess.Popen[bytes] | None = None
        for _ in self._attempts("start"):
            if self._ping() == pq.Ping.OK:
                return
            if server is None:
                server = self._spawn()
            elif server.poll() is not None:
                raise self._failure("start")

    def _spawn(self) -> subprocess.Popen[bytes] | None:
        """Start a server that outlives this process, unless any process of an earlier one is alive."""
        programs = self._find_programs()
        with _opened(self.data) as descriptor, self._open_log() as log:
            if not _claim(descriptor):
                return None
            # After a crash or a reboot these may name a pid that is in use again, and block the start.
            for stale in ("postmaster.pid", f".s.PGSQL.{self._settings['port']}.lock"):
                (self.data / stale).unlink(missing_ok=True)
            path, options = self._as_server(self.data, descriptor)
            settings = [f"--{name}={value}" for name, value in self._settings.items()]
            server = subprocess.Popen(
                [str(programs / "postgres"), "-D", path, *settings],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        threading.Thread(target=server.wait, daemon=True).start()  # leaves no zombie if it ends first
        return server

    def _run(self, program: str, data: Path, mode: list[str], arguments: list[str], script: str = "") -> None:
        executable = str(self._find_programs() / program)
        with _opened(data) as descriptor, self._open_log() as log:
            path, options = self._as_server(data, descriptor)
            command = [executable, *mode, "-D", path, *arguments]
            result = subprocess.run(
                command, input=script.encode(), stdout=subprocess.DEVNULL, stderr=log, **options
            )
        if result.returncode:
            raise self._failure("be created")

    def _as_server(self, data: Path, descriptor: int) -> tuple[str, dict[str, Any]]:
        """The path by which the server reaches the open folder `data`, and how to start its processes."""
        # Nothing else of the caller's environment, with its secrets and PG* variables, lives on in there.
        kept = {name: os.environ[name] for name in ("PATH", "TZ", "LD_LIBRARY_PATH") if name in os.environ}
        options: dict[str, Any] = {"cwd": "/", "env": kept | {"LC_ALL": "C"}, "pass_fds": [descriptor]}
        if os.geteuid() != 0:
            return str(data), options
        # PostgreSQL refuses to run as root. Under sudo, somebody else's cluster stays theirs.
        owner = self.folder.stat()
        user = owner.st_uid or pwd.getpwnam("nobody").pw_uid
        group = owner.st_gid if owner.st_uid else _SERVER_GROUP
        if data.stat().st_uid != user:  # new, or restored from a backup
            for path in [*data.rglob("*"), data]:
                os.chown(path, user, group, follow_symlinks=False)
        # The descriptor leads into the data folder while every folder above it stays closed.
        return f"/proc/self/fd/{descriptor}", options | {"user": user, "group": group, "extra_groups": []}

    def _open_log(self) -> IO[bytes]:
        self.log.touch(mode=0o600)
        return self.log.open("ab")

    def _log_tail(self) -> str:
        """Without the refusals of our own pings, which would crowd out the cause."""
        lines = self.log.read_text("utf-8", "replace").splitlines()
        return " ".join([line for line in lines if "the database system is" not in line][-3:])

    def _attempts(self, verb: str) -> Iterator[None]:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            yield
            time.sleep(0.02)
        raise self._failure(verb)

    def _failure(self, verb: str) -> AnchorError:
        return AnchorError(
            "unavailable",
            f"The private database could not {verb}. Its log, {self.log}, ends: {self._log_tail()}",
        )


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _claim(descriptor: int, mode: int = fcntl.LOCK_EX) -> bool:
    """Lock the data folder. A server inherits the lock, which the kernel frees with its last process."""
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
