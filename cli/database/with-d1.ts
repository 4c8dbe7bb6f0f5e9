import { constants, cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { migrate } from "../local/migrations.ts";
import { endChildrenWithUs } from "../local/reaper.ts";
import type { Worker } from "../project/config.ts";
import { fromWrangler } from "../toolchain.ts";

export type D1Entry = Worker["config"]["d1_databases"][number];

export interface D1 {
  rows(query: string, ...values: unknown[]): Promise<unknown[][]>;
}

// One request for each query is many times faster than miniflare's proxy of the binding.
const RELAY = `export default {
  async fetch(request, env) {
    const { binding, query, values } = await request.json();
    const rows = env[binding].prepare(query).bind(...values).raw();
    return rows.then((all) => Response.json(all), (error) => new Response(error.message, { status: 400 }));
  },
};`;

/**
 * Opens a copy of a local D1 database, as the next `dev` would find it: with its new migrations.
 * The database itself does not change, and a `dev` that is running is not disturbed.
 */
export async function withD1<Result>(
  root: string,
  entry: D1Entry,
  use: (db: D1) => Promise<Result>,
): Promise<Result> {
  const { binding, preview_database_id, database_id } = entry;
  const stored = join(root, ".wrangler/state/v3/d1");
  const copy = mkdtempSync(join(tmpdir(), "toolmask-d1-"));
  if (existsSync(stored))
    cpSync(stored, join(copy, "d1"), { recursive: true, mode: constants.COPYFILE_FICLONE });
  endChildrenWithUs();
  const { Miniflare, convertV4MiniflareOptions } = fromWrangler("miniflare");
  const d1Databases = { [binding]: preview_database_id ?? database_id ?? binding };
  const modules = [{ type: "ESModule" as const, path: "d1.js", contents: RELAY }];
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      host: "127.0.0.1",
      port: 0,
      cf: false,
      telemetry: { enabled: false },
      resourcePersistencePath: copy,
      workers: [{ name: "d1", modules, d1Databases }],
    }),
  );
  try {
    const worker = { name: binding, service: "d1", config: { d1_databases: [entry] } };
    await migrate(miniflare, root, worker as Worker);
    return await use({
      async rows(query, ...values) {
        const body = JSON.stringify({ binding, query, values });
        const answer = await miniflare.dispatchFetch("http://localhost", { method: "POST", body });
        if (!answer.ok) throw new Error(await answer.text());
        return (await answer.json()) as unknown[][];
      },
    });
  } finally {
    await miniflare.dispose();
    rmSync(copy, { recursive: true, force: true });
  }
}
