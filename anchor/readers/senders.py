"""Work out who wrote a user's message in a transcript, and who could hear it.

Where a transcript leaves that open, the reading is the one that shows the message to the fewest people.
"""

import hashlib
import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

Json = dict[str, Any]

# The group of a message that may have been said in one. No live caller is in it, so only the owner reads it.
UNKNOWN_GROUP = "unknown:conversation"
UNKNOWN_SENDER = "unknown:sender"

_GROUP_KEY = re.compile(r"(?:agent:[^:]+:)?(?P<group>(?:[^:]+:)*?(?:group|channel|room):.+)")
_PRIVATE_KEY = re.compile(r"agent:[^:]+:(?:[^:]+|(?:.*:)?(?:direct|dm):.+)")
_METADATA = re.compile(
    r"(?m)^(Conversation info|Sender) \(untrusted metadata\):\r?\n```json\r?\n((?s:.{0,4000}?))\n```"
)
_OLD_ENVELOPE = re.compile(
    r"\[(?P<channel>Telegram|WhatsApp|Discord|Slack|Signal|iMessage|Matrix|Teams) [^\]\n]{1,300}\] "
)


class Sender(NamedTuple):
    caller: Json
    name: str | None = None


def group_of(session_key: str | None) -> str | None:
    """Return `telegram:group:-7` for `agent:main:telegram:group:-7`, and None for a private session."""
    match = _GROUP_KEY.fullmatch(session_key or "")
    return match["group"] if match else None


class Senders:
    """The senders of one session's messages."""

    def __init__(self, session_key: str | None, group: str | None, is_owner: Callable[[str], bool]) -> None:
        self._group = group or group_of(session_key)
        self._is_private = not self._group and bool(_PRIVATE_KEY.fullmatch(session_key or ""))
        self._is_owner = is_owner
        self._has_others = False

    def of(self, message: Json, text: str, context: str | None) -> Sender:
        """`context` is the runtime context entry that follows the message in a version 3 transcript."""
        facts = message.get("__openclaw")
        if isinstance(facts, dict) and facts.keys() & {"senderId", "senderIsOwner", "transport"}:
            sender = self._from_facts(facts)
        elif (context and _METADATA.search(context)) or "(untrusted metadata)" in text:
            sender = self._from_metadata(context or text)
        elif envelope := _OLD_ENVELOPE.match(text):
            sender = self._sender(False, f"{envelope['channel'].lower()}:unknown", None, self._group)
        else:
            # With no sender it is the owner at the terminal, unless others speak in this session.
            sender = self.unknown() if self._group or self._has_others else Sender({"owner": True})
        self._has_others = self._has_others or "group" in sender.caller or not sender.caller["owner"]
        return sender

    def unknown(self) -> Sender:
        return self._sender(False, None, None, self._group)

    def _from_facts(self, facts: Json) -> Sender:
        transport, identity = as_object(facts.get("transport")), as_object(facts.get("senderIdentity"))
        channel = transport.get("channel") or identity.get("pluginId")
        sender_id, conversation = facts.get("senderId"), transport.get("conversationRef")
        sender = f"{channel or 'unknown'}:{sender_id}" if sender_id else None
        owner = facts.get("senderIsOwner") is True or bool(sender and self._is_owner(sender))
        group = self._group
        if not group and not self._is_private and channel not in (None, "webchat"):
            account = identity.get("accountId") or "default"
            if conversation != _direct_conversation(str(channel), str(account), str(sender_id)):
                group = f"{channel}:conversation:{conversation}" if conversation else UNKNOWN_GROUP
        return self._sender(owner, sender, facts.get("senderName"), group)

    def _from_metadata(self, text: str) -> Sender:
        blocks: dict[str, Json] = {}
        for label, body in _METADATA.findall(text):
            with suppress(ValueError, RecursionError):
                # The host's blocks come first; a sender can type look-alikes after them.
                blocks.setdefault(label, as_object(json.loads(body)))
        chat, person = blocks.get("Conversation info", {}), blocks.get("Sender", {})
        channel, _, chat_id = str(chat.get("chat_id", "")).partition(":")
        if not chat_id or channel in ("user", "channel", "group", "room"):
            channel = "unknown"
        sender_id = chat.get("sender_id") or person.get("id")
        group = self._group
        if not group and (
            chat.get("is_group_chat") or chat.get("group_subject") or chat.get("group_channel")
        ):
            group = (
                UNKNOWN_GROUP if channel == "unknown" else f"{channel}:group:{chat_id.removeprefix('group:')}"
            )
        if not chat_id and sender_id in ("openclaw-control-ui", "openclaw-tui", "gateway-client", "cli"):
            return self._sender(True, None, None, group)
        sender = f"{channel}:{sender_id}" if sender_id else None
        owner = bool(sender and self._is_owner(sender))
        return self._sender(owner, sender, person.get("name") or chat.get("sender"), group)

    @staticmethod
    def _sender(owner: bool, sender: str | None, name: object, group: str | None) -> Sender:
        caller: Json = {"owner": owner}
        if sender or not owner:
            caller["sender"] = sender or UNKNOWN_SENDER
        if group:
            caller["group"] = group
        return Sender(caller, name[:200] if isinstance(name, str) and name.strip() else None)


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


@lru_cache(maxsize=1024)
def _direct_conversation(channel: str, account: str, sender_id: str) -> str:
    """OpenClaw's reference to the private chat with a sender: all that tells one from a group in a file."""
    address = json.dumps([channel, account, "direct", sender_id, "", ""], separators=(",", ":"))
    return "conv_" + hashlib.sha256(address.encode()).hexdigest()[:32]
