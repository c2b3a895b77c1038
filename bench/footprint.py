"""What a process of its own costs: the command line's time, and resident memory."""

import json
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

from bench.interfaces import run_anchor
from bench.lab import USER, Lab
from bench.measures import Figure, time_each

RESIDENT_TARGETS = {"keyword": 80, "hybrid": 250}
TOOL_OUTPUT = "drwxr-xr-x 2 ana ana 4096 Mar  1 09:00 notes\n" * 900

# A child's ru_maxrss starts from its parent's, so the child reads its own peak.
PROGRAM = """
import sys, anchor
with anchor.connect(user=sys.argv[1], workspace=sys.argv[2]) as memory:
    {work}
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
USING = "for text in sys.argv[3:]: memory.search(text, corpus='all'); memory.log(text * 20); memory.sync()"
IMPORTING = (
    "import anchor.importing, pathlib; anchor.importing.import_path(memory, pathlib.Path(sys.argv[3]))"
)


def measure(lab: Lab) -> Iterator[Figure]:
    queries = [question.text for question in lab.haystack.questions[:20]]
    large, mode = lab.haystack_of(lab.sizes.large), lab.modes[-1]
    lab.open(large, mode).close()
    for flags, target in (([], 0.4), (["--meaning"], None)):
        commands = [["search", "--corpus", "all", *flags, query] for query in queries]
        latency = time_each(lambda arguments: run_anchor(lab, large, *arguments, mode=mode), commands)
        yield Figure(
            f"{' '.join(['anchor search', *flags])} p50, warm", latency.p50 / 1000, "s", at_most=target
        )

    for mode in lab.modes:
        peak = _peak(lab, mode, USING, queries)
        yield Figure(f"resident memory: Anchor {mode}", peak, "MB", at_most=RESIDENT_TARGETS[mode])
    for megabytes in (lab.sizes.import_megabytes // 10, lab.sizes.import_megabytes):
        with tempfile.TemporaryDirectory() as folder:
            _write_transcript(lab, transcript := Path(folder, "long.jsonl"), megabytes)
            peak = _peak(lab, "keyword", IMPORTING, [str(transcript)])
        name = f"resident memory: importing {megabytes:,} MB"
        yield Figure(name, peak, "MB", at_most=RESIDENT_TARGETS["keyword"])


def _peak(lab: Lab, mode: str, work: str, arguments: list[str]) -> float:
    command = [sys.executable, "-c", PROGRAM.format(work=work), USER, uuid.uuid4().hex, *arguments]
    return int(subprocess.check_output(command, env=lab.environment(mode))) * 1024 / 1e6


def _write_transcript(lab: Lab, path: Path, megabytes: int) -> None:
    """As in a working agent's transcript, most of the bytes are tool output."""
    with path.open("w", encoding="utf-8") as file:
        print(json.dumps({"type": "session", "version": 3, "id": path.stem}), file=file)
        for number, said in enumerate(lab.haystack.filler(sys.maxsize, "early")):
            role = ("user", "toolResult", "assistant")[number % 3]
            content = [{"type": "text", "text": TOOL_OUTPUT if role == "toolResult" else said.text}]
            event = {"type": "message", "id": said.id, "timestamp": said.at.isoformat()}
            print(json.dumps(event | {"message": {"role": role, "content": content}}), file=file)
            if file.tell() >= megabytes * 1e6:
                return
