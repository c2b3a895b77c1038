// Secret references in the plugin's options.

/**
 * The gateway resolves secret references itself, but one-shot commands hand them over as they are written.
 * @param {any} value the options, or the part of them at `path`
 * @param {object} config
 * @returns {Promise<any>}
 */
export async function withSecrets(value, config, path = "plugins.entries.anchor.config") {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  if (!(value.source && value.id)) {
    const resolve = async ([name, part]) => [name, await withSecrets(part, config, `${path}.${name}`)];
    return Object.fromEntries(await Promise.all(Object.entries(value).map(resolve)));
  }
  const { resolveConfiguredSecretInputString } = await import("openclaw/plugin-sdk/secret-input-runtime");
  const found = await resolveConfiguredSecretInputString({ config, env: process.env, value, path });
  if (found.value === undefined) throw new Error(`The secret at ${path} could not be read.`);
  return found.value;
}
