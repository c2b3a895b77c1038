"""Work out who wrote a user's message in a transcript, and who could hear it.

Where a transcript leaves that open, the reading is the one that shows the message to the fewest people.
"""

import hashlib
import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from anchor.json_data import Json
from anchor.openclaw.owners import OPERATOR_CHANNELS, Owners, group_of

# No live caller has these names, so only the owner in private reads what is stored under them.
UNKNOWN_GROUP = "unknown:conversation"
UNKNOWN_SENDER = "unknown:sender"

_PRIVATE_KEY = re.compile(r"agent:[^:]+:(?:[^:]+|(?:.*:)?(?:direct|dm):.+)")
_METADATA = re.compile(
    r"(?m)^(Conversation info|Sender) \(untrusted metadata\):\r?\n```json\r?\n((?s:.{0,4000}?))\n```"
)
_GROUP_SIGNS = ("is_group_chat", "group_subject", "group_channel", "conversation_label")
_OPERATOR_CLIENTS = ("openclaw-control-ui", "openclaw-tui", "gateway-client", "cli")
_OLD_ENVELOPE = re.compile(r"\[(Telegram|WhatsApp|Discord|Slack|Signal|iMessage|Matrix) [^\]\n]{1,300}\] ")


class Sender(NamedTuple):
    caller: Json
    channel: str = ""
    name: str | None = None


class Senders:
    """The senders of one session's messages."""

    def __init__(self, session_key: str | None, owners: Owners) -> None:
        self._key = session_key
        self._owners = owners
        self._group = group_of(session_key)
        self._is_private = not self._group and bool(_PRIVATE_KEY.fullmatch(session_key or ""))
        self._has_others = False

    def of(self, message: Json, text: str, context: str | None) -> Sender:
        """`context` is the runtime context entry that follows the message in a version 3 transcript."""
        facts = as_object(message.get("__openclaw"))
        if facts.keys() & {"senderId", "senderIsOwner", "transport"}:
            sender = self._from_facts(facts)
        elif "(untrusted metadata)" in (context or text):
            sender = self._from_metadata(context or text)
        elif envelope := _OLD_ENVELOPE.match(text):
            sender = self._sender(envelope[1].lower())
        else:
            # With no sender it is the owner at the terminal, unless others speak in this session.
            sender = self.unknown() if self._group or self._has_others else self._sender("")
        self._has_others = self._has_others or "group" in sender.caller or not sender.caller["owner"]
        return sender

    def unknown(self) -> Sender:
        return self._sender("unknown")

    def _from_facts(self, facts: Json) -> Sender:
        transport, identity = as_object(facts.get("transport")), as_object(facts.get("senderIdentity"))
        channel = _word(transport.get("channel") or identity.get("pluginId"))
        sender_id, conversation = _word(facts.get("senderId")), _word(transport.get("conversationRef"))
        group = None
        if not self._is_private and channel not in OPERATOR_CHANNELS:
            account = _word(identity.get("accountId")) or "default"
            if conversation != _direct_conversation(channel, account, sender_id):
                group = f"{channel}:conversation:{conversation}" if conversation else UNKNOWN_GROUP
        is_owner = facts["senderIsOwner"] is True if "senderIsOwner" in facts else None
        return self._sender(channel, sender_id, facts.get("senderName"), group, is_owner)

    def _from_metadata(self, text: str) -> Sender:
        blocks: dict[str, Json] = {}
        for label, body in _METADATA.findall(text):
            with suppress(ValueError, RecursionError):
                # The host's blocks come first; a sender can type look-alikes after them.
                blocks.setdefault(label, as_object(json.loads(body)))
        chat, person = blocks.get("Conversation info", {}), blocks.get("Sender", {})
        sender_id = _word(chat.get("sender_id") if chat else person.get("id"))
        if sender_id in _OPERATOR_CLIENTS and "chat_id" not in chat:
            return self._sender("webchat")
        channel, _, chat_id = _word(chat.get("chat_id")).partition(":")
        if not chat_id or channel in (*OPERATOR_CHANNELS, "user", "channel", "group", "room"):
            channel = "unknown"
        group = None
        if any(map(chat.get, _GROUP_SIGNS)):
            named = group_of(f"{channel}:{chat_id}") or group_of(f"{channel}:group:{chat_id}")
            group = UNKNOWN_GROUP if channel == "unknown" else named or UNKNOWN_GROUP
        return self._sender(channel, sender_id, chat.get("sender") or person.get("name"), group)

    def _sender(
        self,
        channel: str,
        sender_id: str = "",
        name: object = None,
        group: str | None = None,
        is_owner: bool | None = None,
    ) -> Sender:
        caller = dict(_caller(self._owners, self._key, channel, sender_id, is_owner))
        if group:
            caller.setdefault("group", group)
        if not caller["owner"]:
            caller.setdefault("sender", UNKNOWN_SENDER)
        return Sender(caller, channel, _word(name).strip() or None)


_caller = lru_cache(maxsize=1024)(Owners.caller)


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _word(value: object) -> str:
    return str(value)[:150] if isinstance(value, str | int) else ""


@lru_cache(maxsize=1024)
def _direct_conversation(channel: str, account: str, sender_id: str) -> str:
    """OpenClaw's reference to the private chat with a sender: all that tells one from a group in a file."""
    address = json.dumps([channel, account, "direct", sender_id, "", ""], separators=(",", ":"))
    return "conv_" + hashlib.sha256(address.encode()).hexdigest()[:32]
