"""Anchor servers in place of a database: taken in turn, and passed over while they fail."""

import itertools
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from urllib.parse import quote, urlsplit

import urllib3
from pydantic_core import to_json

from anchor.database.configured import is_this_machine
from anchor.errors import CODES, AnchorError
from anchor.json_data import Json
from anchor.operations.base import Caller
from anchor.outage.call import Call
from anchor.outage.guard import Guard

_PROBE = Call("memory_recall", {"max_results": 1}, Caller(owner=True), writes=False)


class Servers:
    def __init__(self, urls: Sequence[str], guard: Guard) -> None:
        self._breakers = {_checked(url): guard.breaker() for url in urls}
        self._turns, self._seconds = itertools.count(), guard.seconds
        self._http = urllib3.PoolManager(maxsize=32, retries=False)

    def describe(self) -> str:
        return ", ".join(sorted(self._breakers))

    def send(self, call: Call, names: Mapping[str, str], key: str | None, seconds: float | None) -> Json:
        """`names` are the headers that choose the scope."""
        if not re.fullmatch(r"[!-~]+", key or ""):
            raise AnchorError(
                "configuration",
                "A server needs a key, on one line. Make one there with `anchor key create`, and put it in "
                "ANCHOR_API_KEY or the plugin's option apiKey.",
            )
        headers = {"Authorization": f"Bearer {key}", **{name: quote(text) for name, text in names.items()}}
        urls, turn = list(self._breakers), next(self._turns) % len(self._breakers)
        for url in urls[turn:] + urls[:turn]:
            post: Callable[[Call, float | None], Json] = partial(self._post, url, headers)
            try:
                return self._breakers[url].call(
                    partial(post, call, seconds), partial(post, _PROBE, self._seconds)
                )
            except AnchorError as error:
                if error.code != "unavailable":
                    raise
                failure = error
        raise failure

    def close(self) -> None:
        self._http.clear()

    def _post(self, url: str, headers: Mapping[str, str], call: Call, seconds: float | None) -> Json:
        caller = call.caller.model_dump(mode="json", by_alias=True, exclude_none=True)
        headers = {**headers, "Content-Type": "application/json", "Anchor-Caller": json.dumps(caller)}
        if call.request_id:
            headers["Idempotency-Key"] = quote(call.request_id)
        try:
            response = self._http.request(
                "POST",
                f"{url}/v1/{call.name}",
                body=to_json(call.arguments),
                headers=headers,
                redirect=False,
                timeout=urllib3.Timeout(connect=self._seconds, read=seconds),
            )
        except urllib3.exceptions.HTTPError as error:
            if re.search("CERTIFICATE_VERIFY_FAILED|WRONG_VERSION_NUMBER|RECORD_LAYER_FAILURE", str(error)):
                cure = "Check the URL, or name the server's CA in SSL_CERT_FILE."
                raise AnchorError("configuration", f"TLS with {url} failed: {error}. {cure}") from None
            cause = error.__cause__ or type(error).__name__
            raise AnchorError("unavailable", f"Cannot reach {url}: {cause}. Check that it runs.") from None
        retraction = response.headers.get("Anchor-Retraction", "")
        return _answer(url, response.status, response.data) | {"retraction": retraction}


def _answer(url: str, status: int, body: bytes) -> Json:
    if 300 <= status < 400:
        raise AnchorError(
            "configuration", f"{url} redirects, and a key follows no redirect. Use the final URL."
        )
    try:
        answer = dict(json.loads(body))
        if status == 200:
            return answer
        if (code := answer["error"]["code"]) in CODES:
            # A server's own configuration or schema is no fault of the call, and the next may be well.
            raise AnchorError("unavailable" if status == 503 else code, str(answer["error"]["message"]))
    except ValueError, TypeError, KeyError:
        pass
    if status >= 500 or status in (408, 429):  # from a proxy in front of it
        raise AnchorError("unavailable", f"{url} answered with status {status}. Check that it runs.")
    if status == 413:
        raise AnchorError("too_large", f"The proxy at {url} refuses a request of this size. Raise its limit.")
    raise AnchorError("configuration", f"{url} is not an Anchor server (status {status}). Check the URL.")


def _checked(url: str) -> str:
    """Whoever can edit a configuration file must not be able to send the key elsewhere."""
    if not (origin := _origin(url)):
        raise AnchorError(
            "configuration", "Write a server's URL as https://host:port, with no user, password or query."
        )
    scheme, host, _ = origin
    if not is_this_machine(host):
        if scheme != "https":
            raise AnchorError("configuration", f"A key goes to {host} only over HTTPS. Use an https:// URL.")
        trusted = os.environ.get("ANCHOR_TRUSTED_ORIGIN", "").replace(",", " ").split()
        if origin not in map(_origin, trusted):
            raise AnchorError(
                "configuration",
                f"{host} is not a trusted origin. If it is yours, start this process with "
                f"ANCHOR_TRUSTED_ORIGIN=https://{urlsplit(url).netloc} in its environment.",
            )
    return url.rstrip("/")


def _origin(url: str) -> tuple[str, str, int] | None:
    """As read by the library that connects, so that no spelling means one host here and another there."""
    try:
        parts = urllib3.util.parse_url(url)
    except urllib3.exceptions.LocationParseError:
        return None
    if parts.scheme not in ("http", "https") or not parts.host or parts.auth or parts.query or parts.fragment:
        return None
    return parts.scheme, parts.host.strip("[]"), parts.port or (443 if parts.scheme == "https" else 80)
