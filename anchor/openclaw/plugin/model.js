// Lends the host's model to the child's extractor, which decides what to ask and what to believe.

/** @param {import("./index.js").Plugin} plugin */
export function registerModel({ api, options, backend, log }) {
  if (options.llmUrl !== "host") return;
  let running = false;

  /** @param {object} request */
  const complete = async (request) => {
    try {
      const { text, usage } = await api.runtime.llm.complete(request);
      return { text, tokens: usage?.totalTokens };
    } catch (error) {
      log("warning", `The host's model could not derive memories. ${error.message}`);
    }
  };
  const serve = async () => {
    for (let answer; running; ) {
      const request = await backend.request("host_model", { answer }, { background: true });
      answer = request && (await complete(request));
    }
  };
  api.registerService({
    id: "anchor-model",
    start() {
      running = true;
      void backend.persist(serve);
    },
    stop: () => void (running = false),
  });
}
