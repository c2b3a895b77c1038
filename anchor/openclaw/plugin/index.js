// Anchor's OpenClaw plugin. It reports what the host knows to a Python child; every decision is made there or in SQL.

import { Backend } from "./backend.js";
import { registerCapability, registerCommands } from "./capability.js";
import { Capture, registerCapture } from "./capture.js";
import { registerModel } from "./model.js";
import { registerRecall } from "./recall.js";
import { withSecrets } from "./secrets.js";
import { registerSupplement } from "./supplement.js";
import { registerTools } from "./tools.js";
import { conversationsOf, pagesAfter } from "./transcripts.js";
import { registerTurns, Turns } from "./turns.js";

/**
 * @typedef {(event: any, ctx: any) => unknown} Hook
 * @typedef {Record<string, any> & {on: (name: string, hook: Hook, options?: object) => void}} Api of the host
 * @typedef {Record<string, any>} Options as in `anchor.openclaw.options`, with the defaults filled in
 * @typedef {"error" | "warning" | "info" | "debug"} Level
 * @typedef {object} Plugin
 * @property {Api} api
 * @property {Options} options
 * @property {(level: Level, text: string) => void} log
 * @property {Backend} backend
 * @property {Capture} capture
 * @property {Turns} turns
 * @property {typeof conversationsOf} conversationsOf
 * @property {typeof pagesAfter} pagesAfter
 * @property {typeof withSecrets} withSecrets
 * @typedef {{copies: Plugin[], backend: Backend, capture: Capture}} Common to the copies with the same options
 */

const LEVELS = ["off", "error", "warning", "info", "debug"];

/**
 * The host evaluates this module several times in one process, and mixes the hooks and tools of the copies.
 * @type {{turns: Turns, byOptions: Map<string, Common>}}
 */
const shared = (globalThis[Symbol.for("anchor.plugin")] ??= { turns: new Turns(), byOptions: new Map() });

/**
 * @param {Api} api
 * @returns {Plugin}
 */
function join(api) {
  const options = api.pluginConfig;
  const loudest = LEVELS.indexOf(options.debug ? "debug" : options.logLevel);
  /** @type {Plugin["log"]} */
  const log = (level, text) => {
    // The gateway hides its own debug level by default, and whoever set ours wants to see it.
    const method = { error: "error", warning: "warn", info: "info", debug: "info" }[level];
    if (LEVELS.indexOf(level) <= loudest) api.logger[method](`anchor: ${text}`);
  };
  const key = JSON.stringify(options);
  /** @type {() => Plugin} */
  const current = () => copies.at(-1) ?? plugin;
  const common = shared.byOptions.get(key) ?? {
    copies: [],
    backend: new Backend(current),
    capture: new Capture(current),
  };
  shared.byOptions.set(key, common);
  /** @type {Common} */
  const { copies, backend, capture } = common;
  // What is shared outlives this copy, whose files a reload deletes. So code that imports the SDK goes with the copy.
  const usingSdk = { conversationsOf, pagesAfter, withSecrets };
  const plugin = { api, options, log, backend, capture, turns: shared.turns, ...usingSdk };
  copies.push(plugin);
  api.lifecycle.onDispose(() => {
    copies.splice(copies.indexOf(plugin), 1);
    if (copies.length > 0) return;
    shared.byOptions.delete(key);
    backend.close();
  });
  return plugin;
}

export default {
  id: "anchor",
  name: "Anchor",
  /** @param {Api} api */
  register(api) {
    const isSupplement =
      api.pluginConfig?.allowDefaultCorpusSupplement && api.config?.plugins?.slots?.memory !== "anchor";
    if (!isSupplement) registerCommands(api, () => join(api));
    if (api.registrationMode === "cli-metadata") return;
    const plugin = join(api);
    if (isSupplement) return registerSupplement(plugin);
    registerTurns(plugin);
    registerTools(plugin);
    registerRecall(plugin);
    registerCapture(plugin);
    registerModel(plugin);
    registerCapability(plugin);
  },
};
