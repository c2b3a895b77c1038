// Secret references in the plugin's options.

/**
 * The gateway resolves secret references itself, but one-shot commands hand them over as they are written.
 * @param {import("./index.js").Options} options
 * @param {object} config
 * @returns {Promise<import("./index.js").Options>}
 */
export async function withSecrets(options, config) {
  /** @type {(value: unknown, name: string) => Promise<unknown>} */
  const resolve = async (value, name) => {
    if (typeof value !== "object" || value === null) return value;
    const { resolveConfiguredSecretInputString } = await import("openclaw/plugin-sdk/secret-input-runtime");
    const path = `plugins.entries.anchor.config.${name}`;
    const found = await resolveConfiguredSecretInputString({ config, env: process.env, value, path });
    if (found.value === undefined) throw new Error(`The secret at ${path} could not be read.`);
    return found.value;
  };
  const { apiKey, apiKeys = {}, databaseUrl, embeddingsKey, llmKey, postgres } = options;
  const keys = Object.entries(apiKeys).map(async ([id, key]) => [id, await resolve(key, `apiKeys.${id}`)]);
  return {
    ...options,
    apiKeys: Object.fromEntries(await Promise.all(keys)),
    apiKey: await resolve(apiKey, "apiKey"),
    databaseUrl: await resolve(databaseUrl, "databaseUrl"),
    embeddingsKey: await resolve(embeddingsKey, "embeddingsKey"),
    llmKey: await resolve(llmKey, "llmKey"),
    postgres: postgres && { ...postgres, password: await resolve(postgres.password, "postgres.password") },
  };
}
