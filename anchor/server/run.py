"""Listening on a port."""

import gc
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from anchor.errors import AnchorError


def serve(app: ASGIApp, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve until a signal. `announce` gets the URL once connections are accepted."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise AnchorError(
            "configuration", f"Cannot listen on {host}:{port}: {error.strerror}. Choose another host or port."
        ) from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        # No access log: a path may name a session.
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=75,
        )
        gc.freeze()  # What was imported stays, so collections need not walk it.
        uvicorn.Server(config).run([listener])
