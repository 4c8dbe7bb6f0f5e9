import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bridgeOptions, startBridge } from "../../cli/bridge/bridge.ts";
import { files } from "../../masks/files/upstream.ts";
import { connect, HOST_KEYS } from "../support/clients.ts";
import { startModelServer } from "../support/model-server.ts";
import { startWorkers } from "../support/workers.ts";

export const FILES_KEY = "files-key-0123456789abcdef0123456789";

/** The reference filesystem server on a new folder, and a scripted model. */
export async function startFolder() {
  const root = mkdtempSync(join(tmpdir(), "toolmask-files-"));
  const folder = join(root, "folder");
  mkdirSync(folder);
  const checkout = join(import.meta.dirname, "../..");
  const options = bridgeOptions(checkout, files as never, { FILES_FOLDER: folder }, () => {});
  const bridge = await startBridge({ ...options, key: FILES_KEY });
  const model = await startModelServer();
  const open: (() => unknown)[] = [];
  return {
    folder,
    model,
    write: (path: string, content: string | Buffer) => writeFileSync(join(folder, path), content),
    read: (path: string) => readFileSync(join(folder, path), "utf8"),
    /** A shipped Worker in workerd, and a client of it. */
    async serve(worker: string, vars: object = model.vars()) {
      const workers = await startWorkers({
        only: [worker],
        vars: { TOOLMASK_API_KEYS: HOST_KEYS, FILES_URL: bridge.url, FILES_KEY, ...vars },
      });
      open.push(workers.close);
      const client = (version?: string) =>
        connect(workers.url(worker), version, { "x-conversation-id": "one" });
      return { ...(await client()), client, logs: workers.logs };
    },
    async close() {
      await Promise.all([...open, bridge.close, model.close].map(async (close) => close()));
      rmSync(root, { recursive: true });
    },
  };
}

export type Folder = Awaited<ReturnType<typeof startFolder>>;
