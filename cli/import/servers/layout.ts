import { isRecord } from "../../../shared/tooling.ts";
import { literal } from "../text.ts";

// The formatter is not installed yet in an empty folder, so this lays out code as it would.
const WIDTH = 100;

/** Code to be written as it is, and not as a string. */
export class Code {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

const key = (name: string): string =>
  name === "__proto__" ? '["__proto__"]' : /^[a-z_]\w*$/i.test(name) ? name : literal(name);

/** A value as code, on one line if that fits behind `lead`. What is undefined is left out. */
export function layout(value: unknown, lead = "", indent = "", open = false): string {
  if (value instanceof Code) return value.text;
  const isList = Array.isArray(value);
  if (!isList && !isRecord(value)) return literal(value);
  const inner = `${indent}  `;
  const parts = Object.entries(value)
    .filter(([, one]) => one !== undefined)
    .map(([name, one]) => {
      const head = isList || (one instanceof Code && one.text === name) ? "" : `${key(name)}: `;
      return head + layout(one, head, inner);
    });
  const line = isList
    ? `[${parts.join(", ")}]`
    : parts.length > 0
      ? `{ ${parts.join(", ")} }`
      : "{}";
  if (!open && !line.includes("\n") && (indent + lead + line).length < WIDTH) return line;
  return `${isList ? "[" : "{"}\n${parts.map((part) => `${inner}${part},\n`).join("")}${indent}${isList ? "]" : "}"}`;
}
