"""A real PgBouncer in transaction mode, with one server connection for each login."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

PROGRAM = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")


@contextmanager
def pgbouncer(port, passwords):
    """Pools the server at a loopback `port`. Yields its own port."""
    listening = free_port()
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        (folder / "users").write_text("".join(f'"{user}" "{word}"\n' for user, word in passwords.items()))
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {listening}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {folder}/users\n"
            "pool_mode = transaction\ndefault_pool_size = 1\nlog_connections = 0\nlog_disconnections = 0\n"
        )
        user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None  # It refuses to run as root.
        os.chown(folder, user or -1, -1)
        command = [PROGRAM, folder / "pgbouncer.ini"]
        with subprocess.Popen(command, user=user, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert any("process up" in line for line in process.stderr), "PgBouncer did not start"
                yield listening
            finally:
                process.terminate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
