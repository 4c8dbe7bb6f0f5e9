import { dirname, join } from "node:path";
import { quote } from "shlex";
import { printable } from "../printable.ts";
import { findConfig } from "../project/find-config.ts";
import { checkState } from "../scaffold/add-state.ts";
import { addToWorker, checkWorker } from "../scaffold/add-worker.ts";
import { track } from "../scaffold/track.ts";
import { pickOperations, printOperations } from "./choose.ts";
import { draftMask, draftUpstream } from "./draft.ts";
import type { Draft, DraftOptions } from "./draft.ts";
import { loadDescription } from "./load.ts";
import { Refusal } from "./openapi.ts";
import { findOperation, listOperations, search } from "./operations.ts";
import type { Operation } from "./operations.ts";
import { kebab } from "./text.ts";
import { readUpstream, serverUrl, variable } from "./upstream.ts";
import type { Upstream } from "./upstream.ts";
import { fileState, finished, readDraft, writeDraft } from "./write.ts";

export interface ImportOptions extends DraftOptions {
  config?: string;
  operation?: string[];
  search?: string;
  list?: boolean;
  json?: boolean;
  api?: string;
  auth?: string;
  worker?: string;
  print?: boolean;
}

export async function importApi(source: string, options: ImportOptions): Promise<void> {
  const api = await loadDescription(source);
  const all = listOperations(api);
  if (all.length === 0) throw new Error('The description has no operations under "paths".');
  let chosen = options.operation?.map((id) => findOperation(all, id));
  if (!chosen) {
    const found = search(all, options.search ?? "");
    if (found.length === 0)
      throw new Error(`None of the ${all.length} operations has all those words.`);
    if (options.list || options.json || !process.stdin.isTTY || !process.stdout.isTTY) {
      printOperations(found, options.json);
      return console.error(
        `${found.length} of ${all.length} operations. Draft one with --operation ID.`,
      );
    }
    chosen = await pickOperations(found);
  }

  const upstream = readUpstream(api, all, options);
  const drafts = [...new Set(chosen)].map((operation) => draft(upstream, operation, options));
  if (!options.print) return write(upstream, drafts, options);
  for (const code of [draftUpstream(upstream), ...drafts.map((one) => one.code)]) {
    console.log(await finished(code));
  }
}

function draft(upstream: Upstream, operation: Operation, options: ImportOptions): Draft {
  try {
    return draftMask(upstream, operation, options);
  } catch (error) {
    const lead = `Cannot draft ${operation.id}`;
    if (error instanceof Refusal) throw new Refusal(printable(`${lead}: ${error.message}`));
    throw new Error(printable(`${lead}: its description is not valid OpenAPI`), { cause: error });
  }
}

/** A --base-url with no path takes the description's, such as /api/v1. */
function baseUrl({ api }: Upstream, given?: string): string | undefined {
  if (given === undefined) return serverUrl(api.servers, api.url);
  const { origin, pathname } = new URL(given);
  if (pathname !== "/" || given.endsWith("/")) return given.replace(/\/$/, "");
  return (origin + new URL(serverUrl(api.servers, origin) ?? origin).pathname).replace(/\/$/, "");
}

/** Everything that can refuse comes before the first write. */
async function write(upstream: Upstream, drafts: Draft[], options: ImportOptions): Promise<void> {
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
    const vars = { [urlVariable]: url, ...one.vars };
    const mask = { file: fileOf(one), exportName: one.exported };
    const added = await addToWorker({ configPath, worker, mask, vars });
    for (const file of added.changed) changed.add(file);
    for (const line of added.todo) todo.add(line);
  }
  const tracked = await track(configPath, writes ? [worker] : []);
  for (const file of tracked.changed) changed.add(file);
  for (const line of tracked.todo) todo.add(line);
  if (options.baseUrl && (urlIn(worker) ?? url) !== url) {
    todo.add(`[env.${worker}] already has another ${urlVariable}. Change it there to use ${url}.`);
  }
  const needed = drafts.flatMap((one) => one.secrets);
  const upstreamText = readDraft(at(shared));
  // The user's own upstream.ts may read other secrets than the description suggests.
  const secrets = [...new Set(needed)].filter((name) =>
    [upstreamText, ...files.values()].some((text) => text.includes(`"${name}"`)),
  );
  if (secrets.length > 0) todo.add(`Set ${secrets.join(" and ")} in .dev.vars, as NAME=value.`);

  const report = [
    ...[...changed].map((file) => `wrote ${file}`),
    ...drafts.flatMap(({ tool, notes }) => ["", tool, ...notes.map((note) => `  ${note}`)]),
    "",
    ...tracked.notes,
    ...(configured === undefined
      ? [`Calls, and their secrets, go to ${url} (${urlVariable}).`]
      : []),
    ...[...todo].map((line) => `to do: ${line}`),
    `Read the draft, then run \`npx toolmask check\` and \`npx toolmask dev ${quote(worker)}\`.`,
  ];
  console.log(printable(report.join("\n")));
}
