"""What each form does. An action returns where to go next, or an outcome that can be shown only once."""

from collections.abc import Callable

from anchor.console.visit import Visit
from anchor.errors import AnchorError
from anchor.json_data import Json

Action = Callable[[Visit], str | Json]

ACTIONS: dict[str, Action] = {}
NOTICES = {
    "saved": "Saved.",
    "masked": "Saved, with what looked like a password or key masked.",
    "forgotten": "Forgotten. Your agent can no longer recall it.",
    "restored": "Restored, with all that went with it.",
    "published": "Published.",
    "rejected": "Rejected. The draft can be restored under Forgotten.",
    "accepted": "Done.",
    "dismissed": "Dismissed.",
    "revoked": "Revoked. The key no longer works.",
}


def action(function: Action) -> Action:
    return ACTIONS.setdefault(function.__name__, function)


@action
def store(visit: Visit) -> str:
    stored = visit.call("memory_store", content=visit["content"], type=visit["type"])
    return visit.url("memory", id=stored["id"], done=_saved(stored))


@action
def edit(visit: Visit) -> str:
    names = ("content", "type", "importance", "pinned", "shared", "permanent")
    tags = visit.words("tags") if visit["content"] else None
    edited = visit.call("memory_edit", lookup=visit["id"], tags=tags, **{name: visit[name] for name in names})
    return visit.url("memory", id=edited["id"], done=_saved(edited))


@action
def forget(visit: Visit) -> str:
    _forget(visit)
    return visit.url("forgotten", done="forgotten")


@action
def purge(visit: Visit) -> Json:
    if not visit["confirm"]:
        raise AnchorError("invalid_input", "A purge cannot be undone. Tick the box to confirm it.")
    return {"purged": _forget(visit, purge=True)}


@action
def restore(visit: Visit) -> str:
    visit.call("memory_restore", lookup=visit["id"])
    return visit.url("forgotten", done="restored")


@action
def publish(visit: Visit) -> str:
    visit.call("wiki_publish", lookup=visit["id"], version=visit["version"])
    return visit.url("review", done="published")


@action
def reject(visit: Visit) -> str:
    _forget(visit)
    return visit.url("review", done="rejected")


@action
def accept(visit: Visit) -> str:
    visit.call("insight_accept", id=visit["id"])
    return visit.url("review", done="accepted")


@action
def dismiss(visit: Visit) -> str:
    visit.call("insight_dismiss", id=visit["id"])
    return visit.url("review", done="dismissed")


@action
def describe(visit: Visit) -> str:
    stored = visit.call(
        "memory_store", content=visit["content"], canonicalKey=visit["key"], shared=bool(visit["shared"])
    )
    return visit.url("lanes", done=_saved(stored))


@action
def move(visit: Visit) -> str:
    visit.call("lane_set", lookup=visit["id"], lane=visit["lane"])
    return visit.url("lanes", done="saved")


@action
def write(visit: Visit) -> str:
    fields = {name: visit[name] for name in ("topic", "title", "content", "slug", "draft")}
    written = visit.call("wiki_write", tags=visit.words("tags"), shared=bool(visit["shared"]), **fields)
    return visit.url("article", id=written.get("id"), done=_saved(written))


@action
def link(visit: Visit) -> str:
    visit.call("graph_link", subject=visit["subject"], relation=visit["relation"], object=visit["object"])
    return visit.url("graph", entity=visit["subject"], done="saved")


@action
def issue(visit: Visit) -> Json:
    scopes = visit.words("scopes") or None
    return visit.call("key_create", name=visit["name"], permission=visit["permission"], scopes=scopes)


@action
def revoke(visit: Visit) -> str:
    visit.call("key_revoke", id=visit["id"])
    return visit.url("keys", done="revoked")


def _forget(visit: Visit, *, purge: bool = False) -> Json:
    result = visit.call("memory_forget", lookup=visit["id"], purge=purge)
    if not result["deleted"]:
        raise AnchorError("not_found", "Nothing was removed: it is gone already, or not yours to remove.")
    return result


def _saved(result: Json) -> str:
    return "masked" if result["masked"] else "saved"
