import { existsSync } from "node:fs";
import { join } from "node:path";
import { count } from "../../../shared/tooling.ts";
import { explain } from "../../explain.ts";
import { readLock } from "../../pin/lock-file.ts";
import type { LockFile } from "../../pin/lock-file.ts";
import { leftOut, oneLine, report } from "../../pin/report.ts";
import { updateLock } from "../../pin/update.ts";
import type { Files } from "../../scaffold/files.ts";
import { some } from "../text.ts";
import { fileState, readDraft, stamped } from "../write.ts";
import { testCode, toolsCode, upstreamCode } from "./code.ts";
import { sendsOut } from "./labels.ts";
import type { Opened } from "./open-server.ts";
import { keptTool } from "./tools.ts";
import type { KeptTool } from "./tools.ts";

/** From the project's root. Workers share the upstream and its lock, and each has its own tools. */
export interface Paths {
  upstream: string;
  lock: string;
  tools: string;
  test: string;
}

export interface Draft {
  server: Opened;
  kept: KeptTool[];
  paths: Paths;
  lock: LockFile;
  files: Files;
  needsState: boolean;
  notes: string[];
}

const pathsOf = ({ slug }: Opened, worker: string): Paths => ({
  upstream: `masks/${slug}/upstream.ts`,
  lock: `masks/${slug}/${slug}.lock.ts`,
  tools: `masks/${slug}/${worker === "upstream" ? "upstream-tools" : worker}.ts`,
  test: `test/${slug}-${worker}.test.ts`,
});

const addressIn = (code: string): string | undefined => /mcp\(\{[^]*?\n {2}lock,/.exec(code)?.[0];

function refuseToReplace(root: string, server: Opened, { upstream, tools, test }: Paths): void {
  const edited = [upstream, tools, test].find((file) => fileState(join(root, file)) === "edited");
  if (edited) {
    throw new Error(
      `${edited} is your own, and stays as it is. Move it away, or add tools with: toolmask pin ${server.slug} --accept <tool>`,
    );
  }
  if (!existsSync(join(root, upstream))) return;
  if (addressIn(readDraft(join(root, upstream))) === addressIn(upstreamCode(server, []))) return;
  throw new Error(
    `${upstream} has other settings or keys. Change them there or in .dev.vars, or give this server another name.`,
  );
}

function changesTo({ tool, spec }: KeptTool): string[] {
  const hidden = spec.arguments && some(Object.keys(spec.arguments));
  return [
    ...(spec.name ? [`  ${tool} is served as ${spec.name}.`] : []),
    ...(hidden ? [`  ${tool} hides ${hidden}, which \`check\` would refuse.`] : []),
  ];
}

/** Drafts a server's files. `names` has the name under which the Worker will serve each tool. */
export async function draftServer(
  server: Opened,
  names: Map<string, string>,
  root: string,
  worker: string,
): Promise<Draft> {
  const { slug, offer } = server;
  const paths = pathsOf(server, worker);
  refuseToReplace(root, server, paths);
  const old = await readLock(join(root, paths.lock));
  const before = Object.keys(old?.tools ?? {});
  const gone = before.filter((tool) => !offer.tools.has(tool));
  if (gone.length > 0)
    throw new Error(
      `It no longer offers ${some(gone)}. To see what that breaks: toolmask pin ${slug} --check`,
    );
  const pin = (tools: string[]): ReturnType<typeof updateLock> =>
    updateLock(old, offer, { tool: [...new Set([...before, ...tools])] });

  const all = pin([...names.keys()]).lock;
  const kept: KeptTool[] = [];
  const notes: string[] = [];
  for (const [tool, name] of names) {
    await keptTool(slug, all, tool, name).then(
      (one) => kept.push(one),
      (error: unknown) => notes.push(`  ${tool} is left out: ${explain(error)}`),
    );
  }
  if (kept.length === 0) throw new Error(["None of its tools can be served.", ...notes].join("\n"));
  notes.push(...kept.flatMap(changesTo));
  const outward = kept.flatMap(({ tool, mask }) =>
    sendsOut(tool, offer.tools.get(tool)!) ? mask.name : [],
  );
  if (outward.length > 0) {
    notes.push(
      `  Labelled egress, so a person is asked once the agent has read anything: ${some(outward, 10)}. See ${paths.upstream}.`,
    );
  }
  const { lock, changes } = pin(kept.map(({ tool }) => tool));
  const drift = changes.filter(({ tool }) => tool === undefined || before.includes(tool));
  const usage = before.map((tool) => ({ tool, by: `masks/${slug}/` }));
  return {
    server,
    kept,
    paths,
    lock,
    files: {
      [paths.upstream]: stamped(upstreamCode(server, Object.keys(lock.tools))),
      [paths.tools]: stamped(toolsCode(server, kept)),
      [paths.test]: stamped(testCode(server, kept, paths.tools)),
    },
    needsState:
      Boolean(server.options.stdio ?? server.options.auth?.forServer ?? lock.sessions) ||
      outward.length > 0,
    notes: [
      oneLine(`${server.name}: kept ${kept.length} of ${count(offer.tools.size, "tool")}`),
      ...notes.map(oneLine),
      ...leftOut(offer),
      ...report(drift, usage),
    ],
  };
}
