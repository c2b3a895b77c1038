"""The two things around the host that are scripted: the chat model and Telegram. Both listen on loopback."""

import itertools
import json
import queue
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INTERNAL_CONTEXT = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>"


class Service:
    """An HTTP server whose `answer(path, body)` gives a content type and a text."""

    def __init__(self):
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers.get("content-length") or 0))
                kind, text = service.answer(self.path, json.loads(raw) if raw.startswith(b"{") else {})
                with suppress(ConnectionError):  # a host that is stopping hangs up
                    self.send_response(200)
                    self.send_header("content-type", kind)
                    self.send_header("content-length", str(len(text.encode())))
                    self.end_headers()
                    self.wfile.write(text.encode())

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


class Request:
    """What the host sent to the model once."""

    def __init__(self, body):
        self.tools = {tool["function"]["name"]: tool["function"] for tool in body.get("tools", [])}
        messages = body["messages"]
        self.everything = "\n".join(map(text_of, messages))
        self.system = "\n".join(text_of(m) for m in messages if m["role"] in ("system", "developer"))
        asked = max(
            index
            for index, message in enumerate(messages)
            if message["role"] == "user" and not text_of(message).startswith(INTERNAL_CONTEXT)
        )
        self.user = text_of(messages[asked])
        self.results = [text_of(message) for message in messages[asked:] if message["role"] == "tool"]


class Model(Service):
    """Says "Noted.", after making the tool calls that `script` has set for words in the user's message."""

    def __init__(self):
        self.requests = []
        self.scripts = {}
        self.prompt_tokens = {}
        self.ids = itertools.count()
        super().__init__()

    def script(self, cue, *calls):
        """Each call is (tool, arguments); the arguments may be a function of the results so far."""
        self.scripts[cue] = calls

    def answer(self, path, body):
        if path.endswith("/models"):  # a job checks that a local provider is up
            return "application/json", json.dumps({"data": [{"id": "m"}]})
        request = Request(body)
        self.requests.append(request)
        said = re.sub(r"(?s)<anchor-memories.*</anchor-memories>", "", request.user)
        calls = next((calls for cue, calls in reversed(self.scripts.items()) if cue in said), ())
        delta, reason = {"content": "Noted."}, "stop"
        if request.tools and len(request.results) < len(calls):
            name, arguments = calls[len(request.results)]
            arguments = arguments(request.results) if callable(arguments) else arguments
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"index": 0, "id": f"call{next(self.ids)}", "type": "function", "function": function}
            delta, reason = {"tool_calls": [call]}, "tool_calls"
        tokens = next((self.prompt_tokens.pop(cue) for cue in list(self.prompt_tokens) if cue in said), 100)
        usage = {"prompt_tokens": tokens, "completion_tokens": 5, "total_tokens": tokens + 5}
        chunks = [
            {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        ]
        lines = [json.dumps({"id": f"reply{next(self.ids)}", "model": "m", **chunk}) for chunk in chunks]
        return "text/event-stream", "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])


class Telegram(Service):
    """The part of the Bot API that a conversation needs."""

    BOT = {"id": 999, "is_bot": True, "first_name": "Bot", "username": "anchor_test_bot"}  # noqa: RUF012

    def __init__(self):
        self.updates = queue.Queue()
        self.replies = queue.Queue()
        self.ids = itertools.count(1)
        super().__init__()

    def send(self, sender, text, group=None):
        """Write to the bot, and wait for its reply."""
        chat = {"id": group, "type": "group", "title": "Team"} if group else {"id": sender, "type": "private"}
        person = {"id": sender, "is_bot": False, "first_name": f"Person{sender}"}
        number = next(self.ids)
        message = {"message_id": number, "date": int(time.time()), "chat": chat, "from": person, "text": text}
        self.updates.put({"update_id": number, "message": message})
        return self.replies.get(timeout=120)

    def answer(self, path, body):
        method, result = path.rsplit("/", 1)[-1], True
        if method == "getMe":
            result = self.BOT
        elif method == "getWebhookInfo":
            result = {"url": ""}
        elif method == "getUpdates":
            result = []
            with suppress(queue.Empty):
                result = [self.updates.get(timeout=0.5)]
        elif method == "sendMessage":
            chat = {"id": int(body["chat_id"]), "type": "private"}
            result = {"message_id": next(self.ids), "date": int(time.time()), "chat": chat}
            self.replies.put(body["text"])
        return "application/json", json.dumps({"ok": True, "result": result})
