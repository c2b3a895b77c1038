"""The five ways to call an operation, each as a function from its name and input to its result."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import psycopg
from pydantic.alias_generators import to_snake

from anchor.database import REVISION
from anchor.json_data import Json
from anchor.openclaw.tools import EXTRA_TOOLS, TOOLS
from anchor.operations import OPERATIONS
from anchor.operations.statement import sql_arguments, statement
from bench.lab import USER, Lab

Call = Callable[[str, Json], Json | None]
"""Gives None for an operation that the interface does not offer."""


@contextmanager
def sql(lab: Lab, workspace: str) -> Iterator[Call]:
    def call(name: str, given: Json) -> Json:
        arguments = sql_arguments({to_snake(key): value for key, value in given.items()})
        query = statement(name, OPERATIONS[name].rows, tuple(arguments))
        (((result, _),),) = connection.execute(query, [USER, workspace, None, REVISION, *arguments.values()])
        return dict(result)

    with psycopg.connect(lab.url, autocommit=True, prepare_threshold=None) as connection:
        yield call


@contextmanager
def api(lab: Lab, workspace: str) -> Iterator[Call]:
    with lab.connect(workspace) as memory:
        yield memory.call


@contextmanager
def http(lab: Lab, workspace: str) -> Iterator[Call]:
    def call(name: str, given: Json) -> Json:
        connection.request("POST", f"/v1/{name}", json.dumps(given), {"Authorization": f"Bearer {key}"})
        return _checked(json.load(connection.getresponse()))

    with lab.connect(workspace) as memory, serving(lab) as port:
        key = memory.call("key_create", {"permission": "admin"})["key"]
        connection = HTTPConnection("127.0.0.1", port)
        yield call


@contextmanager
def plugin(lab: Lab, workspace: str) -> Iterator[Call]:
    """The plugin's child over its pipe, which is all of a call but the host's own time."""

    def ask(method: str, **params: object) -> Json:
        assert child.stdin
        assert child.stdout
        print(json.dumps({"id": 1, "method": method, "params": params}), file=child.stdin, flush=True)
        return _checked(json.loads(child.stdout.readline()))

    def call(name: str, given: Json) -> Json | None:
        if name == "memory_snapshot":
            return ask("snapshot")
        if name == "recall_context":
            facts = {"sessionId": given["session"]}
            return ask("recall", facts=facts, prompt=given["prompt"], earlier=[], liveSince=0)
        return ask("tool", name=name, args=given)["result"] if name in TOOLS | EXTRA_TOOLS else None

    command = [sys.executable, "-m", "anchor.openclaw.bridge"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=lab.environment(), stdin=pipe, stdout=pipe, text=True) as child:
        options = {"identity": {"externalId": USER}, "bankId": workspace, "extraTools": list(EXTRA_TOOLS)}
        ask("configure", options=options, host={"agents": {"defaults": {"workspace": str(lab.folder)}}})
        yield call


@contextmanager
def cli(lab: Lab, workspace: str) -> Iterator[Call]:
    yield lambda name, given: json.loads(run_anchor(lab, workspace, "call", name, json.dumps(given)))


INTERFACES: dict[str, Callable[[Lab, str], AbstractContextManager[Call]]] = {
    "SQL": sql,
    "API": api,
    "HTTP": http,
    "plugin": plugin,
    "CLI": cli,
}


def run_anchor(lab: Lab, workspace: str, *arguments: str, mode: str = "keyword") -> str:
    command = [
        str(Path(sys.executable).with_name("anchor")),
        "--user",
        USER,
        "--workspace",
        workspace,
        *arguments,
    ]
    return subprocess.check_output(command, env=lab.environment(mode), text=True)


@contextmanager
def serving(lab: Lab) -> Iterator[int]:
    """Gives the port of an `anchor serve`."""
    command = [sys.executable, "-m", "anchor", "serve", "--port", "0", "--rate-limit", "1000000/second"]
    with subprocess.Popen(command, env=lab.environment(), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield int(process.stdout.readline().rpartition(":")[2])
        finally:
            process.terminate()


def _checked(reply: Json) -> Json:
    if "error" in reply:
        raise RuntimeError(reply["error"])
    return reply
