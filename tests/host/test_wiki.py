import json

from tests.host.host import GUEST

OTHER_WIKI = """export default { id: "almanac", register(api) { api.registerMemoryCorpusSupplement({
  search: async () => [{ corpus: "wiki", path: "almanac/figs.md", score: 7, snippet: "Figs like chalk" }],
  get: async ({ lookup }) => lookup.startsWith("almanac/") && { path: lookup, content: "All about chalk", fromLine: 1, lineCount: 1 },
}) } };"""  # noqa: E501


def test_the_owner_alone_gets_another_plugins_corpus(host, database_url, tmp_path):
    (folder := tmp_path / "almanac").mkdir()
    manifest = {"id": "almanac", "activation": {"onStartup": True}, "configSchema": {"type": "object"}}
    package = {"name": "almanac", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
    (folder / "openclaw.plugin.json").write_text(json.dumps(manifest))
    (folder / "package.json").write_text(json.dumps(package))
    (folder / "index.js").write_text(OTHER_WIKI)
    host.add_anchor(databaseUrl=database_url, extraTools=["wiki_write"])
    host.add_telegram()
    host.config["plugins"]["allow"].append("almanac")
    host.config["plugins"]["load"]["paths"].append(str(folder))
    host.start()

    host.invoke("wiki_write", topic="garden", title="Figs", content="Prune in March.", shared=True)
    hits = host.invoke("memory_search", query="figs", corpus="wiki")["results"]
    assert [hit["path"] for hit in hits] == ["wiki/garden/figs.md", "almanac/figs.md"]
    assert host.invoke("memory_get", path="almanac/figs.md")["text"] == "All about chalk"

    host.model.script("Look in the wiki", ("memory_search", {"query": "figs", "corpus": "wiki"}))
    seen = host.chat(GUEST, "Look in the wiki").everything
    assert "Prune in March" in seen
    assert "chalk" not in seen
