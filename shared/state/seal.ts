import { compactDecrypt, CompactEncrypt } from "jose";
import type { Env } from "../mask/setting.ts";

/** A secret of the Worker that hosts the object. */
export const STATE_KEY = "TOOLMASK_STATE_KEY";

let isolateSecret: string | undefined;

/** Encrypts what is stored. */
export class Seal {
  /** Without the Worker's secret, the key ends with the isolate. */
  readonly lasting: boolean;
  readonly #secret: string;

  constructor(env: Env) {
    const secret = env[STATE_KEY] as string | undefined;
    this.lasting = Boolean(secret);
    this.#secret = secret || (isolateSecret ??= crypto.randomUUID() + crypto.randomUUID());
  }

  async encrypt(value: unknown): Promise<string> {
    return new CompactEncrypt(new TextEncoder().encode(JSON.stringify(value)))
      .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
      .encrypt(await this.#key());
  }

  /** `undefined` for text that another key encrypted. */
  async decrypt<Value>(text: string): Promise<Value | undefined> {
    const opened = await compactDecrypt(text, await this.#key()).catch(() => undefined);
    return opened && (JSON.parse(new TextDecoder().decode(opened.plaintext)) as Value);
  }

  async #key(): Promise<Uint8Array> {
    const bytes = new TextEncoder().encode(this.#secret);
    return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  }
}
