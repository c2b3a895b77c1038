"""One finding of `anchor doctor`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "note", "warning", "failed"]
    detail: str
    cure: str | None = None


def require(name: str, holds: object, good: str, bad: str, cure: str) -> Check:
    return Check(name, "ok", good) if holds else Check(name, "failed", bad, cure)
