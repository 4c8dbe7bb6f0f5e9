import type { Project, Worker } from "../project/config.ts";
import { devVarsFile } from "../project/dev-vars.ts";

type Hyperdrive = Worker["config"]["hyperdrive"][number];

/** Wrangler reads the same name, but from the environment alone. */
export const connectionVariable = (binding: string): string =>
  `CLOUDFLARE_HYPERDRIVE_LOCAL_CONNECTION_STRING_${binding}`;

/** The database that stands behind a Hyperdrive binding on this machine. */
export function localConnection(
  { configPath }: Project,
  worker: Worker,
  { binding, localConnectionString }: Hyperdrive,
): string {
  const name = connectionVariable(binding);
  const { file, values } = devVarsFile(configPath, worker.name);
  const url = process.env[name] || values[name] || localConnectionString;
  if (url && URL.canParse(url)) return url;
  throw new Error(
    `The Hyperdrive binding ${binding} has no valid local database. Put ${name}=postgres://user:password@host/database in ${file}.`,
  );
}
