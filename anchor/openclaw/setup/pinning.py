"""Choose the plugin's options so that the gateway, a service without this shell's variables, finds the
same Python, folder and database as the person who ran setup.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from anchor.config import expand_variables, home
from anchor.database import PRIVATE
from anchor.database.configured import LIBPQ_SELECTORS, parse_url
from anchor.errors import AnchorError
from anchor.openclaw import host_config
from anchor.openclaw.host_config import Config, lookup
from anchor.openclaw.options import Options
from anchor.openclaw.setup.settings import OPTIONS, PREDECESSOR

if TYPE_CHECKING:
    from anchor.memory import Memory

URL_VARIABLE = "ANCHOR_DATABASE_URL"

_EMBEDDINGS = {
    "ANCHOR_EMBEDDINGS": "embeddings",
    "ANCHOR_EMBEDDINGS_MODEL": "embeddingsModel",
    "ANCHOR_EMBEDDINGS_KEY": "embeddingsKey",
}
_LIBPQ = {  # variable: (its name in a URL, its names under `postgres`)
    "PGHOST": ("host", ["host"]),
    "PGPORT": ("port", ["port"]),
    "PGDATABASE": ("dbname", ["database"]),
    "PGUSER": ("user", ["user"]),
    "PGPASSWORD": ("password", ["password"]),
    "PGSSLMODE": ("sslmode", ["sslMode", "ssl"]),
    "PGSSLROOTCERT": ("sslrootcert", ["sslCa"]),
}


def choose_options(config: Config, kept: Config, say: Callable[[str], None]) -> Config:
    """The options to write, `${VAR}` unexpanded. `kept` are those that an undo has removed."""
    own = lookup(config, *OPTIONS) or {}
    is_first = not kept and "python" not in own
    options: Config = (_inherited(config, own, say) if is_first else kept) | own
    options["python"] = sys.executable
    if os.environ.get("ANCHOR_HOME") or "home" not in options:
        chosen = os.environ.get("ANCHOR_HOME") or host_config.host_variables(config).get("ANCHOR_HOME")
        options["home"] = str(Path(chosen).expanduser().absolute() if chosen else home())
    _pin_embeddings(options, config)
    if _pin_servers(options):
        return options
    _pin_url(options, own, config, say)
    if names_server(options) or (is_first and not own and chosen_by_libpq_variables()):
        _pin_libpq_variables(options, config)
    return options


def names_server(options: Config) -> bool:
    return bool(options.get("databaseUrl") or set(options.get("postgres") or ()) - {"pool"})


def chosen_by_libpq_variables() -> bool:
    return not os.environ.get(URL_VARIABLE) and any(os.environ.get(name) for name in LIBPQ_SELECTORS)


@contextmanager
def agent_memory(options: Config, workspace: Path, agent: str | None = None) -> Iterator[Memory]:
    """The memory as the gateway opens it, given expanded options. Changes this process's ANCHOR_HOME."""
    if "home" in options and not (names_server(options) or options.get("serverUrl")):
        options = options | {"databaseUrl": PRIVATE}  # setup wrote them, so this shell has no say
    parsed, saved = Options.parse(options), os.environ.get("ANCHOR_HOME")
    expand_variables(parsed.database_url)  # names a variable that is not set
    if parsed.home:
        os.environ["ANCHOR_HOME"] = parsed.home
    try:
        with parsed.connect(workspace) as memory:
            if memory.is_remote:  # Each agent may have its own key.
                folders = host_config.agent_workspaces()
                yield parsed.memory_of(agent or next(iter(folders)), folders, memory)
            else:
                yield memory
    finally:
        os.environ.pop("ANCHOR_HOME", None)
        if saved is not None:
            os.environ["ANCHOR_HOME"] = saved


def _inherited(config: Config, own: Config, say: Callable[[str], None]) -> Config:
    """AnchorClaw's options, less those that we lack: the host would refuse to start with them."""
    theirs = lookup(config, *PREDECESSOR, "config") or {}
    known = {field.alias or name for name, field in Options.model_fields.items()}
    carried = {key: value for key, value in theirs.items() if key in known and key not in own}
    if names_server(own):
        carried.pop("postgres", None)
    if carried:
        say(f"Carried over from AnchorClaw: {', '.join(carried)}. Its own tables are left as they are.")
    if unknown := sorted(set(theirs) - known):
        say(f"AnchorClaw's options with no counterpart here: {', '.join(unknown)}.")
    return carried


def _pin_embeddings(options: Config, config: Config) -> None:
    resolved = host_config.resolve_options(options, config)
    for variable, option in _EMBEDDINGS.items():
        if (value := os.environ.get(variable)) and value != resolved.get(option):
            is_folder = option == "embeddings" and Path(value).is_dir()
            options[option] = str(Path(value).absolute()) if is_folder else value


def _pin_servers(options: Config) -> bool:
    """Returns whether Anchor servers stand in for the database."""
    if urls := os.environ.get("ANCHOR_SERVER_URL"):
        options["serverUrl"] = urls.replace(",", " ").split()
    if options.get("serverUrl") and (key := os.environ.get("ANCHOR_API_KEY")):
        options.setdefault("apiKey", key)
    return bool(options.get("serverUrl"))


def _pin_url(options: Config, own: Config, config: Config, say: Callable[[str], None]) -> None:
    in_host = host_config.host_variables(config).get(URL_VARIABLE)
    url = os.environ.get(URL_VARIABLE) or (None if names_server(options) else in_host)
    if not url or host_config.resolve_options(options, config).get("databaseUrl") == url:
        return
    if server_fields := set(options.get("postgres") or ()) - {"pool"}:
        if "postgres" in own:
            raise AnchorError(
                "configuration",
                f"Both {URL_VARIABLE} and the plugin's option `postgres` name a database. "
                f"Unset the variable, or remove the option from {host_config.config_path()}.",
            )
        say(f"{URL_VARIABLE} takes the place of the earlier postgres settings.")
        options["postgres"] = {k: v for k, v in options["postgres"].items() if k not in server_fields}
    # Where the host has the variable itself, its password stays out of openclaw.json.
    options["databaseUrl"] = f"${{{URL_VARIABLE}}}" if url == in_host else url


def _pin_libpq_variables(options: Config, config: Config) -> None:
    """Write down each PG* variable that fills a gap in the URL and in `postgres`."""
    if (service := os.environ.get("PGSERVICE")) and not names_server(options):
        options["databaseUrl"] = f"postgresql://?service={quote(service)}"
    in_url = parse_url(
        expand_variables(host_config.resolve_options(options, config).get("databaseUrl") or "")
    )
    postgres: dict[str, Any] = dict(options.get("postgres") or {})
    for variable, (parameter, names) in _LIBPQ.items():
        if os.environ.get(variable) and parameter not in in_url and not postgres.keys() & names:
            postgres[names[0]] = os.environ[variable]
    if postgres:
        options["postgres"] = postgres
