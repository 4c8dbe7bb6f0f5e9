import { homedir } from "node:os";
import { basename, sep } from "node:path";
import { isSecretName } from "../../bridge/named-secrets.ts";
import { snake } from "../text.ts";
import type { ServerList } from "./server-list.ts";

type Values = Record<string, string | undefined>;

/** A value of a client's file, with its variables filled in. */
export interface Text {
  value: string;
  /** The variable that gave all of it. */
  variable?: string;
  /** Its owner kept some of it out of the file, so it stays out of the code. */
  filled?: boolean;
  secret?: boolean;
}

export class Unset extends Error {
  readonly variable: string;

  constructor(variable: string) {
    super(`It needs ${variable}. Set that in the environment or in .dev.vars, and import again.`);
    this.variable = variable;
  }
}

export function fromVariable(variable: string, values: Values, fallback?: string): Text {
  const value = values[variable] || fallback;
  if (value === undefined) throw new Unset(variable);
  return { value, variable, filled: true, secret: isSecretName(variable) };
}

function reference(inner: string, list: ServerList, values: Values): Text | undefined {
  const place: Values = {
    workspaceFolder: list.folder,
    workspaceRoot: list.folder,
    CLAUDE_PROJECT_DIR: list.folder,
    workspaceFolderBasename: basename(list.folder),
    userHome: homedir(),
  };
  if (inner === "/" || inner === "pathSeparator") return { value: sep };
  const [, name, fallback] = /^(?:env:)?([a-z_]\w*)(?::-(.*))?$/is.exec(inner) ?? [];
  if (name && Object.hasOwn(place, name)) return { value: place[name]!, filled: true };
  if (name) return fromVariable(name, values, fallback);
  if (/^(command|config|workspaceFolder):/.test(inner))
    throw new Error(`Only the editor can fill in \${${inner}}. Write its value there.`);
  if (!inner.startsWith("input:")) return undefined;
  const id = inner.slice("input:".length);
  const input = list.inputs.find((one) => one.id === id);
  const usual = typeof input?.default === "string" && input.default ? input.default : undefined;
  const text = fromVariable(snake(id).toUpperCase(), values, usual);
  return { ...text, secret: text.secret || input?.password === true };
}

/**
 * Fills in variables as the client does. One that only the server's `own` environment has is left
 * as it is, for a program such as a shell to fill in.
 */
export function expand(text: string, list: ServerList, values: Values, own: object = {}): Text {
  if (list.client === "codex" || list.client === "claude-desktop") return { value: text };
  const parts: Text[] = [];
  const value = text.replace(
    /\$\{([^}]+)\}|\$([a-z_]\w*)/gi,
    (all, inner?: string, bare?: string) => {
      // Gemini leaves an unset $NAME alone, which may be part of a password.
      if (bare && (list.client !== "gemini" || (!values[bare] && all !== text))) return all;
      const name = (inner ?? bare)!;
      if (Object.hasOwn(own, name) && !values[name]) return all;
      const part = reference(name, list, values);
      if (part) parts.push(part);
      return part?.value ?? all;
    },
  );
  // A token's variable keeps its name behind "Bearer".
  const whole = parts.length === 1 && value.replace(/^Bearer +/i, "") === parts[0]!.value;
  return {
    value,
    variable: whole ? parts[0]!.variable : undefined,
    filled: parts.some((part) => part.filled),
    secret: parts.some((part) => part.secret),
  };
}
