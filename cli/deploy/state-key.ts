import { randomBytes } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "../../shared/tooling.ts";
import type { LoadedWorker } from "../project/load.ts";
import { withTemporary } from "./temporary.ts";

const { STATE_KEY } = await load.seal();

/** Whether it hosts the conversations, and has no key yet to encrypt with. */
export function lacksStateKey({ exports, config }: LoadedWorker, secrets: string[]): boolean {
  const names = [...secrets, ...Object.keys(config.vars)];
  return exports.includes("ConversationObject") && !names.includes(STATE_KEY);
}

/** Gives `use` a secrets file with a new key, so that the key goes up in one version with the code. */
export function withNewStateKey(use: (secretsFile: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "toolmask-"));
  return withTemporary(folder, () => {
    const path = join(folder, "secrets.json");
    writeFileSync(path, JSON.stringify({ [STATE_KEY]: randomBytes(32).toString("base64url") }));
    return use(path);
  });
}
