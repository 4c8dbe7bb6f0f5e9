import { stringify } from "yaml";
import { load } from "../../shared/tooling.ts";
import type { UsageReport } from "../../shared/tooling.ts";
import { refusalIn } from "../client.ts";
import { printable } from "../printable.ts";
import { withSources } from "./sources.ts";
import type { Source, SourceOptions } from "./sources.ts";
import { reportText } from "./text.ts";

interface Options extends SourceOptions {
  since: string;
  agent?: string;
  json?: boolean;
  apply?: string;
  case?: string;
  user?: string;
}

interface Fetched {
  source: Source;
  report: UsageReport;
}

const OF_GATEWAY = "/registry/api/usage";

function ask(
  { base, headers }: Source,
  path: string,
  options: Options,
  body?: object,
): Promise<Response> {
  const { since, agent } = options;
  return fetch(
    `${base}${path}?${new URLSearchParams({ since, ...(agent && { agent }) }).toString()}`,
    {
      ...(body && { method: "POST", body: JSON.stringify(body) }),
      headers,
      redirect: "error",
      signal: AbortSignal.timeout(60_000),
    },
  ).catch((cause) => {
    throw new Error(`${base} did not answer`, { cause });
  });
}

async function fetchReport(source: Source, options: Options): Promise<Fetched> {
  const own = await ask(source, "/usage", options);
  const response = own.status === 404 ? await ask(source, OF_GATEWAY, options) : own;
  if (response.ok) return { source, report: await response.json() };
  if (response.status === 404)
    throw new Error(
      `${source.name} counts no usage. Pass \`usage: usage()\`, from "toolmask/usage", to serve().`,
    );
  const advice = source.headers.authorization ? "" : " (no key was sent: set TOOLMASK_KEY)";
  throw new Error(`${source.name} gave no report${advice}`, { cause: await refusalIn(response) });
}

function find<One extends { id: string }>(
  all: Fetched[],
  listOf: (report: UsageReport) => One[],
  id: string,
): [One, Source] {
  const found = all.flatMap(({ report, source }) =>
    listOf(report).flatMap((one): [One, Source][] => (one.id === id ? [[one, source]] : [])),
  );
  if (found.length === 1) return found[0]!;
  throw new Error(
    found.length > 1
      ? `Several Workers have ${id}. Name one.`
      : `The report has no ${id}. Copy the id from \`toolmask report\`, and pass the same --since.`,
  );
}

async function apply(all: Fetched[], id: string, options: Options): Promise<string> {
  const [{ draft, spec, title, tool, agent }, source] = find(all, (one) => one.suggestions, id);
  if (!draft)
    throw new Error(
      spec && !agent
        ? `Only a gateway stores versions. In ${source.name}, serve this in place of ${tool}: narrow(mask, ${JSON.stringify(spec)})`
        : `No spec can make this change: ${title}`,
    );
  const response = await ask(source, `${OF_GATEWAY}/suggestions/${id}/apply`, options, {});
  if (!response.ok) throw await refusalIn(response);
  const { ref, warnings }: { ref: string; warnings: string[] } = await response.json();
  for (const warning of warnings) console.error(printable(`warning: ${warning}`));
  return options.json
    ? JSON.stringify({ ref })
    : `Saved ${ref}. To serve it, put it in the toolset of ${agent}, or in a split.`;
}

async function evalCase(all: Fetched[], id: string, { user, json }: Options): Promise<string> {
  const [failure] = find(all, (one) => one.failures, id);
  const made = (await load.evalCase()).caseOf(failure, user!);
  return json ? JSON.stringify(made, null, 2) : stringify({ cases: [made] }).trimEnd();
}

export async function report(names: string[], options: Options): Promise<void> {
  if (options.case !== undefined && !options.user?.trim())
    throw new Error(
      "A mask never sees what the person asked, so --case needs it as --user <text>.",
    );
  const text = await withSources(names, options, async (sources) => {
    const all = await Promise.all(sources.map((source) => fetchReport(source, options)));
    if (options.apply !== undefined) return apply(all, options.apply, options);
    if (options.case !== undefined) return evalCase(all, options.case, options);
    const named = all.map(({ source, report }) => [source.name, report] as const);
    return options.json ? JSON.stringify(Object.fromEntries(named), null, 2) : reportText(named);
  });
  console.log(printable(text));
}
