"""Long-term memory for OpenClaw agents, on PostgreSQL."""

from anchor.errors import AnchorError
from anchor.memory import Memory, connect

__all__ = ["AnchorError", "Memory", "connect"]
