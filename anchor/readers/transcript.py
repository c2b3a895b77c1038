"""Turn OpenClaw's transcript events, of version 3 or 4, into the messages that `retain` takes."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from anchor.json_data import Json
from anchor.openclaw.owners import Owners
from anchor.readers.senders import Senders, as_object
from anchor.readers.splitting import parts

# The prompts with which the host starts a turn of its own; each group's name is the turn's origin.
_MACHINE_PROMPT = re.compile(
    r"""(?x) \s* (?:\[\w{3}\ \d{4}-\d\d-\d\d\ [^\]\n]{1,40}\]\ )?
    (?: (?P<heartbeat>\[OpenClaw\ heartbeat\ poll\] | Read\ HEARTBEAT\.md\ if\ it\ exists
          | Follow\ the\ heartbeat\ monitor\ scratch | Run\ the\ following\ periodic\ tasks\ \(only)
      | (?P<cron>\[OpenClaw\ cron\ wake\] | \[cron:[^\]\n]+\]
          | A\ scheduled\ reminder\ has\ been\ triggered)
      | (?P<inter_session>\[Inter-session\ message\] | \[Subagent\ Context\])
      | (?P<startup>A\ new\ session\ was\ started\ via\ /new | \[OpenClaw\ session\ (?:new|reset)\]
          | \[Startup\ context\ loaded\ by\ runtime\] | You\ are\ running\ a\ boot\ check\.)
      | (?P<flush>Pre-compaction\ memory\ flush\.)
      | (?P<system>\[OpenClaw\ (?:exec\ completion|session\ event|runtime\ event)\]
          | Continue\ the\ OpenClaw\ runtime\ event\.
          | An\ async\ command\ you\ ran\ earlier\ has\ completed) )"""
)
# Notices that the host queues in front of the next prompt, which may be a person's.
_SYSTEM_LINES = re.compile(r"(?=System[^\n\[]{0,16}\[\d{4}-)(?:System(?: \(untrusted\))?:.*\s*)+")
_REPLY_DIRECTIVE = re.compile(r"\[\[\s*(?:reply_to_current|reply_to:[^\]\n]{1,100}|audio_as_voice)\s*\]\] ?")

# Stands for an unreadable line. It may have been anyone's prompt, so the replies that follow it cannot keep
# the audience of the turn before.
GAP: Json = {"type": "gap"}
_UNKNOWN_SOURCE = {"transport": {"channel": "unknown"}}


def messages(
    events: Iterable[Json],
    *,
    session_key: str | None = None,
    owners: Owners | None = None,
    exclude: Collection[str] = (),
    turn: Json | None = None,
) -> Iterator[Json]:
    """Yield what people and the assistant said, each message with the `caller` whose audience it had.

    `events` are the lines of a transcript file, or the entries of the SDK's visible-message pages.
    A turn that no person started gets an `origin`, as does one whose channel or model provider is in
    `exclude`. `turn` is updated in place with the caller and origin of the turn in progress: pass the same
    dict with the session's next page, which may begin with the reply.
    """
    senders = Senders(session_key, owners or Owners())
    turn = {} if turn is None else turn
    for event, message, context, following in _with_context(events):
        text, speaker = _text(message.get("content")), None
        if message["role"] == "user":
            sender = senders.of(message, text, context)
            text, origin = _prompt(message, text)
            if exclude and (sender.channel in exclude or str(following.get("provider")) in exclude):
                origin = "excluded"
            turn.update(caller=sender.caller, origin=origin)
            speaker = sender.name
        else:
            text = _REPLY_DIRECTIVE.sub("", text) if "[[" in text else text
            origin = turn.get("origin") or _reply_origin(message, exclude)
        if not text or text.isspace():
            continue
        # The reply to a prompt that we never saw may have been meant for anyone.
        caller = turn.get("caller") or senders.unknown().caller
        at = _time(message.get("timestamp")) or _time(event.get("timestamp") or event.get("createdAt"))
        facts = {"role": message["role"], "speaker": speaker, "at": at, "origin": origin, "caller": caller}
        facts = {name: value for name, value in facts.items() if value}
        entry_id = event.get("id") or event.get("entryId") or _digest(message["role"], at, text)
        for number, part in enumerate(parts(text), 1):
            if not part.isspace():
                yield {"id": f"{entry_id}.{number}" if number > 1 else str(entry_id), "text": part, **facts}


def _with_context(events: Iterable[Json]) -> Iterator[tuple[Json, Json, str | None, Json]]:
    """Yield each event and its message, the runtime context that version 3 adds, and the next message."""
    held: tuple[Json, Json] | None = None
    context = None
    for event in events:
        message = as_object(event.get("message"))
        if event is GAP:
            message = {"role": "user", "__openclaw": _UNKNOWN_SOURCE}
        if message.get("role") in ("user", "assistant"):
            if held:
                yield *held, context, message
            held, context = (event, message), None
        elif event.get("customType") == "openclaw.runtime-context":
            context = context or _text(event.get("content"))
    if held:
        yield *held, context, {}


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    blocks = map(as_object, content) if isinstance(content, list) else ()
    texts = (block.get("text") for block in blocks if block.get("type") == "text")
    return "\n\n".join(text for text in texts if isinstance(text, str))


def _prompt(message: Json, text: str) -> tuple[str, str | None]:
    """Return a prompt without the host's notices, and its origin when no person wrote it."""
    kind = as_object(message.get("provenance")).get("kind", "external_user")
    if kind != "external_user":
        return text, "inter_session" if kind == "inter_session" else "system"
    if notices := _SYSTEM_LINES.match(text):
        if notices.end() == len(text):
            return text, "system"
        text = text[notices.end() :]
    machine = _MACHINE_PROMPT.match(text)
    return text, machine.lastgroup if machine else None


def _reply_origin(message: Json, exclude: Collection[str]) -> str | None:
    if str(message.get("provider")) in exclude:
        return "excluded"
    if message.get("provider") == "openclaw" and message.get("model") in (
        "delivery-mirror",
        "gateway-injected",
    ):
        return "system"  # the host's own notice, or its copy of something that it delivered
    return None


def _time(value: Any) -> str | None:
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()
        return (
            datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC).isoformat()
            if value
            else None
        )
    except ValueError, TypeError, OverflowError, OSError:
        return None


def _digest(*facts: object) -> str:
    """An id for an entry of the oldest transcripts, which have none."""
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
