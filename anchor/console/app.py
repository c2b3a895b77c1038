"""Routes: every request passes the same checks, and then is a page or an action."""

from collections.abc import Awaitable, Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from anchor.console import actions, guards, pages
from anchor.console.entrances import Entrance, same_secret
from anchor.console.rendering import TEMPLATES
from anchor.console.visit import ROOT, Visit
from anchor.errors import AnchorError
from anchor.json_data import Json
from anchor.server.wire import STATUSES, public_message


class Console:
    def __init__(self, entrance: Entrance, hosts: Collection[str] = ()) -> None:
        self._entrance, self._hosts = entrance, {host.lower() for host in hosts}

    def routes(self) -> list[BaseRoute]:
        def route(path: str, handler: Callable[[Request], Awaitable[Response]], *methods: str) -> Route:
            return Route(path, partial(self._guard, handler), methods=methods)

        return [
            route("/", self._home, "GET"),
            route(f"{ROOT}sign-in", self._sign_in, "GET", "POST"),
            route(f"{ROOT}do/{{name}}", self._act, "POST"),
            route(ROOT, self._show, "GET"),
            route(f"{ROOT}{{name}}", self._show, "GET"),
            Mount(f"{ROOT}static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ]

    async def _guard(self, handler: Callable[[Request], Awaitable[Response]], request: Request) -> Response:
        try:
            guards.check_host(request, self._hosts)
            request.state.form = await guards.read_form(request) if request.method == "POST" else {}
            response = await handler(request)
        except AnchorError as error:
            response = self._refuse(request, error)
        response.headers.update(guards.HEADERS)
        return response

    async def _home(self, request: Request) -> Response:
        return RedirectResponse(ROOT, 303)

    async def _sign_in(self, request: Request) -> Response:
        # A key in a URL would stay in histories and in proxies' logs.
        fields = request.state.form if self._entrance.takes_keys else request.query_params
        secret = await self._entrance.sign_in(request, fields.get("token", "").strip())
        response = RedirectResponse(ROOT, 303)
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(_cookie(request), secret, path=ROOT, httponly=True, secure=secure)
        return response

    async def _show(self, request: Request) -> Response:
        visit, name = await self._visit(request), request.path_params.get("name", "memories")
        if name not in pages.PAGES:
            raise AnchorError("not_found", "There is no such page.")
        return await run_in_threadpool(lambda: _render(request, visit, name, pages.PAGES[name](visit)))

    async def _act(self, request: Request) -> Response:
        visit, name = await self._visit(request), request.path_params["name"]
        if not same_secret(request.state.form.get("csrf", ""), guards.form_token(_secret(request))):
            raise AnchorError("forbidden", "The form is out of date. Load its page again.")
        if name == "sign-out":
            await self._entrance.sign_out(_secret(request))
            response = RedirectResponse(ROOT, 303)
            response.delete_cookie(_cookie(request), path=ROOT)
            return response
        if name not in actions.ACTIONS:
            raise AnchorError("not_found", "There is no such action.")
        outcome = await run_in_threadpool(actions.ACTIONS[name], visit)
        if isinstance(outcome, str):
            return RedirectResponse(outcome, 303)
        return await run_in_threadpool(_render, request, visit, "outcome", outcome)

    async def _visit(self, request: Request) -> Visit:
        workspace = request.query_params.get("w") or None
        if workspace and not (workspace.isprintable() and len(workspace) <= 256):
            raise AnchorError("invalid_input", "A workspace's name has up to 256 printable characters.")
        seat = await self._entrance.admit(request, _secret(request), workspace)
        return Visit(seat, {**request.query_params, **request.state.form})

    def _refuse(self, request: Request, error: AnchorError) -> Response:
        status = STATUSES[error.code]
        page = TEMPLATES.get_template("refusal.html").render(
            status=status,
            message=public_message(error) if self._entrance.takes_keys else error.message,
            takes_keys=self._entrance.takes_keys,
            tried=request.scope["path"].endswith("sign-in"),
            unsaved=getattr(request.state, "form", {}).get("content"),
        )
        return HTMLResponse(page, status)


def _render(request: Request, visit: Visit, name: str, context: Json) -> Response:
    common: dict[str, Any] = {
        "page": name,
        "fields": visit.fields,
        "url": visit.url,
        "csrf": guards.form_token(_secret(request)),
        "workspace": visit.seat.workspace,
        "workspaces": [each["name"] for each in visit.call("workspace_list")["workspaces"]],
        "writes": visit.seat.permission != "read",
        "admin": visit.seat.permission == "admin",
        "notice": actions.NOTICES.get(visit["done"]),
    }
    return HTMLResponse(TEMPLATES.get_template(f"{name}.html").render(common | context))


def _cookie(request: Request) -> str:
    """Browsers share cookies among the ports of a host, and two consoles must not sign each other out."""
    port = request.headers["host"].rpartition(":")[2]
    return f"anchor-{port}" if port.isdecimal() else "anchor"


def _secret(request: Request) -> str:
    return request.cookies.get(_cookie(request), "")
