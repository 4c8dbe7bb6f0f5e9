import { compactDecrypt, CompactEncrypt } from "jose";
import type { Env } from "../mask/setting.ts";

/** A secret of the Worker that hosts the object. Its successors end in `_2`, `_3` and so on. */
export const STATE_KEY = "TOOLMASK_STATE_KEY";
const NUMBERED = /^TOOLMASK_STATE_KEY(?:_(\d+))?$/;

let isolateSecret: string | undefined;

/** A deployed secret cannot be read back, so a rotation adds a key and moves none. */
function newestFirst(env: Env): string[] {
  const numberOf = (name: string): number => Number(NUMBERED.exec(name)![1] ?? 1);
  return Object.keys(env)
    .filter((name) => NUMBERED.test(name) && env[name])
    .sort((a, b) => numberOf(b) - numberOf(a))
    .map((name) => env[name] as string);
}

async function keyOf(secret: string): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(secret)));
}

/** Encrypts what is stored with the newest key, and decrypts with any. */
export class Seal {
  /** Without the Worker's secret, the key ends with the isolate. */
  readonly lasting: boolean;
  readonly #secrets: string[];

  constructor(env: Env) {
    const secrets = newestFirst(env);
    this.lasting = secrets.length > 0;
    this.#secrets = this.lasting
      ? secrets
      : [(isolateSecret ??= crypto.randomUUID() + crypto.randomUUID())];
  }

  async encrypt(value: unknown): Promise<string> {
    return new CompactEncrypt(new TextEncoder().encode(JSON.stringify(value)))
      .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
      .encrypt(await keyOf(this.#secrets[0]!));
  }

  /** `undefined` for text that another key encrypted. */
  async decrypt<Value>(text: string): Promise<Value | undefined> {
    for (const secret of this.#secrets) {
      const opened = await compactDecrypt(text, await keyOf(secret)).catch(() => undefined);
      if (opened) return JSON.parse(new TextDecoder().decode(opened.plaintext)) as Value;
    }
    return undefined;
  }
}
