// MEMORY.md and recalled memories in the prompt. Together they get one deadline a turn.

const SYSTEM_FIELDS = { append: "appendSystemContext", prepend: "prependSystemContext" };
const HOOK_MARGIN_MS = 5000;

/** @param {import("./index.js").Plugin} plugin */
export function registerRecall({ api, options, backend, turns, log }) {
  const timeoutMs = options.recallTimeoutMs + HOOK_MARGIN_MS;
  const systemField = SYSTEM_FIELDS[options.recallInjectionPosition];

  /**
   * @param {string} method
   * @param {string} sessionKey
   * @param {object} params
   * @returns {Promise<string | undefined>}
   */
  async function ask(method, sessionKey, params) {
    const { waiting, ...facts } = turns.latest(sessionKey) ?? {};
    if (!waiting) return; // a run nested in another plugin's hook, for which the host skips ours
    const started = performance.now();
    const deadline = started + options.recallTimeoutMs - waiting.ms;
    const text = await backend.optional(method, { facts, ...params }, deadline);
    waiting.ms += performance.now() - started;
    log(
      "debug",
      `${method}: ${text?.length ?? 0} characters, ${waiting.ms.toFixed(1)} ms into the turn's deadline.`,
    );
    return text || undefined;
  }

  /**
   * @param {{prompt: string, messages: any[]}} event
   * @param {string} sessionKey
   */
  function recall({ prompt, messages }, sessionKey) {
    const live = messages.filter(({ role }) => role === "user" || role === "assistant");
    const prompts = live.filter(({ role }) => role === "user");
    const earlier = prompts.slice(Math.max(0, prompts.length - options.recallContextTurns + 1));
    return ask("recall", sessionKey, { prompt, earlier, liveSince: live[0]?.timestamp ?? Date.now() });
  }

  // MEMORY.md is added here and not as a bootstrap file, since the host does not tell that hook who is speaking.
  api.on(
    "before_prompt_build",
    async (event, { sessionKey }) => {
      const added = { appendSystemContext: await ask("snapshot", sessionKey, {}) };
      const recalled = options.autoRecall && systemField && (await recall(event, sessionKey));
      if (recalled) added[systemField] = [added[systemField], recalled].filter(Boolean).join("\n\n");
      return added;
    },
    { timeoutMs },
  );
  if (!options.autoRecall || systemField) return;
  api.on(
    "before_prompt_build",
    async (event, { sessionKey, toolAuthority }) => {
      if (toolAuthority.allows("memory_search")) return { prependContext: await recall(event, sessionKey) };
    },
    { timeoutMs, requiresToolAuthority: true },
  );
}
