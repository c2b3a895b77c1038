"""Real PostgreSQL servers for tests, run by the code that runs the private database.

`python -m tests.support.postgres` prints the URL of a scratch database built from `sql/`;
`--stop` removes its server.
"""

import os
import shutil
import sys
import uuid
from urllib.parse import urlencode

import psycopg

from anchor.database.binaries import MAJOR, fetch_postgres
from anchor.database.cluster import PROVISION, Cluster
from tools.sources import PREAMBLE, ROOT, read_sources

TESTED_MAJOR = int(os.environ.get("ANCHOR_TEST_POSTGRES") or MAJOR)
# Looked up before any test moves HOME.
PROGRAMS = fetch_postgres(TESTED_MAJOR)


class Server(Cluster):
    def __init__(self, folder, **settings):
        super().__init__(folder, lambda: PROGRAMS, {"fsync": "off", "shared_buffers": "64MB"} | settings)

    def url(self, database, user="anchor"):
        parameters = self.parameters()
        place = urlencode({key: parameters[key] for key in ("host", "port")})
        return f"postgresql://{user}@/{database}?{place}"

    def administer(self, statement, database="postgres"):
        with psycopg.connect(self.url(database, "postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def create_database(self, options="owner anchor"):
        name = f"test_{uuid.uuid4().hex[:12]}"
        self.administer(f"create database {name} {options}")
        # The role's name would put our schema on the path, and hide any name left unqualified.
        self.administer(f"alter database {name} set search_path = public")
        return name

    def create_loaded_database(self):
        """Like the private database, so with pgvector where the server has it, but built from `sql/`."""
        name = self.create_database()
        self.administer(PROVISION, name)
        load_sources(self.url(name))
        return name


def load_sources(url):
    with psycopg.connect(url) as connection:
        connection.execute((ROOT / "alembic/prepare.sql").read_text("utf-8"))
        connection.execute(PREAMBLE)
        for name, text in read_sources().items():
            try:
                connection.execute(text)
            except psycopg.Error as error:
                raise RuntimeError(f"{name}: {error}") from None


if __name__ == "__main__":
    server = Server(ROOT / f".scratch/postgresql-{TESTED_MAJOR}", shared_buffers="256MB")
    if "--stop" in sys.argv:
        server.stop()
        shutil.rmtree(server.folder, ignore_errors=True)
    else:
        server.start()
        print(server.url(server.create_loaded_database()))
