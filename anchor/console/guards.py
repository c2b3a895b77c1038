"""What keeps other sites away from the console."""

import hmac
from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import parse_qsl, urlsplit

from starlette.requests import Request

from anchor.errors import AnchorError
from anchor.server.wire import read_body

MAX_FORM_BYTES = 2_000_000

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def check_host(request: Request, names: Collection[str]) -> None:
    """A stranger's site can point its own name at this machine, but it cannot be an address."""
    try:
        host = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
        if host != "localhost" and host not in names:
            ip_address(host)
    except ValueError:
        raise AnchorError(
            "forbidden",
            "The console does not answer to this host name. Use its address, "
            "or allow the name with: anchor serve --console-host NAME",
        ) from None


def form_token(secret: str) -> str:
    return hmac.new(secret.encode(errors="replace"), b"form", "sha256").hexdigest()


async def read_form(request: Request) -> dict[str, str]:
    """A form that one of our own pages sent. Browsers name the site only to loopback and over TLS."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site != "same-origin" and (site or (origin and origin.partition("://")[2] != request.headers["host"])):
        raise AnchorError("forbidden", "Another site sent this form, so nothing was changed.")
    body = await read_body(request, MAX_FORM_BYTES)
    return {name: value.replace("\r\n", "\n") for name, value in parse_qsl(body.decode(errors="replace"))}
