"""What a purge leaves of a write that still waits."""

from anchor.json_data import Json
from anchor.outage.call import Call

_ERASED = "(purged)"


def erased(write: Call, purge: Json) -> Json:
    """The write is still delivered, without its text, so that the purge behind it leaves its tombstone."""
    arguments = write.arguments
    sessions = (arguments.get("session"), arguments.get("session_key"))

    def is_named(sender: str | None) -> bool:
        return bool(
            purge.get("everything")
            or purge.get("sender", "") == sender
            or purge.get("session", "") in sessions
            or purge.get("lookup", "") == arguments.get("canonical_key")
        )

    if write.name != "retain":
        kept = {name: arguments[name] for name in ("canonical_key", "date") if name in arguments}
        return kept | {"content": _ERASED} if is_named(write.caller.sender) else arguments
    messages = [
        message | {"text": _ERASED, "speaker": None}
        if is_named(message["caller"].get("sender") if "caller" in message else write.caller.sender)
        else message
        for message in arguments["messages"]
    ]
    return arguments | {"messages": messages}
