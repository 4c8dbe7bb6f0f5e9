import { readSetting } from "../mask/setting.ts";
import type { Env, Need } from "../mask/setting.ts";
import { addSecret, base64Forms } from "../util/secrets.ts";

/** Gives the values of all secrets among `needs`, since one mask's upstream may quote another's. */
export function secretsReader(needs: readonly Need[]): (env: Env) => ReadonlySet<string> {
  const names = [...new Set(needs.flatMap(({ kind, name }) => (kind === "secret" ? name : [])))];
  let values: unknown[] = [];
  let secrets = new Set<string>();
  return (env) => {
    if (names.every((name, at) => env[name] === values[at])) return secrets;
    values = names.map((name) => env[name]);
    secrets = new Set();
    for (const name of names)
      addSecret(secrets, readSetting({ kind: "secret", name, fallback: "" }, env));
    for (const form of [...secrets].flatMap(base64Forms)) secrets.add(form);
    return secrets;
  };
}
