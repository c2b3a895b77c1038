"""`anchor serve` and `anchor mcp`."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

import anchor
from anchor.cli.base import Context, command
from anchor.errors import AnchorError


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Beyond loopback, put a TLS proxy in front.")
@click.option("--port", default=8765, type=click.IntRange(0, 65535), help="0 takes any free port.")
@click.option("--rate-limit", default="30000/minute", help="Requests for each key.")
@click.option("--max-body-mb", default=64, type=click.IntRange(1), help="The largest request.")
def serve(host: str, port: int, rate_limit: str, max_body_mb: int) -> None:
    """Serve every operation over HTTP, to those who have a key.

    \b
    Example:
      anchor key create --permission write
      anchor serve --port 8765
    """
    with needing_extra("server"):
        from anchor.server import app, run

    with anchor.connect(guard=False) as memory:
        application = app.create_app(memory, rate_limit=rate_limit, max_body_bytes=max_body_mb * 1_000_000)
        run.serve(application, host, port, lambda url: click.echo(f"Serving on {url}"))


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
