import json
import subprocess
import sys

from tests.support.serving import serving


def test_anchor_supplements_the_built_in_memory_through_a_server(host, database_url, memory):
    shared = memory.store("The heron feeds at dawn", shared=True)
    memory.store("The safe is behind the heron painting")
    (keys := host.root / "keys.json").write_text(
        json.dumps(memory.call("key_create", {"permission": "read"}))
    )
    keys.chmod(0o600)
    (host.workspace / "MEMORY.md").write_text("- I keep bees\n")
    with serving(database_url) as url:
        secret = {"source": "file", "provider": "keys", "id": "/key"}
        options = {"serverUrl": url, "apiKeys": {"main": secret}, "allowDefaultCorpusSupplement": True}
        host.config["secrets"] = {
            "providers": {"keys": {"source": "file", "path": str(keys), "mode": "json"}}
        }
        host.config["plugins"]["entries"] = {"anchor": {"config": options}}
        host.save()
        # Only the host can read that secret, so setup is given the key, and the gateway is not.
        shell = host.env | {"ANCHOR_API_KEY_MAIN": json.loads(keys.read_text())["key"]}
        subprocess.run(
            [sys.executable, "-m", "anchor", "setup", "openclaw", "--no-verify"], env=shell, check=True
        )
        host.save = lambda: None  # start on the configuration that setup wrote
        host.start()
        hits = host.invoke("memory_search", query="heron", corpus="all")["results"]
        assert [(hit["corpus"], hit["snippet"]) for hit in hits] == [("anchor", "The heron feeds at dawn")]
        assert "at dawn" in host.invoke("memory_get", path=shared.path, corpus="all")["text"]
    assert (host.workspace / "MEMORY.md").read_text() == "- I keep bees\n"
