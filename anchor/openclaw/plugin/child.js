// The Python child and the JSON lines that pass to and from it.

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";

const PING_TIMEOUT_MS = 30_000;

/** @typedef {{timeoutMs?: number, background?: boolean}} Wait `background` lets the host exit meanwhile. */

/** @param {string} message */
const unavailable = (message) => Object.assign(new Error(message), { code: "unavailable" });

export class Child {
  /** @type {Map<number, (reply: {result?: any, error?: Error}) => void>} */
  #waiting = new Map();
  #lastId = 0;
  #process;
  alive = true;

  /**
   * @param {import("./index.js").Options} options
   * @param {(level: import("./index.js").Level, text: string) => void} log
   */
  constructor({ python, home }, log) {
    // The agent writes files, so no folder of its own may be searched for modules: -P keeps the
    // working directory off the path, and -E ignores a PYTHONPATH that names it.
    const child = spawn(python, ["-P", "-E", "-m", "anchor.openclaw.bridge"], {
      cwd: homedir(),
      env: home ? { ...process.env, ANCHOR_HOME: home } : process.env,
    });
    let lastWords = "";
    createInterface(child.stderr).on("line", (line) => log("warning", (lastWords = line)));
    createInterface(child.stdout).on("line", (line) => {
      // A sitecustomize or a wrapper script can print before the bridge owns the stream.
      if (!line.startsWith('{"id"') || !line.endsWith("}")) return log("debug", line);
      const { id, result, error } = JSON.parse(line);
      this.#waiting.get(id)?.({ result, error: error && Object.assign(new Error(error.message), error) });
    });
    /** @param {string} cause */
    const ended = (cause) => {
      this.alive = false;
      const error = unavailable(`Anchor's process (${python}) stopped: ${cause}. Run \`anchor doctor\`.`);
      for (const settle of this.#waiting.values()) settle({ error });
    };
    child.on("error", (error) => ended(error.message));
    child.on("exit", (code, signal) => setImmediate(ended, signal ?? (lastWords || `exit code ${code}`)));
    child.stdin.on("error", () => {}); // the exit that follows says more
    /** @type {any[]} The pipes are sockets, unless the spawn failed. */
    const handles = [child, child.stdin, child.stdout, child.stderr];
    for (const handle of handles) handle.unref?.();
    this.#process = child;
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {Wait} [wait]
   * @returns {Promise<any>}
   */
  request(method, params, { timeoutMs = 30_000, background = false } = {}) {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      const timer = setTimeout(() => {
        settle({ error: unavailable(`Memory did not answer in ${timeoutMs} ms. Run \`anchor doctor\`.`) });
        if (method === "ping") this.#process.kill("SIGKILL");
        else this.request("ping", {}, { timeoutMs: PING_TIMEOUT_MS, background: true }).catch(() => {});
      }, timeoutMs);
      if (background) timer.unref();
      /** @param {{result?: any, error?: Error}} reply */
      const settle = ({ result, error }) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        if (error) reject(error);
        else resolve(result);
      };
      this.#waiting.set(id, settle);
      this.#process.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    });
  }

  /** The child finishes what it was asked, then exits. */
  close() {
    this.alive = false;
    this.#process.stdin.end();
  }
}
