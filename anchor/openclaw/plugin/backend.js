// One way to memory for every copy of the plugin in a process.

import { setTimeout as sleep } from "node:timers/promises";
import { Child } from "./child.js";

const RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15_000;

/** Refusals of one request. Any other failure means that memory as a whole is out of order. */
const REFUSALS = ["invalid_input", "too_large", "forbidden", "not_found", "conflict"];

export class Backend {
  /** @type {Child | undefined} */
  #child;
  /** @type {object | undefined} The host's configuration as the child last heard it. */
  #told;
  #down = false;
  #closed = false;
  #plugin;

  /** @param {() => import("./index.js").Plugin} plugin gives a copy that the host has not retired */
  constructor(plugin) {
    this.#plugin = plugin;
  }

  /**
   * @param {string} method
   * @param {object} [params]
   * @param {import("./child.js").Wait} [wait]
   */
  async request(method, params = {}, wait = {}) {
    const { api, log, options: written, withSecrets } = this.#plugin();
    const config = api.runtime.config.current();
    const options = await withSecrets(written, config);
    if (!this.#child?.alive) [this.#child, this.#told] = [new Child(options, log), undefined];
    if (this.#told !== config) {
      this.#told = config;
      const { agents, bindings, channels, commands, memory, session, tools } = config;
      const host = { agents, bindings, channels, commands, memory, session, tools };
      // The child configures itself before it reads on, and repeats a failure to every later request.
      this.#child.request("configure", { options, host }, { background: true }).catch(() => {});
    }
    return this.#child.request(method, params, wait);
  }

  /**
   * For what a turn can do without: nothing if memory fails, is late, or has not yet recovered.
   * @param {string} method
   * @param {object} params
   * @param {number} deadline on the clock of `performance.now`
   */
  async optional(method, params, deadline) {
    const timeoutMs = Math.ceil(deadline - performance.now());
    if (this.#down || timeoutMs <= 0) return undefined;
    try {
      return await this.request(method, params, { timeoutMs });
    } catch (error) {
      this.#plugin().log("error", `This turn goes without memory. ${error.message}`);
      if (!this.#down && !REFUSALS.includes(error.code)) void this.#recover(method, params);
    }
  }

  /**
   * Only the request that failed can show that the fault is over: a database may answer a ping and hang on it.
   * @param {string} method
   * @param {object} params
   */
  async #recover(method, params) {
    this.#down = true;
    await this.persist(() => this.request(method, params, { background: true }));
    this.#down = false;
    this.#plugin().log("info", "Memory is back.");
  }

  /**
   * Repeats `attempt`, ever more slowly, until it succeeds or is refused.
   * @param {() => Promise<unknown>} attempt
   */
  async persist(attempt) {
    for (let pause = RETRY_MS; !this.#closed; pause = Math.min(pause * 2, LONGEST_RETRY_MS)) {
      try {
        return await attempt();
      } catch (error) {
        if (REFUSALS.includes(error.code)) return this.#plugin().log("error", error.message);
        this.#plugin().log("debug", error.message);
        await sleep(pause, undefined, { ref: false });
      }
    }
  }

  get isUp() {
    return !this.#down;
  }

  close() {
    this.#closed = true;
    this.#child?.close();
  }
}
