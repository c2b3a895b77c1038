"""`make soak`: writers keep writing while processes are killed and PostgreSQL crashes and fails over."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import anchor
from anchor.outage.spool import Spool
from tests.host.host import free_port
from tests.outage.adapter import BATCH, WRITERS, journal
from tests.outage.pair import Pair
from tools.sources import ROOT


class Soak:
    """Half of the adapters use the database's two hosts, and half use two servers."""

    def __init__(self, folder, pair, adapters, messages, seconds):
        self.folder, self.pair, self.writers = folder, pair, range(adapters * WRITERS)
        self.steps, self.deadline = messages // BATCH // len(self.writers), time.monotonic() + seconds
        self.environment = os.environ | {
            "ANCHOR_HOME": str(folder / "home"),
            "ANCHOR_DATABASE_URL": pair.url(),
            "ANCHOR_EMBEDDINGS": "off",
            "ANCHOR_LLM_URL": "",
            "OPENCLAW_STATE_DIR": str(folder / "openclaw"),
        }
        self.spool, self.running, self.commands = Spool(folder / "home/outage"), {}, {}
        ports = [free_port(), free_port()]
        for number, port in enumerate(ports):
            self.commands[f"server {number}"] = ["anchor", "serve", "--port", str(port)], {}
        with anchor.connect(pair.url(), user="soak", guard=False, embeddings="off") as memory:
            docks = [memory.scoped(workspace=f"dock-{n}") for n in range(WRITERS)]
            keys = [dock.call("key_create", {"permission": "write"})["key"] for dock in docks]
        for index in range(adapters):
            url = [f"http://127.0.0.1:{port}" for port in ports] if index % 2 else pair.url()
            task = json.dumps({"index": index, "steps": self.steps, "url": url, "keys": keys})
            self.commands[f"adapter {index}"] = (
                ["tests.outage.adapter", folder],
                {"ANCHOR_TEST_ADAPTER": task},
            )

    def run(self, say):
        faults = [self.kill_adapters, self.kill_server, self.restart_postgres, self.promote_standby]
        self.allow(0)
        for name in self.commands:
            self.start(name)
        # Each fault comes in the middle of its own share of the steps, with nothing left over from the last.
        for number, fault in enumerate(faults):
            first, last = (self.steps * n // (len(faults) + 1) for n in (number, number + 1))
            self.allow(last)
            self.reach((2 * first + last) / 3)
            say(f"{self.acknowledged() * BATCH:,} messages: {fault.__name__.replace('_', ' ')}")
            fault()
            self.reach(last)
            self.wait(lambda: not self.spooled())
        self.allow(self.steps)
        self.wait(lambda: all(p.poll() == 0 for name, p in self.running.items() if "adapter" in name))
        return self.audit()

    def kill_adapters(self):
        self.start("adapter 0")
        self.start("adapter 1")

    def kill_server(self):
        self.start("server 0")

    def restart_postgres(self):
        self.pair.crash_primary()
        self.wait(self.spooled)
        self.start("adapter 0")  # with writes in the spool
        self.pair.primary.start()

    def promote_standby(self):
        self.pair.crash_primary()
        self.wait(self.spooled)
        self.pair.promote()

    def audit(self):
        journals = [journal(self.folder, writer) for writer in self.writers]
        steps = [step for steps in journals for step in steps]
        live = "from anchor.entries where forgotten_at is null and corpus"
        query = (
            "select d.session, e.message_id from anchor.entries as e join anchor.documents as d "
            "using (workspace_id, document_id) where e.forgotten_at is null and e.corpus = 'sessions'"
        )
        messages = Counter(self.pair.ask(self.pair.standby, query))
        sent = {(f"w{w}", f"{s}-{n}") for w in self.writers for s in range(self.steps) for n in range(BATCH)}
        rows = self.pair.ask(
            self.pair.standby, f"select content {live} = 'daily' order by at::date, position"
        )
        notes = Counter(content for (content,) in rows)
        places = {note: place for place, note in enumerate(notes)}
        orders = [[places.get(step["note"], 0) for step in steps] for steps in journals]
        remembered = str(self.pair.ask(self.pair.standby, f"select content {live} = 'memory'"))
        forgettings = [step for step in steps if "forgotten" in step]
        return {
            "messages": len(messages),
            "forgettings": len(forgettings),
            "queued": sum(step["queued"] for step in steps),
            "lost": len(sent - set(messages)) + sum(step["note"] not in notes for step in steps),
            "doubled": sum(count - 1 for count in (messages + notes).values()),
            "out of order": sum(order != sorted(order) for order in orders),
            "back": sum(step["recalled"] or step["forgotten"] in remembered for step in forgettings),
            "left in the spool": self.spooled("true"),
        }

    def start(self, name):
        """Kills it first, if it runs."""
        self.kill(name)
        arguments, variables = self.commands[name]
        self.running[name] = subprocess.Popen(
            [sys.executable, "-m", *arguments],
            env=self.environment | variables,
            cwd=ROOT,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL if "server" in name else None,  # A server logs each refused call.
        )

    def kill(self, name):
        if process := self.running.pop(name, None):
            process.kill()
            process.wait()

    def close(self):
        for name in self.commands:
            self.kill(name)
        self.spool.close()

    def allow(self, steps):
        with (self.folder / "allowed").open("ab") as file:
            file.truncate(steps)

    def acknowledged(self):
        return sum(file.read_bytes().count(b"\n") for file in self.folder.glob("journal-*"))

    def spooled(self, where="refusal is null"):
        return sum(count for (count,) in self.spool._rows(f"select count(*) from writes where {where}"))

    def reach(self, steps):
        self.wait(lambda: self.acknowledged() >= steps * len(self.writers))

    def wait(self, check):
        while not check():
            assert time.monotonic() < self.deadline, f"out of time, with {self.spooled()} writes in the spool"
            assert not any(process.poll() for process in self.running.values()), "a process failed"
            time.sleep(0.02)


FAULTS = ("lost", "doubled", "out of order", "back", "left in the spool")


def main():
    started = time.monotonic()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="anchor-soak-")))
        os.environ["ANCHOR_HOME"] = str(folder / "home")
        pair = stack.enter_context(closing(Pair(folder, fsync="on", shared_buffers="256MB")))
        pair.start()
        soak = stack.enter_context(closing(Soak(folder, pair, adapters=4, messages=100_000, seconds=1800)))
        found = soak.run(lambda line: print(line, flush=True))
    print(*(f"{name}: {count:,}" for name, count in found.items()), sep="\n")
    print(f"seconds: {time.monotonic() - started:.0f}")
    sys.exit(any(found[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
