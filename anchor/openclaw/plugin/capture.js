// Hooks only say when to look. What is stored is read from the transcript, after a cursor that the database keeps.

// The first start may download PostgreSQL and import years of files.
const PATIENT = { timeoutMs: 3_600_000, background: true };
const LONGEST_HOLD_MS = 20_000;

/** @typedef {import("./transcripts.js").Session} Session */

export class Capture {
  #plugin;
  /** @type {Map<string, {session: Session, turns: number}>} Sessions with turns that are not yet stored. */
  #behind = new Map();
  /** @type {Map<string, Promise<void>>} */
  #reading = new Map();
  #retrying = false;
  /** @type {Promise<unknown> | undefined} */
  #caughtUp;
  /** Only a gateway lives long enough to gather a batch of turns. */
  inGateway = false;

  /** @param {() => import("./index.js").Plugin} plugin */
  constructor(plugin) {
    this.#plugin = plugin;
  }

  /**
   * Stores what is new in a session. Never fails: what could not be stored is tried again later.
   * @param {Session} session
   * @param {number} [batch] wait until this many turns have gathered
   */
  async soon({ agentId, sessionKey, sessionId }, batch = 1) {
    const { backend, log } = this.#plugin();
    if (!agentId || !sessionKey || !sessionId) return;
    const session = { agentId, sessionKey, sessionId };
    const turns = (this.#behind.get(sessionId)?.turns ?? 0) + 1;
    this.#behind.set(sessionId, { session, turns });
    if (turns < batch) return;
    try {
      await this.now(session);
    } catch (error) {
      log("error", `A turn is not stored yet, and will be tried again. ${error.message}`);
      if (this.#retrying) return;
      this.#retrying = true;
      void backend.persist(() => this.drain()).finally(() => (this.#retrying = false));
    }
  }

  /**
   * Stores what is new in a session, or fails.
   * @param {import("./turns.js").Facts} session
   */
  async now({ agentId, sessionKey, sessionId }) {
    if (!this.#plugin().options.autoRetain || !sessionId) return;
    const read = () => this.#read({ agentId, sessionKey, sessionId });
    const reading = (this.#reading.get(sessionId) ?? Promise.resolve()).then(read, read);
    this.#reading.set(sessionId, reading);
    await reading.finally(() => this.#reading.get(sessionId) === reading && this.#reading.delete(sessionId));
  }

  /** @param {Session} session */
  async #read(session) {
    const { backend, log, pagesAfter } = this.#plugin();
    const noted = this.#behind.get(session.sessionId);
    let { wanted, cursor, turn } = await backend.request("bookmark", { facts: session });
    for await (const page of wanted ? pagesAfter(session, cursor) : []) {
      const result = await backend.request("capture", { facts: session, turn, ...page });
      turn = result.turn;
      log("debug", `Stored ${result.stored} messages of ${session.sessionKey}.`);
    }
    if (this.#behind.get(session.sessionId) === noted) this.#behind.delete(session.sessionId);
  }

  /** Stores every session that is behind. One that fails does not hold up the others. */
  async drain() {
    /** @type {(Error & {code?: string}) | undefined} */
    let failure;
    for (const { session } of this.#behind.values()) {
      await this.now(session).catch((error) => (failure = error));
      if (failure?.code === "unavailable") break;
    }
    if (failure) throw failure;
  }

  /** Once in a process: the files, the history from before Anchor, and the turns that a crash left out. */
  catchUp() {
    return (this.#caughtUp ??= this.#plugin().backend.persist(async () => {
      const { api, backend, conversationsOf, options } = this.#plugin();
      for (const agentId of await backend.request("agents", {}, PATIENT)) {
        await backend.request("import_notes", { facts: { agentId } }, PATIENT);
        if (!options.autoRetain) continue;
        for (const session of await conversationsOf(agentId)) {
          if (!this.#behind.has(session.sessionId))
            this.#behind.set(session.sessionId, { session, turns: 0 });
        }
        const stateDir = api.runtime.state.resolveStateDir(process.env);
        await backend.request("import_transcripts", { facts: { agentId }, stateDir }, PATIENT);
      }
      await this.drain();
    }));
  }
}

/** @param {import("./index.js").Plugin} plugin */
export function registerCapture({ api, options, capture, backend, log }) {
  api.registerService({
    id: "anchor",
    start() {
      capture.inGateway = true;
      void capture.catchUp();
    },
    stop: () => capture.drain().catch((error) => log("warning", `Left for the next start. ${error.message}`)),
  });
  // The earliest sign of a turn: without a gateway, memory can start while the host prepares the prompt.
  api.on("before_model_resolve", () => void capture.catchUp());
  api.on("agent_end", async (_, ctx) => {
    await capture.soon(ctx, capture.inGateway ? options.retainEveryNTurns : 1);
    if (!backend.isUp) return;
    if (!capture.inGateway) await holdExitFor(capture.catchUp());
    await backend.request("import_notes", { facts: { agentId: ctx.agentId } }).catch(() => {}); // or next turn
  });
  for (const hook of ["before_compaction", "before_reset", "session_end"]) {
    // The host keeps the transcript through all three, so it need not wait for us.
    api.on(hook, (_, ctx) => void capture.soon(ctx));
  }
}

/**
 * Keeps a one-shot command alive for background work. What it does not finish, the next run takes up.
 * @param {Promise<unknown>} work
 */
async function holdExitFor(work) {
  let timer;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, LONGEST_HOLD_MS)))]);
  clearTimeout(timer);
}
