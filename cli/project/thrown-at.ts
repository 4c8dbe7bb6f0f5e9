import { SourceMap } from "node:module";
import { resolve } from "node:path";
import type { BuildOptions } from "esbuild";
import type { Bundle } from "./bundle.ts";

export const BUNDLE_NAME = "toolmask-bundle";

/** Makes the same bundle again, with further options. */
export type Rebuild = (options: BuildOptions) => Promise<Bundle>;

// A faulty schema is found many calls below the line that declares it.
Error.stackTraceLimit = Math.max(Error.stackTraceLimit, 100);

/** The innermost `file:line` of the user's own code in the stack of an error from a bundle. */
export async function thrownAt(error: unknown, rebuild: Rebuild): Promise<string | undefined> {
  const { code, root, sources } = await rebuild({ sourcemap: "inline", sourcesContent: false });
  const payload = JSON.parse(
    Buffer.from(code.slice(code.lastIndexOf(",") + 1), "base64").toString(),
  );
  const map = new SourceMap(payload);
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  for (const [, line, column] of stack.matchAll(new RegExp(`${BUNDLE_NAME}:(\\d+):(\\d+)`, "g"))) {
    const entry = map.findEntry(Number(line) - 1, Number(column) - 1);
    if (!("originalSource" in entry)) continue;
    const file = decodeURIComponent(entry.originalSource);
    if (sources.includes(resolve(root, file))) return `${file}:${entry.originalLine + 1}`;
  }
  return undefined;
}
