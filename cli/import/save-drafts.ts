import { dirname, join } from "node:path";
import { quote } from "shlex";
import { printable } from "../printable.ts";
import { findConfig } from "../project/find-config.ts";
import { placeOf } from "../project/place.ts";
import { checkState } from "../scaffold/add-state.ts";
import { addToWorker, checkWorker } from "../scaffold/add-worker.ts";
import type { Added } from "../scaffold/add-worker.ts";
import { track } from "../scaffold/track.ts";
import type { Drafted } from "./draft-operations.ts";
import { draftUpstream } from "./draft.ts";
import type { Draft } from "./draft.ts";
import { baseUrl } from "./servers.ts";
import { kebab } from "./text.ts";
import { variable } from "./upstream.ts";
import { fileState, finished, readDraft, writeDraft } from "./write.ts";

export interface SaveOptions {
  config?: string;
  worker?: string;
  baseUrl?: string;
  auth?: string;
  print?: boolean;
}

/** A last step before the report, for an importer that writes more. It sees to the secrets. */
export type Finish = (saved: {
  configPath: string;
  worker: string;
  /** Each `file` is from the project's root. */
  drafts: (Draft & { file: string })[];
  secrets: string[];
}) => Added | Promise<Added>;

/** Each draft's notes. A long one that an earlier draft had is not repeated. */
function notesOf(drafts: Draft[]): string[] {
  const first = new Map<string, string>();
  return drafts.flatMap(({ tool, notes }) => {
    const lines = notes.map((note) => {
      const opening = /^It is labelled egress|^It is private, untrusted and egress/.exec(note)?.[0];
      if (!opening) return note;
      if (first.has(opening)) return `${opening}, as ${first.get(opening)} is.`;
      first.set(opening, tool);
      return note;
    });
    return ["", tool, ...lines.map((line) => `  ${line}`)];
  });
}

/** Writes the drafts and their Worker, and reports. All that can refuse comes before the first write. */
export async function saveDrafts(
  { upstream, drafts, skipped }: Drafted,
  options: SaveOptions,
  finish?: Finish,
): Promise<void> {
  if (options.print) {
    for (const code of [draftUpstream(upstream), ...drafts.map((one) => one.code)])
      console.log(await finished(code));
    console.error(printable([...notesOf(drafts), ...skipped].join("\n").trim()));
    return;
  }
  const configPath = findConfig(options.config);
  const at = (file: string): string => join(dirname(configPath), file);
  const worker = options.worker ?? upstream.name;
  const writes = drafts.some((one) => one.write);
  if (writes) checkState(configPath, [worker]);
  const urlVariable = variable(upstream.name, "url");
  const urlIn = (name: string): string | undefined =>
    (checkWorker(configPath, name)?.vars as Record<string, string> | undefined)?.[urlVariable];
  const configured = urlIn(worker) ?? urlIn(upstream.name);
  const url = (options.baseUrl ? undefined : configured) ?? baseUrl(upstream, options.baseUrl);
  if (url === undefined) {
    throw new Error("The description does not say where the API is. Pass --base-url.");
  }

  const shared = `masks/${upstream.name}/upstream.ts`;
  const fileOf = ({ tool }: Draft): string => `masks/${upstream.name}/${kebab(tool)}.ts`;
  const files = new Map<string, string>();
  const state = fileState(at(shared));
  if (state === "absent" || options.auth)
    files.set(shared, await finished(draftUpstream(upstream)));
  else if (!/export\s+(const\s+api\b|\{[^}]*\bapi\b)/.test(readDraft(at(shared)))) {
    throw new Error(
      `${shared} does not export \`api\`, which drafts use. Export it, or pass another --api.`,
    );
  }
  for (const one of drafts) {
    if (fileOf(one) === shared)
      throw new Error("A tool cannot be named upstream. Pass another --name.");
    files.set(fileOf(one), await finished(one.code));
  }
  for (const file of files.keys()) {
    if (fileState(at(file)) !== "edited") continue;
    throw new Error(
      `${file} has been edited, so nothing was written. Compare it with --print, or move it away.`,
    );
  }

  const changed = new Set(files.keys());
  const todo = new Set<string>();
  for (const [file, text] of files) writeDraft(at(file), text);
  for (const one of drafts) {
    const vars = { [urlVariable]: url };
    const mask = { file: fileOf(one), exportName: one.exported };
    const added = await addToWorker({ configPath, worker, mask, vars });
    for (const file of added.changed) changed.add(file);
    for (const line of added.todo) todo.add(line);
  }
  const tracked = await track(configPath, writes ? [worker] : []);
  for (const file of tracked.changed) changed.add(file);
  for (const line of tracked.todo) todo.add(line);
  if (options.baseUrl && (urlIn(worker) ?? url) !== url) {
    todo.add(
      `${placeOf(configPath, worker)} already has another ${urlVariable}. Change it there to use ${url}.`,
    );
  }
  const needed = drafts.flatMap((one) => one.secrets);
  const upstreamText = readDraft(at(shared));
  // The user's own upstream.ts may read other secrets than the description suggests.
  const secrets = [...new Set(needed)].filter((name) =>
    [upstreamText, ...files.values()].some((text) => text.includes(`"${name}"`)),
  );
  const saved = drafts.map((one) => ({ ...one, file: fileOf(one) }));
  const more = await finish?.({ configPath, worker, drafts: saved, secrets });
  for (const file of more?.changed ?? []) changed.add(file);
  for (const line of more?.todo ?? []) todo.add(line);
  if (!finish && secrets.length > 0)
    todo.add(`Set ${secrets.join(" and ")} in .dev.vars, as NAME=value.`);

  const report = [
    ...[...changed].map((file) => `wrote ${file}`),
    ...notesOf(drafts),
    "",
    ...skipped,
    ...tracked.notes,
    ...(configured === undefined
      ? [`Calls, and their secrets, go to ${url} (${urlVariable}).`]
      : []),
    ...[...todo].map((line) => `to do: ${line}`),
    `Read the draft, then run \`npx toolmask check\` and \`npx toolmask dev ${quote(worker)}\`.`,
  ];
  console.log(printable(report.join("\n")));
}
