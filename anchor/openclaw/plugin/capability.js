// The memory slot: what the host itself asks of its memory plugin, and `openclaw memory`.

const GUIDANCE = {
  memory_search:
    "Search your memory with memory_search before you answer about people, preferences, decisions or " +
    'earlier work (corpus "all" includes past conversations), and read a hit in full with memory_get.',
  memory_store:
    "When you learn something that will still matter next week, save it with memory_store as one " +
    "self-contained fact. Give a fact that can change a canonicalKey, so that the new value replaces the old. " +
    "Do not edit MEMORY.md.",
  memory_edit:
    "When a memory without a key has become wrong, find it with memory_search and correct it with memory_edit.",
  memory_forget: "When asked to forget something, use memory_forget, and do not repeat it.",
};
const FLUSH = { marginTokens: 4000, reserveTokens: 20_000, transcriptBytes: 2 * 1024 * 1024 };
const DREAMING_JOB = "__openclaw_memory_core_short_term_promotion_dream__";

/** @param {import("./index.js").Plugin} plugin */
export function registerCapability(plugin) {
  // memory-core's nightly job outlives it. With nobody to take it, its marker would go to the model as a task.
  plugin.api.on(
    "before_agent_reply",
    ({ cleanedBody }) => (cleanedBody.includes(DREAMING_JOB) ? { handled: true } : undefined),
    { eligibleTriggers: ["cron"] },
  );
  plugin.api.registerMemoryCapability({
    promptBuilder,
    flushPlanResolver,
    deterministicRecallToolName: "memory_search",
    runtime: {
      getMemorySearchManager: (request) =>
        searchManager(plugin, request).then(
          (manager) => ({ manager }),
          (error) => ({ manager: null, error: error.message }),
        ),
      resolveMemoryBackendConfig: () => ({ backend: "builtin" }),
      // Only an owner's or agent's file enters the prompt. MEMORY.md on disk must not: each caller gets their own.
      classifyWorkspaceMemoryPaths: async ({ relativePaths }) =>
        relativePaths.map((relativePath) => ({
          relativePath,
          originClass: /(^|\/)USER\.md$/.test(relativePath) ? "owner" : "untrusted",
        })),
    },
  });
}

/** @param {{availableTools: Set<string>, citationsMode?: string}} request */
function promptBuilder({ availableTools, citationsMode }) {
  const lines = Object.entries(GUIDANCE).flatMap(([tool, line]) => (availableTools.has(tool) ? [line] : []));
  const citing =
    citationsMode === "off"
      ? "Keep memory paths and line numbers out of your replies."
      : "When a result has a citation and the user may want to check it, quote the citation.";
  return lines.length > 0 ? ["## Memory", ...lines, citing, ""] : [];
}

/** @param {{cfg?: any, nowMs?: number, contextWindowTokens?: number}} request */
function flushPlanResolver({ cfg, nowMs = Date.now(), contextWindowTokens = Infinity }) {
  const { compaction, userTimezone } = cfg?.agents?.defaults ?? {};
  const { enabled, model, softThresholdTokens, forceFlushTranscriptBytes } = compaction?.memoryFlush ?? {};
  if (enabled === false) return null;
  const day = new Intl.DateTimeFormat("sv-SE", { timeZone: userTimezone }).format(nowMs);
  const relativePath = `memory/${day}.md`;
  const room = Math.floor(contextWindowTokens / 4);
  const bytes = Number(forceFlushTranscriptBytes);
  return {
    softThresholdTokens: Math.min(softThresholdTokens ?? FLUSH.marginTokens, room),
    reserveTokensFloor: Math.min(FLUSH.reserveTokens, room),
    forceFlushTranscriptBytes: Number.isNaN(bytes) ? FLUSH.transcriptBytes : bytes,
    model,
    relativePath,
    systemPrompt:
      "This turn is for saving notes before the conversation is compacted. Nobody reads the reply.",
    prompt:
      `Pre-compaction memory flush. Append to ${relativePath} the decisions, facts and open tasks from this ` +
      "conversation that are worth keeping, one bullet each, in one write. Then reply NO_REPLY.",
  };
}

/**
 * @param {import("./index.js").Plugin} plugin
 * @param {{agentId: string, purpose?: string}} request
 */
async function searchManager({ backend, turns }, { agentId, purpose }) {
  // Other plugins open a manager during anyone's turn. Unless they name the session, they act for nobody.
  const unnamed = { agentId, anonymous: purpose !== "cli" && purpose !== "status" };
  /** @type {(name: string, args: object, facts?: import("./turns.js").Facts) => Promise<any>} */
  const call = (name, args, facts = unnamed) => backend.request("tool", { facts, name, args });
  const status = await backend.request("manager_status", { facts: unnamed });
  return {
    status: () => status,
    /** @type {(query: string, options?: Record<string, any>) => Promise<object[]>} */
    async search(query, { maxResults, minScore, sessionKey, sources = ["memory"] } = {}) {
      const corpus = sources.length > 1 ? "all" : sources[0];
      const facts = turns.latest(sessionKey);
      const { results } = await call("memory_search", { query, corpus, maxResults, minScore }, facts);
      return results.map((hit) => ({ ...hit, source: hit.corpus === "sessions" ? "sessions" : "memory" }));
    },
    readFile: ({ relPath, from, lines }) => call("memory_get", { path: relPath, from, lines }),
    // Words are always searchable, and the host's doctor would call a missing embedder a fault.
    probeEmbeddingAvailability: async () => ({ ok: true }),
    probeVectorAvailability: async () => status.vector.enabled,
  };
}

/**
 * @param {import("./index.js").Api} api
 * @param {() => import("./index.js").Plugin} join
 */
export function registerCommands(api, join) {
  const description = "Show and search Anchor's memory";
  /**
   * @param {string} name
   * @param {object} args
   * @param {{agent?: string, json?: boolean}} flags
   */
  async function print(name, args, { agent, json }) {
    const params = { facts: { agentId: agent }, name, args, asJson: Boolean(json) };
    process.stdout.write(`${await join().backend.request("command", params, { timeoutMs: 600_000 })}\n`);
  }
  api.registerCli(
    ({ program }) => {
      const memory = program.command("memory").description(description);
      const command = (name, about) =>
        memory
          .command(name)
          .description(about)
          .option("--agent <id>", "Whose memory; the default agent's otherwise")
          .option("--json", "Print JSON");
      command("status", "Counts, the last capture and recall, and warnings")
        .option("--deep", "Accepted for compatibility: the database is always asked")
        .action((flags) => print("memory_status", {}, flags));
      command("index", "Import changed notes, and wait until all is indexed")
        .option("--force", "Accepted for compatibility: the index is never stale")
        .action((flags) => print("sync", {}, flags));
      command("search [query]", "Search as the owner")
        .option("--query <text>", "The query, as an option")
        .option("--corpus <name>", "memory, sessions, daily, wiki or all")
        .option("--max-results <n>", "The most results to show", Number)
        .option("--min-score <x>", "The lowest score to show, from 0 to 1", Number)
        .action((words, { query = words, corpus, maxResults, minScore, ...flags }) =>
          print("memory_search", { query, corpus, maxResults, minScore }, flags),
        );
    },
    { descriptors: [{ name: "memory", description, hasSubcommands: true }] },
  );
}
