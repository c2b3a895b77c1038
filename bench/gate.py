"""The gate of automatic recall: what it costs in recall, and how often it stays silent when it should."""

import re
import statistics
from collections.abc import Iterator
from pathlib import Path

from anchor.memory import Memory
from bench.corpus import Conversation
from bench.lab import USER, Lab
from bench.measures import Figure

UNGATED = '-c anchor.weights={"gate":0}'
CITED = re.compile(r"\[(\S+#L\d+)\S*\]$", re.MULTILINE)


def measure(lab: Lab) -> Iterator[Figure]:
    lines = Path(__file__).with_name("unrelated_prompts.txt").read_text("utf-8").splitlines()
    unrelated = [line for line in lines if not line.startswith("#")]
    for mode in lab.modes:
        for data_set, conversations in lab.data.items():
            gated = ungated = 0.0
            silent: list[bool] = []
            for talk in conversations:
                lab.fill(workspace := f"{data_set}-{talk.name}", talk.messages)
                cited = _messages_by_citation(lab, workspace)
                with lab.open(workspace, mode) as memory:
                    gated += _recalled(memory, talk, cited)
                    silent += [not _block(memory, prompt) for prompt in unrelated]
                with lab.open(workspace, mode, settings=UNGATED) as memory:
                    ungated += _recalled(memory, talk, cited)
            where = f"{data_set}: Anchor {mode}"
            yield Figure(f"recall kept by the gate, {where}", gated / ungated, at_least=0.95)
            yield Figure(f"silent on unrelated prompts, {where}", statistics.fmean(silent), at_least=0.9)


def _block(memory: Memory, prompt: str) -> str:
    text: str = memory.call("recall_context", {"session": "new", "prompt": prompt, "types": ["sessions"]})[
        "text"
    ]
    return text


def _recalled(memory: Memory, talk: Conversation, cited: dict[str, str]) -> float:
    """The sum, over the questions, of the share of their labelled messages in the injected block."""
    return sum(
        len(question.evidence & {cited[line] for line in CITED.findall(_block(memory, question.text))})
        / len(question.evidence)
        for question in talk.questions
        if question.evidence
    )


def _messages_by_citation(lab: Lab, workspace: str) -> dict[str, str]:
    with lab.sql.transaction():
        lab.sql.execute("select anchor.enter_scope(%s, %s)", [USER, workspace])
        return dict(lab.sql.execute("select path || '#L' || first_line, message_id from anchor._visible"))
