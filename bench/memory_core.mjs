// Indexes a workspace with OpenClaw's built-in memory and times its searches, in process.
// Usage: node memory_core.mjs JOB.json RESULT.json. The imports are internal to the pinned host version.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [jobFile, resultFile] = process.argv.slice(2);
const { host, config, queries, maxResults, passes } = JSON.parse(readFileSync(jobFile, "utf8"));

/** @param {string} file */
const fromHost = (file) => import(pathToFileURL(`${host}/dist/${file}`).href);

/** @param {() => Promise<unknown>} action */
async function timed(action) {
  const start = performance.now();
  const value = await action();
  return { value, milliseconds: performance.now() - start };
}

const core = await fromHost("extensions/memory-core/runtime-api.js");
const { createPluginStateKeyedStore } = await fromHost("plugin-sdk/plugin-state-store-runtime.js");
core.configureMemoryCoreDreamingState((options) => createPluginStateKeyedStore("memory-core", options));
const { manager, error } = await core.getMemorySearchManager({ cfg: config, agentId: "main" });
if (!manager) throw new Error(error);

const indexing = await timed(() => manager.sync({ reason: "cli", force: true }));
const { provider, chunks, dbPath } = manager.status();
if (!chunks || provider !== config.memory.search.provider) {
  throw new Error(`memory-core indexed ${chunks} chunks with provider ${provider}`);
}

let searches = [];
for (let pass = 0; pass < passes; pass++) {
  searches = [];
  for (const query of queries) {
    searches.push(await timed(() => manager.search(query, { maxResults, minScore: 0 })));
  }
}
await manager.close();
writeFileSync(resultFile, JSON.stringify({ indexMs: indexing.milliseconds, dbPath, searches }));
process.exit(0);
