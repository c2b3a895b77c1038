"""A primary and a real synchronous standby, on loopback."""

import os
import shutil
import signal

import psycopg

from tests.host.host import eventually, free_port
from tests.support.postgres import Server


class Pair:
    def __init__(self, folder, **settings):
        self.ports = [free_port()]
        while len(set(self.ports)) < 2:
            self.ports[1:] = [free_port()]
        settings = {"listen_addresses": "127.0.0.1", "wal_retrieve_retry_interval": "100ms", **settings}
        upstream = f"host=127.0.0.1 port={self.ports[0]} user=postgres password=soak"
        self.primary = Server(folder / "primary", port=str(self.ports[0]), wal_keep_size="1GB", **settings)
        self.standby = Server(
            folder / "standby", port=str(self.ports[1]), primary_conninfo=upstream, **settings
        )

    def start(self):
        self.primary.start()
        self.database = self.primary.create_loaded_database()
        self.primary.administer("alter role postgres password 'soak'; alter role anchor password 'soak'")
        self.primary.stop()
        shutil.copytree(self.primary.data, self.standby.data)
        (self.standby.data / "standby.signal").touch()
        with (self.primary.data / "postgresql.auto.conf").open("a") as settings:
            settings.write("synchronous_standby_names = '*'\n")
        self.primary.start()
        self.standby.start()
        eventually(
            lambda: self.ask(self.primary, "select sync_state from pg_stat_replication") == [("sync",)]
        )

    def url(self, *ports):
        hosts = ",".join(f"127.0.0.1:{port}" for port in ports or self.ports)
        return f"postgresql://anchor:soak@{hosts}/{self.database}"

    def ask(self, server, query):
        with psycopg.connect(server.url(self.database, "postgres"), autocommit=True) as connection:
            return connection.execute(query).fetchall()

    def crash_primary(self):
        """No checkpoint and no goodbye."""
        os.kill(int((self.primary.data / "postmaster.pid").read_text().split()[0]), signal.SIGQUIT)
        eventually(lambda: not self.primary.is_running())

    def promote(self):
        assert self.ask(self.standby, "select pg_promote()") == [(True,)]

    def close(self):
        self.primary.stop()
        self.standby.stop()
