import json
from urllib.parse import quote

import httpx2
import pytest

from anchor import AnchorError
from tests.support.serving import serving


@pytest.fixture(scope="session")
def http(database_url):
    with (
        serving(database_url, "--max-body-mb", "1") as url,
        httpx2.Client(base_url=url, trust_env=False) as client,
    ):
        yield client


class Holder:
    """Someone with a key. `call` is that of a Memory, over HTTP."""

    def __init__(self, http, made):
        self.http, self.id, self.key = http, made["id"], made["key"]
        self.headers = {"Authorization": f"Bearer {self.key}"}

    def request(self, method, path, headers=None, **options):
        return self.http.request(method, path, headers=self.headers | (headers or {}), **options)

    def call(self, name, arguments=None, caller=None, workspace=None):
        headers = {} if caller is None else {"Anchor-Caller": json.dumps(caller)}
        headers |= {"Anchor-Workspace": quote(workspace)} if workspace else {}
        reply = self.request("POST", f"/v1/{name}", headers, json=arguments or {})
        if reply.is_error:
            raise AnchorError(**reply.json()["error"])
        return reply.json()


@pytest.fixture
def holder(http, memory):
    """Makes a key to the workspace of `memory`, or through another `maker`."""

    def make(permission="write", maker=memory, **options):
        return Holder(http, maker.call("key_create", {"permission": permission, **options}))

    return make
