// Other plugins' corpora, such as OpenClaw's own wiki. They know no audiences, so only the owner in private gets them.

const WAIT_MS = 5000;
const DEFAULT_RESULTS = 10;

/**
 * A tool's result, with what the host's corpus supplements add to it.
 * @param {import("./index.js").Plugin} plugin
 * @param {{name: string, args: any, facts: import("./turns.js").Facts, sandboxed?: boolean}} call
 * @param {any} result
 */
export async function withSupplements({ api, backend, log }, { name, args, facts, sandboxed }, result) {
  const searches = name === "memory_search" && ["wiki", "all"].includes(args.corpus);
  if (!searches && !(name === "memory_get" && result.status === "not_found")) return result;
  const { listMemoryCorpusSupplements } = await import("openclaw/plugin-sdk/memory-core-host-runtime-core");
  const others = listMemoryCorpusSupplements().filter(({ pluginId }) => pluginId !== api.id);
  if (others.length === 0 || !(await backend.request("is_owner_in_private", { facts }))) return result;

  const ask = (method, request) =>
    Promise.all(
      others.map(async ({ pluginId, supplement }) => {
        const asker = { agentId: facts.agentId, agentSessionKey: facts.sessionKey, sandboxed };
        const late = new Promise((_, reject) => setTimeout(reject, WAIT_MS, new Error("no answer")).unref());
        try {
          return await Promise.race([supplement[method]({ ...request, ...asker }), late]);
        } catch (error) {
          log("warning", `The corpus of ${pluginId} was left out: ${error.message}`);
        }
      }),
    );

  if (searches) {
    const { query, maxResults = DEFAULT_RESULTS, minScore = 0 } = args;
    const lists = [result.results, ...(await ask("search", { query, maxResults }))];
    // Scores of different engines do not compare, so each takes its turn.
    const ranked = lists.flatMap((hits) => (hits ?? []).map((hit, rank) => ({ hit, rank })));
    const hits = ranked.sort((a, b) => a.rank - b.rank).map(({ hit }) => hit);
    return { ...result, results: hits.filter(({ score }) => score >= minScore).slice(0, maxResults) };
  }
  const { path, from, lines, lookup = path, fromLine = from, lineCount = lines } = args;
  const page = (await ask("get", { lookup, fromLine, lineCount })).find(Boolean);
  if (!page) return result;
  return { status: "ok", text: page.content, path: page.path, from: page.fromLine, lines: page.lineCount };
}
