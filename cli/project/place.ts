/** Names a Worker's settings, or a table in them, as the configuration's format does. */
export function placeOf(configPath: string, worker: string, table?: string): string {
  const keys = `env.${worker}${table ? `.${table}` : ""}`;
  return /\.jsonc?$/.test(configPath) ? keys : `[${keys}]`;
}
