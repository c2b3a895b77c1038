"""A real `anchor serve` on loopback."""

import os
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(database_url, *options):
    """Yields the server's URL."""
    command = [sys.executable, "-m", "anchor", "serve", "--port", "0", *options]
    environment = os.environ | {"ANCHOR_DATABASE_URL": database_url}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()
