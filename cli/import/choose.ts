import { printable } from "../printable.ts";
import { route } from "./operations.ts";
import type { Operation } from "./operations.ts";

const line = (text: string): string => printable(text.replaceAll("\n", " "));

export function printOperations(operations: Operation[], json = false): void {
  if (json) {
    const rows = operations.map(({ id, tool, method, path, summary, deprecated }) => {
      return { id, tool, method: method.toUpperCase(), path, summary, deprecated: !!deprecated };
    });
    return console.log(printable(JSON.stringify(rows, null, 2)));
  }
  const width = operations.reduce((most, { id }) => Math.max(most, Math.min(id.length, 36)), 0);
  for (const one of operations) {
    const summary = `${one.deprecated ? "(deprecated) " : ""}${one.summary}`;
    console.log(line(`${one.id.padEnd(width)}  ${route(one)}  ${summary}`.trimEnd()));
  }
}

export async function pickOperations(operations: Operation[]): Promise<Operation[]> {
  const { autocompleteMultiselect, isCancel } = await import("@clack/prompts");
  const picked = await autocompleteMultiselect({
    message: "Which operations become tools?",
    required: true,
    maxItems: 12,
    options: operations.map((one, value) => ({
      value,
      label: line(`${one.id}  ${route(one)}`),
      hint: line(one.summary),
    })),
  });
  if (isCancel(picked)) throw new Error("Cancelled. Nothing was written.");
  return picked.map((index) => operations[index]!);
}
