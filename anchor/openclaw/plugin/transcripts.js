// Reading the host's transcripts, which it keeps in SQLite.

const RECENT_SESSIONS = 10;

/** @typedef {{agentId: string, sessionKey: string, sessionId: string}} Session */

// Loaded on first use: they are large, and commands such as `openclaw status` never need them.
const reader = () => import("openclaw/plugin-sdk/session-transcript-runtime");
const catalog = () => import("openclaw/plugin-sdk/memory-core-host-engine-sessions");

/**
 * The messages after `cursor`, a page at a time.
 * @param {Session} session
 * @param {string | undefined} cursor
 * @returns {AsyncGenerator<{entries: object[], cursor: string | undefined}>}
 */
export async function* pagesAfter(session, cursor) {
  const { readSessionTranscriptVisibleMessageDelta: read } = await reader();
  for (let maxBytes, more = true; more;) {
    /** @type {any} */
    const page = await read({ ...session, cursor, maxBytes });
    if (page.kind === "missing") return;
    if (page.kind === "unavailable") throw new Error(`The transcript cannot be read yet: ${page.reason}.`);
    // "reset" means that the host rewrote the transcript, and gives the cursor of its start.
    [cursor, maxBytes, more] = [page.cursor, page.requiredBytes, page.kind === "reset" || page.hasMore];
    if (!page.entries?.length) continue;
    yield { entries: page.entries.filter(({ role }) => role === "user" || role === "assistant"), cursor };
  }
}

/**
 * An agent's conversations with people, past ones included, newest first.
 * @param {string} agentId
 * @returns {Promise<Session[]>}
 */
export async function conversationsOf(agentId) {
  const { listSessionTranscriptCorpusEntriesForAgent: list } = await catalog();
  return (await list(agentId, { includeRetainedSqlite: true, includeContentRevision: false }))
    .filter((entry) => entry.transcriptSource === "sqlite" && entry.sessionKind === "interactive")
    .sort((a, b) => b.updatedAtMs - a.updatedAtMs)
    .map(({ sessionKey, sessionId }) => ({ agentId, sessionKey, sessionId }));
}

/**
 * The key of the one recent conversation that holds a message.
 * @param {string} agentId
 * @param {any} message
 */
export async function findSessionOf(agentId, message) {
  const { readVisibleSessionTranscriptMessageEntries: read } = await reader();
  const isIt = (entry) => entry.role === message?.role && entry.message.timestamp === message.timestamp;
  const keys = [];
  for (const session of (await conversationsOf(agentId)).slice(0, RECENT_SESSIONS)) {
    if ((await read(session)).some(isIt)) keys.push(session.sessionKey);
  }
  return keys.length === 1 ? keys[0] : undefined;
}
