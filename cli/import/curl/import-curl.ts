import { isIP } from "node:net";
import { dirname, join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { addDevVars, devVarsFile } from "../../project/dev-vars.ts";
import { checkWorker } from "../../scaffold/add-worker.ts";
import type { Added } from "../../scaffold/add-worker.ts";
import { ensureProject } from "../../scaffold/init.ts";
import { draftOperations } from "../draft-operations.ts";
import type { Drafted } from "../draft-operations.ts";
import { draftUpstream } from "../draft.ts";
import type { ImportOptions } from "../import.ts";
import { listOperations } from "../operations.ts";
import { saveDrafts } from "../save-drafts.ts";
import { kebab, literal } from "../text.ts";
import { variable } from "../upstream.ts";
import { fileState, finished, readDraft, writeDraft } from "../write.ts";
import { describe } from "./describe.ts";
import { draftTest } from "./draft-test.ts";
import { fetchSample } from "./fetch-sample.ts";
import { readGraphql } from "./graphql.ts";
import { readCommand } from "./read-command.ts";
import { sampleFile } from "./read-sample.ts";
import { isPlaceholder } from "./values.ts";

const ONE_PAGE = "If the list has more pages, put their parameter, such as page=1, in the command.";

/** Such as github for api.github.com. An address names nothing. */
function hostName(origin: string): string | undefined {
  const { hostname } = new URL(origin);
  if (isIP(hostname) || /^\[|^localhost$/.test(hostname)) return undefined;
  const labels = hostname.replace(/(\.(co|com|org|gov|ac|net))?\.[a-z]+$/, "").split(".");
  return /^[a-z].{0,29}/.exec(kebab(labels.at(-1)!))?.[0].replace(/-$/, "");
}

/** The drafts of one API share its address and credential, which must not go to another server. */
async function requireSameApi(
  configPath: string,
  { upstream }: Drafted,
  worker: string,
  origin: string,
): Promise<void> {
  const { name } = upstream;
  const urlVariable = variable(name, "url");
  const urls = [worker, name].map(
    (one) => (checkWorker(configPath, one)?.vars as Record<string, string>)?.[urlVariable],
  );
  if (urls.some((url) => url !== undefined && url !== origin))
    throw new Error(`${urlVariable} is not ${origin}. Pass --api to give this API another name.`);
  const file = `masks/${name}/upstream.ts`;
  const path = join(dirname(configPath), file);
  if (fileState(path) === "draft" && readDraft(path) !== (await finished(draftUpstream(upstream))))
    throw new Error(
      `${file} sends other credentials than this command. Pass --api to give it another name.`,
    );
}

function saveSecrets(configPath: string, worker: string, secrets: [string, string][]): Added {
  const { file, values } = devVarsFile(configPath, worker);
  const given = secrets.filter(([, value]) => !isPlaceholder(value));
  const todo = secrets.flatMap(([name, value]) => {
    if (isPlaceholder(value))
      return values[name]
        ? []
        : `Set ${name} in ${file}, as NAME=${name.endsWith("_AUTHORIZATION") ? "the header's whole value" : "value"}.`;
    return values[name] && values[name] !== value
      ? `${file} has another ${name}, which is kept. Change it there to use the command's.`
      : [];
  });
  return { changed: addDevVars(configPath, worker, Object.fromEntries(given)), todo };
}

/** Drafts a mask and its test from a curl command, or from the one on standard input for "-". */
export async function importCurl(command: string, options: ImportOptions): Promise<void> {
  const request = readCommand(command === "-" ? await textOf(process.stdin) : command, process.env);
  const graphql = readGraphql(request);
  const sample = options.sample
    ? await sampleFile(options.sample)
    : await fetchSample(request, graphql?.isRead ?? true);
  if (graphql && !graphql.isRead && options.read)
    throw new Error("--read: a GraphQL mutation changes data.");
  const expectsData = graphql ?? (request.method === "GET" || options.read);
  if (expectsData && !sample.type)
    throw new Error("The answer is empty, so there is nothing to draft from.");
  const { api, credentials, injected, answer } = describe(request, sample, graphql, options.name);

  const name = options.api ?? hostName(request.origin) ?? options.worker ?? "local";
  const worker = options.worker ?? name;
  const secretOf = (wire: string): string =>
    variable(name, wire.startsWith("path_") ? "" : "body", wire);
  const [operation] = listOperations(api);
  const inject = [...injected.keys()].map((wire) => `${wire}=secret:${secretOf(wire)}`);
  const drafted = draftOperations(api, [operation!], {
    ...options,
    api: name,
    read: options.read ?? graphql?.isRead,
    inject: [...inject, ...(options.inject ?? [])],
  });
  const { notes, secrets: names } = drafted.drafts[0]!;
  const route = `${operation!.method.toUpperCase()} ${operation!.path}`;
  notes.unshift(
    `It sends ${route}. Rewrite its description, which is only its name.`,
    ...request.notes,
    ...(graphql?.notes ?? []),
  );
  if (notes.some((note) => note.startsWith("It is a list in one page"))) notes.push(ONE_PAGE);
  if (options.print) return saveDrafts(drafted, options);

  const project = ensureProject(options.config);
  await requireSameApi(project.configPath, drafted, worker, request.origin);
  const { tool } = drafted.drafts[0]!;
  const maskPath = join(dirname(project.configPath), `masks/${name}/${kebab(tool)}.ts`);
  const start = `api.${operation!.method}(${literal(operation!.path)}`;
  if (!options.name && fileState(maskPath) === "draft" && !readDraft(maskPath).includes(start))
    throw new Error(`${tool} is the draft of another request. Pass --name.`);
  const values = new Map([
    ...credentials.map((value, at) => [names[at]!, value] as const),
    ...[...injected].map(([wire, value]) => [secretOf(wire), value] as const),
  ]);
  await saveDrafts(drafted, options, async ({ configPath, drafts: [draft], secrets }) => {
    const used = [...values].filter(([secret]) => secrets.includes(secret));
    const saved = saveSecrets(configPath, worker, used);
    const changed = [...saved.changed, ...project.changed];
    const todo = [...saved.todo, ...project.todo];
    const file = `test/${name}-${kebab(draft!.tool)}.test.ts`;
    const path = join(dirname(configPath), file);
    if (fileState(path) === "edited")
      return { changed, todo: [...todo, `${file} has been edited, so it is kept.`] };
    const urlVariable = variable(name, "url");
    writeDraft(
      path,
      await finished(
        draftTest({ draft: draft!, operation: operation!, sample: answer, urlVariable, secrets }),
      ),
    );
    return { changed: [file, ...changed], todo };
  });
}
