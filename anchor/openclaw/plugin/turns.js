// What the host tells of a turn, gathered from its hooks and tool contexts so that all of them report the same.

import { findSessionOf } from "./transcripts.js";

const REMEMBERED_SESSIONS = 2000;

/** @typedef {Record<string, any>} Facts as in `anchor.openclaw.bridge.callers.Facts` */

export class Turns {
  /** @type {Map<string, Facts>} */
  #latest = new Map();
  /** @type {Map<string, Facts>} What only tools are told. The host builds them just before the prompt. */
  #offered = new Map();
  /** @type {Map<string, Facts | undefined>} For each subagent, the turn that started it. */
  #spawners = new Map();
  /** @type {Map<string, true>} The jobs that the host's scheduler has started. */
  #jobs = new Map();

  /**
   * @param {any} ctx of a tool factory
   * @returns {() => Facts} the facts when the tool is called
   */
  offerTools(ctx) {
    const { agentId, sessionKey, sessionId, senderIsOwner, sandboxed } = ctx;
    const sender = {
      channel: ctx.messageChannel,
      senderId: ctx.requesterSenderId,
      chatId: ctx.nativeChannelId,
    };
    const own = { agentId, sessionKey, sessionId, senderIsOwner, sandboxed, ...sender };
    if (ctx.conversationReadOrigin === "direct-operator") return () => own;
    remember(this.#offered, sessionKey, own);
    return () => {
      const turn = this.#latest.get(sessionKey);
      return this.#withParent(turn && isSameSender(turn, own) ? turn : own);
    };
  }

  /**
   * @param {any} ctx of `before_prompt_build`
   * @param {Facts} [more]
   */
  begin(ctx, more) {
    const { agentId, sessionKey, sessionId, channel, senderId, chatId, trigger, inputProvenance } = ctx;
    const facts = { agentId, sessionKey, sessionId, channel, senderId, chatId, trigger, inputProvenance };
    const offered = this.#offered.get(sessionKey);
    const { senderIsOwner, sandboxed } = offered && isSameSender(offered, facts) ? offered : {};
    const [, jobId] = /^agent:[^:]+:cron:([^:]+)/.exec(sessionKey) ?? [];
    const run = { provider: ctx.modelProviderId, fromScheduler: this.#jobs.has(jobId) };
    const waiting = { ms: 0 }; // how long memory has held this turn up
    remember(this.#latest, sessionKey, { ...facts, senderIsOwner, sandboxed, ...run, waiting, ...more });
  }

  /**
   * @param {string} childKey
   * @param {string} parentKey
   */
  spawned(childKey, parentKey) {
    remember(this.#spawners, childKey, this.latest(parentKey));
  }

  /** @param {string} jobId */
  scheduled(jobId) {
    remember(this.#jobs, jobId, true);
  }

  /**
   * @param {string} sessionKey
   * @returns {Facts | undefined}
   */
  latest(sessionKey) {
    const turn = this.#latest.get(sessionKey);
    return turn && this.#withParent(turn);
  }

  /**
   * Adds the turn on whose behalf this one runs.
   * @param {Facts} facts
   */
  #withParent(facts) {
    const [, recalledFor] = /^(.+):active-memory:[^:]+$/.exec(facts.sessionKey) ?? [];
    const reportedTo = this.#spawners.get(facts.inputProvenance?.sourceSessionKey);
    if (recalledFor) return { ...facts, parent: this.latest(recalledFor) };
    if (reportedTo && reportedTo.sessionKey === facts.sessionKey) return { ...facts, parent: reportedTo };
    // A message from any other session acts for nobody, not for whoever started this one.
    return facts.inputProvenance ? facts : { ...facts, parent: this.#spawners.get(facts.sessionKey) };
  }
}

/** @param {import("./index.js").Plugin} plugin */
export function registerTurns({ api, turns }) {
  api.on("subagent_spawned", (event, ctx) => turns.spawned(event.childSessionKey, ctx.requesterSessionKey));
  api.on("cron_changed", ({ action, jobId }) => void (action === "started" && turns.scheduled(jobId)));
  api.on(
    "before_prompt_build",
    async ({ messages }, ctx) => {
      turns.begin(ctx);
      if (ctx.trigger !== "memory") return;
      // A flush runs under a key of its own. Only its messages tell which conversation it sums up.
      const prompts = messages.filter((message) => message.role === "user");
      turns.begin(ctx, { flush: { prompts, sessionKey: await findSessionOf(ctx.agentId, messages.at(-1)) } });
    },
    { priority: 1000 },
  );
}

/**
 * @param {Facts} one
 * @param {Facts} other
 */
function isSameSender(one, other) {
  // Without a channel, hooks may name the trigger as one.
  const channel = (/** @type {Facts} */ facts) => (facts.channel === facts.trigger ? undefined : facts.channel);
  return channel(one) === channel(other) && one.senderId === other.senderId;
}

/**
 * @template T
 * @param {Map<string, T>} map
 * @param {string} key
 * @param {T} value
 */
function remember(map, key, value) {
  map.delete(key);
  map.set(key, value);
  const [oldest] = map.keys();
  if (map.size > REMEMBERED_SESSIONS) map.delete(oldest);
}
