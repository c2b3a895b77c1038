// The model's memory tools, and the guard on its file tools.

import { readFileSync } from "node:fs";

import { withSupplements } from "./supplements.js";

const MAY_TOUCH_NOTES = /MEMORY\.md|memory[\\/]|\.openclaw-repair/i;

/** @param {import("./index.js").Plugin} plugin */
export function registerTools(plugin) {
  const { api, options, backend, capture, turns, log } = plugin;
  const { always, extra } = JSON.parse(readFileSync(new URL("tools.json", import.meta.url), "utf8"));
  for (const tool of [...always, ...extra.filter(({ name }) => options.extraTools?.includes(name))]) {
    const factory = (ctx) => {
      const currentFacts = turns.offerTools(ctx);
      return {
        ...tool,
        catalogMode: "direct-only",
        execute: (_, args) => call(tool.name, args ?? {}, currentFacts(), ctx.sandboxed),
      };
    };
    api.registerTool(factory, { name: tool.name });
  }

  /**
   * @param {string} name
   * @param {object} args
   * @param {import("./turns.js").Facts} facts
   * @param {boolean} [sandboxed]
   */
  async function call(name, args, facts, sandboxed) {
    if (name === "memory_forget") {
      // A message that is stored only afterwards would bring the forgotten words back.
      await Promise.all([capture.now(facts), capture.drain()]).catch((error) => log("error", error.message));
    }
    const own = await backend.request("tool", { facts, name, args });
    const details = await withSupplements(plugin, { name, args, facts, sandboxed }, own);
    return { content: [{ type: "text", text: JSON.stringify(details) }], details };
  }

  // The files in the workspace are the owner's. What others write there goes to their own memory instead.
  api.on("before_tool_call", async ({ toolName, params }, { sessionKey, runId }) => {
    const facts = runId && turns.latest(sessionKey); // the operator's direct calls have no run
    if (!facts || toolName.startsWith("memory_") || !MAY_TOUCH_NOTES.test(JSON.stringify(params))) return;
    const blockReason = await backend.request(
      "guard",
      { facts, tool: toolName, args: params },
      { timeoutMs: 10_000 },
    );
    if (blockReason) return { block: true, blockReason };
  });

  // No other hook follows a flush. If this import fails, the next turn repeats it.
  api.on("after_tool_call", async ({ params }, { agentId }) => {
    if (MAY_TOUCH_NOTES.test(params?.path))
      await backend.request("import_notes", { facts: { agentId } }).catch(() => {});
  });
}
