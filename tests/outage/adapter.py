"""One process of the soak: four writers, each of which notes in a journal what was acknowledged."""

import json
import os
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import anchor

WRITERS = 4
BATCH = 25


def journal(folder, writer):
    """The steps that were acknowledged. A line is written in one piece, or not at all."""
    file = folder / f"journal-{writer}"
    return [json.loads(line) for line in file.read_text().split("\n")[:-1]] if file.exists() else []


def step(memory, writer, number):
    # A step that was cut short is taken again under another name, so that a double is Anchor's own.
    name, session = f"{writer}x{number}x{os.getpid()}", f"w{writer}"
    messages = [
        {
            "id": f"{number}-{n}",
            "role": "user",
            "text": f"Crate {number} holds {n} lanterns for dock {writer}",
        }
        for n in range(BATCH)
    ]
    results = [memory.retain(session, messages), memory.log(f"note {name}")]
    done = {"note": f"note {name}"}
    if number % 10 == writer % 10:
        secret = done["forgotten"] = f"vault{name}".translate(str.maketrans("0123456789", "bcdfghjklm"))
        results.append(memory.store(f"The password hint is {secret}", canonical_key=name))
        recalled(memory, secret)  # leaves a copy in the cache
        results.append(memory.forget(name, purge=number % 20 < 10))
        done["recalled"] = recalled(memory, secret)
    return done | {"queued": sum(bool(result.queued) for result in results)}


def recalled(memory, secret):
    try:
        return any(secret in hit.snippet for hit in memory.search(secret))
    except anchor.AnchorError as error:
        if error.code != "unavailable":
            raise
        return False


def write(memory, folder, writer, steps):
    for number in range(len(journal(folder, writer)), steps):
        while number >= (folder / "allowed").stat().st_size:
            time.sleep(0.05)
        done = step(memory, writer, number)
        with (folder / f"journal-{writer}").open("a") as file:
            file.write(json.dumps(done) + "\n")
    memory.sync()


def main(folder, index, steps, url, keys):
    """Each of its writers has another workspace, which it shares with a writer of every other adapter."""
    with (
        anchor.connect(url, user="soak", health_check_interval_ms=500) as opened,
        ThreadPoolExecutor(WRITERS) as pool,
    ):
        memories = [opened.scoped(workspace=f"dock-{n}") for n in range(WRITERS)]
        if opened.is_remote:
            memories = [memory.with_key(key) for memory, key in zip(memories, keys, strict=True)]
        jobs = [
            pool.submit(write, memory, folder, index * WRITERS + n, steps)
            for n, memory in enumerate(memories)
        ]
        for job in as_completed(jobs):
            if job.exception():
                traceback.print_exception(job.exception())
                os._exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), **json.loads(os.environ["ANCHOR_TEST_ADAPTER"]))
