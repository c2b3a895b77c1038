// Anchor beside another memory plugin, whose tools merge these results into their own.

/** @param {import("./index.js").Plugin} plugin */
export function registerSupplement({ api, backend }) {
  // The host does not say who is asking, so only shared rows are read, with the default agent's key.
  const read = (name, args) => backend.request("read_shared", { name, args });
  api.registerMemoryCorpusSupplement({
    async search({ query, maxResults }) {
      const { results } = await read("memory_search", { query, maxResults, corpus: "all" });
      return results.map((hit) => ({ ...hit, corpus: "anchor", provenanceLabel: "Anchor" }));
    },
    async get({ lookup, fromLine, lineCount }) {
      const { status, path, text, from, lines } = await read("memory_get", { lookup, fromLine, lineCount });
      return status === "ok" ? { corpus: "anchor", path, content: text, fromLine: from, lineCount: lines } : null;
    },
  });
}
