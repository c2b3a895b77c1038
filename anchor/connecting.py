"""Puts a `Memory` together from arguments and the environment."""

from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tzlocal import get_localzone_name

from anchor.background import Background
from anchor.config import PostgresConfig, default_user, default_workspace, home
from anchor.database import open_database
from anchor.errors import AnchorError
from anchor.extraction.model import ChatModel, configured_model
from anchor.extraction.worker import Extraction
from anchor.memory import Memory
from anchor.outage import settings
from anchor.outage.guard import Guard
from anchor.outage.replicas import Replicas
from anchor.semantic.config import Embeddings, choose_embedder
from anchor.semantic.layer import Semantic
from anchor.workspace import RemoteWorkspace, Workspace, scope_headers


def connect(
    url: settings.Urls = None,
    *,
    user: str | None = None,
    workspace: str | None = None,
    postgres: PostgresConfig | Mapping[str, Any] | None = None,
    time_zone: str | None = None,
    embeddings: Embeddings = None,
    llm: ChatModel | None = None,
    api_key: str | None = None,
    replicas: settings.Urls = None,
    timeout_ms: int = 5000,
    recall_cache_ttl_ms: int = 1_800_000,
    health_check_interval_ms: int = 30_000,
    guard: bool = True,
) -> Memory:
    """Open a workspace's memory. Nothing connects until the first call.

    By default it is the memory of this OS user's OpenClaw agent, and dates are in this machine's time zone.
    `url` names a database, or one or more Anchor servers, which take an `api_key`.
    `embeddings` takes the place of ANCHOR_EMBEDDINGS: off, a model's name, a folder, a URL or an `Embedder`.
    `llm` takes the place of ANCHOR_LLM_URL and its kin: a model that derives memories beside the rules.
    `guard=False` is for a server: always the primary database, with no spool, cache or circuit breaker.
    """
    try:
        zone = ZoneInfo(time_zone or get_localzone_name() or "UTC")
    except (ZoneInfoNotFoundError, ValueError) as error:
        raise AnchorError("configuration", f"{error.args[0]}. Use a zone such as Europe/Oslo.") from None
    outages = Guard(home() / "outage", timeout_ms, recall_cache_ttl_ms, health_check_interval_ms)
    common: dict[str, Any] = {
        "guard": outages,
        "user": default_user() if user is None else user,
        "name": default_workspace() if workspace is None else workspace,
        "zone": zone,
    }
    has_fields = PostgresConfig.parse(postgres or {}).names_server()
    if guard and (urls := settings.server_urls(url, has_fields)):
        from anchor.outage.servers import Servers

        key = settings.default_key() if api_key is None else api_key
        named = scope_headers(user, workspace if url else workspace or settings.bank())
        return Memory(RemoteWorkspace(servers=Servers(urls, outages), key=key, headers=named, **common))
    standbys = [open_database(each) for each in settings.replica_urls(replicas, bool(url) or has_fields)]
    scope = Workspace(
        database=open_database(str(url) if url else None, postgres),
        background=Background(),
        breaker=outages.breaker() if guard else None,
        replicas=Replicas(standbys, outages) if standbys and guard else None,
        semantic=Semantic(embedder) if (embedder := choose_embedder(embeddings)) else None,
        extraction=Extraction(llm or configured_model()),
        live=not guard,
        **common,
    )
    return Memory(scope)
