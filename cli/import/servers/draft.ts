import { existsSync } from "node:fs";
import { join } from "node:path";
import { explain } from "../../explain.ts";
import { readLock } from "../../pin/lock-file.ts";
import type { LockFile } from "../../pin/lock-file.ts";
import { leftOut, oneLine, report } from "../../pin/report.ts";
import { updateLock } from "../../pin/update.ts";
import type { Files } from "../../scaffold/files.ts";
import { some } from "../text.ts";
import { fileState, stamped } from "../write.ts";
import { count } from "./choose.ts";
import { testCode, toolsCode, upstreamCode } from "./code.ts";
import { sendsOut } from "./labels.ts";
import type { Opened } from "./open-server.ts";
import { freeName, keptTool } from "./tools.ts";
import type { KeptTool } from "./tools.ts";

export interface Draft {
  server: Opened;
  kept: KeptTool[];
  lockFile: string;
  lock: LockFile;
  files: Files;
  needsState: boolean;
  notes: string[];
}

/** The names of the tools that will stand beside a server's. */
export interface Names {
  taken: Set<string>;
  /** Whether another server's tool would have the same name. */
  isShared: (tool: string) => boolean;
}

/** Drafts a server's files. `wanted` joins the tools that an earlier import kept. */
export async function draftServer(
  server: Opened,
  wanted: string[],
  root: string,
  names: Names,
): Promise<Draft> {
  const { slug, offer } = server;
  const [upstream, tools, lockFile] = ["upstream", "tools", `${slug}.lock`].map(
    (name) => `masks/${slug}/${name}.ts`,
  ) as [string, string, string];
  const test = `test/${slug}-tools.test.ts`;
  // A draft with no lock file beside it is another kind of import's.
  const isForeign = existsSync(join(root, upstream)) && !existsSync(join(root, lockFile));
  const edited = isForeign
    ? upstream
    : [upstream, tools, test].find((file) => fileState(join(root, file)) === "edited");
  if (edited) {
    throw new Error(
      `${edited} is your own, and stays as it is. Move it away, or add tools with: toolmask pin ${slug} --accept <tool>`,
    );
  }
  const old = await readLock(join(root, lockFile));
  const before = Object.keys(old?.tools ?? {}).filter((tool) => offer.tools.has(tool));
  const chosen = [...new Set([...before, ...wanted])];
  const all = updateLock(old, offer, { tool: chosen }).lock;

  const kept: KeptTool[] = [];
  const notes: string[] = [];
  for (const tool of Object.keys(all.tools)) {
    try {
      const one = await keptTool(
        slug,
        all,
        tool,
        freeName(slug, tool, names.isShared(tool), names.taken),
      );
      kept.push(one);
      const { name, arguments: hidden } = one.spec;
      if (name) notes.push(`  ${tool} is served as ${name}.`);
      if (hidden)
        notes.push(`  ${tool} hides ${some(Object.keys(hidden))}, which \`check\` would refuse.`);
    } catch (error) {
      notes.push(`  ${tool} is left out: ${explain(error)}`);
    }
  }
  if (kept.length === 0) throw new Error(["None of its tools can be served.", ...notes].join("\n"));
  const { lock, changes } = updateLock(old, offer, { tool: kept.map(({ tool }) => tool) });
  const drift = changes.filter(({ tool }) => tool === undefined || old?.tools[tool]);
  const outward = kept.filter(({ tool }) => sendsOut(tool, offer.tools.get(tool)!));
  if (outward.length > 0) {
    const listed = some(
      outward.map(({ mask }) => mask.name),
      10,
    );
    notes.push(
      `  Labelled egress, so a person is asked once the agent has read anything: ${listed}. See ${upstream}.`,
    );
  }
  return {
    server,
    kept,
    lockFile,
    lock,
    files: {
      [upstream]: stamped(upstreamCode(server, kept)),
      [tools]: stamped(toolsCode(server, kept)),
      [test]: stamped(testCode(server, kept)),
    },
    needsState: Boolean(server.options.stdio ?? lock.sessions) || outward.length > 0,
    notes: [
      oneLine(`${server.name}: kept ${kept.length} of ${count(offer.tools.size, "tool")}`),
      ...notes.map(oneLine),
      ...leftOut(offer),
      ...report(drift, []).filter((line) => line !== "    no mask uses it"),
    ],
  };
}
