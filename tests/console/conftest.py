import os
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def console(database_url, tmp_path_factory):
    """A real `anchor console`: the link that it prints, and a file with the link that it opens."""
    folder = tmp_path_factory.mktemp("console")
    browser = folder / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {folder}/new && mv {folder}/new {folder}/opened\n')
    browser.chmod(0o700)
    command = [sys.executable, "-m", "anchor", "console", "--user", "ana", "--workspace", "console"]
    environment = os.environ | {"ANCHOR_DATABASE_URL": database_url, "BROWSER": str(browser)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1], folder / "opened"
        finally:
            process.terminate()
