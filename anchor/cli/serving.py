"""`anchor serve`, `anchor console` and `anchor mcp`."""

import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import click

import anchor
from anchor.cli.base import Context, command
from anchor.errors import AnchorError


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Beyond loopback, put a TLS proxy in front.")
@click.option("--port", default=8765, type=click.IntRange(0, 65535), help="0 takes any free port.")
@click.option("--rate-limit", default="30000/minute", help="Requests for each key.")
@click.option("--max-body-mb", default=64, type=click.IntRange(1), help="The largest request.")
@click.option("--console-host", multiple=True, metavar="NAME", help="A name at which browsers reach it.")
def serve(host: str, port: int, rate_limit: str, max_body_mb: int, console_host: tuple[str, ...]) -> None:
    """Serve every operation over HTTP, and the console, to those who have a key.

    \b
    Example:
      anchor key create --permission write
      anchor serve --port 8765
    """
    with needing_extra("server"):
        from anchor.server import app, run

    with anchor.connect(guard=False) as memory:
        application = app.create_app(
            memory,
            rate_limit=rate_limit,
            max_body_bytes=max_body_mb * 1_000_000,
            console_hosts=(host, *console_host),
        )
        run.serve(application, host, port, lambda url: click.echo(f"Serving on {url}"))


@command()
@click.option("--port", default=0, type=click.IntRange(0, 65535), help="Any free port by default.")
@click.option("--open/--no-open", "launch", default=True, help="Open the link in a browser.")
def console(context: Context, port: int, launch: bool) -> None:
    """See and correct the memory in a browser, on this machine only. Ctrl-C ends it."""
    with needing_extra("server"):
        from starlette.applications import Starlette

        from anchor.console.app import Console
        from anchor.console.entrances import LinkEntrance
        from anchor.console.visit import ROOT
        from anchor.server import run

    memory = context.memory.live()
    memory.call("workspace_list")  # A database that is out of reach is reported here, not in the browser.
    entrance = LinkEntrance(memory)

    def announce(url: str) -> None:
        link = f"{url}{ROOT}sign-in?token="
        click.echo(f"Sign in at {link}{entrance.token}")
        if launch:  # A browser in the terminal would wait for the server, and the server for it.
            Thread(target=webbrowser.open, args=[link + entrance.launch_token], daemon=True).start()

    run.serve(Starlette(routes=Console(entrance).routes()), "127.0.0.1", port, announce)


@command()
def mcp(context: Context) -> None:
    """Offer this memory to another agent, as an MCP server on standard input and output.

    \b
    Example, as the command in an MCP client's settings:
      anchor mcp --workspace home
    """
    with needing_extra("mcp"):
        from anchor.server.mcp import serve_stdio

    serve_stdio(context.memory)


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise AnchorError(
            "configuration", f"{error.name} is not installed. Run: pip install 'anchor-memory[{extra}]'"
        ) from None
