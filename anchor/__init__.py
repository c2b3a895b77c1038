"""Long-term memory for OpenClaw agents, on PostgreSQL."""

from importlib import import_module
from typing import TYPE_CHECKING

from anchor.errors import AnchorError

__all__ = ["AnchorError", "Memory", "connect"]

if TYPE_CHECKING:
    from anchor.connecting import connect
    from anchor.memory import Memory
else:

    def __getattr__(name: str) -> object:
        """The driver and the contracts load on first use, so that `anchor --help` needs neither."""
        if name in __all__:
            return getattr(import_module("anchor.connecting"), name)
        raise AttributeError(f"module 'anchor' has no attribute {name!r}")
