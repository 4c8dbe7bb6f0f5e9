import { isRecord } from "../../../shared/tooling.ts";
import type { JsonSchema, Setting } from "../../../shared/tooling.ts";
import { camel, literal } from "../text.ts";
import { sendsOut } from "./labels.ts";
import { Code, layout } from "./layout.ts";
import type { Opened } from "./open-server.ts";
import type { KeptTool } from "./tools.ts";

const INCOMING = ["private", "untrusted"];

// The suffixes keep any name clear of JavaScript's words and the files' own imports.
const serverName = ({ slug }: Opened): string => `${camel(slug)}Server`;
export const toolsName = ({ slug }: Opened): string => `${camel(slug)}Tools`;

export function upstreamCode(server: Opened, pinned: string[]): string {
  const { slug, options, offer, timeoutMs } = server;
  const imports = new Set<string>();
  const call = (name: string, argument: string): Code => (
    imports.add(name),
    new Code(`${name}(${argument})`)
  );
  const code = (value: string | Setting): string | Code =>
    typeof value === "string"
      ? value
      : call(value.kind === "secret" ? "secret" : "env", literal(value.name));
  const table = (values?: Record<string, string | Setting>): object | undefined =>
    values &&
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, code(value)]));

  const { stdio, url, auth, headers } = options;
  // A tool that is pinned later starts with the labels of the server's most open one.
  const isOpen = [...offer.tools].some(([name, tool]) => sendsOut(name, tool));
  const inward = isOpen ? pinned.filter((tool) => !sendsOut(tool, offer.tools.get(tool)!)) : [];
  const settings = {
    name: slug,
    stdio: stdio && { ...stdio, args: stdio.args?.map(code), env: table(stdio.env) },
    url: url && code(url),
    auth: auth?.forServer
      ? new Code("mcpAccount()")
      : auth && call("bearer", layout(code(auth.values[0] as Setting))),
    headers: table(headers),
    timeoutMs,
    lock: new Code("lock"),
    labels: isOpen ? [...INCOMING, "egress"] : INCOMING,
    tools:
      inward.length > 0
        ? Object.fromEntries(inward.map((tool) => [tool, new Code("noEgress")]))
        : undefined,
  };
  return [
    ...(imports.size > 0
      ? [`import { ${[...imports].toSorted().join(", ")} } from "toolmask";`]
      : []),
    'import { mcp } from "toolmask/mcp";',
    ...(auth?.forServer ? ['import { mcpAccount } from "toolmask/oauth";'] : []),
    `import lock from "./${slug}.lock.ts";`,
    "",
    ...(inward.length > 0
      ? [`const noEgress = ${layout({ labels: INCOMING })} as const;`, ""]
      : []),
    '// The labels are a cautious guess. Drop "private" if all its data is public, "untrusted" if no',
    `// outsider writes any of it${isOpen ? ', and "egress" if no outsider sees what it is sent' : ""}.`,
    `export const ${serverName(server)} = mcp(${layout(settings, "", "", true)});\n`,
  ].join("\n");
}

export function toolsCode(server: Opened, kept: KeptTool[]): string {
  const changed = kept.filter(({ spec }) => Object.keys(spec).length > 0);
  const spec = {
    keep: kept.map(({ tool }) => tool),
    tools:
      changed.length > 0
        ? Object.fromEntries(changed.map(({ tool, spec }) => [tool, spec]))
        : undefined,
  };
  return `import { curate } from "toolmask/mcp";
import { ${serverName(server)} } from "./upstream.ts";

// To add a tool, list it here after: toolmask pin ${server.slug} --accept <tool>
export const ${toolsName(server)} = curate(${serverName(server)}, ${layout(spec, "", "", true)});
`;
}

/** A new Worker. The agent had whole results before, so it can read on where one is cut. */
export function workerCode(
  name: string,
  lists: { file: string; exportName: string }[],
  hasState: boolean,
): string {
  const options = {
    name,
    masks: lists.map(({ exportName }) => new Code(`...${exportName}`)),
    rest: new Code("readRest()"),
    ...(hasState && { state: new Code("conversations()"), taint: { mode: "confirm" } }),
  };
  return [
    'import { readRest, serve } from "toolmask";',
    ...(hasState ? ['import { conversations } from "toolmask/state";'] : []),
    ...lists.map(({ file, exportName }) => `import { ${exportName} } from "../${file}";`),
    "",
    `export default serve(${layout(options, "", "", true)});\n`,
  ].join("\n");
}

/** A plain value that the schema may accept. */
function sample(schema: unknown): unknown {
  if (!isRecord(schema)) return "example";
  const {
    type,
    enum: options,
    minimum = 1,
    items,
    properties = {},
    required = [],
  } = schema as JsonSchema;
  if (options) return options[0];
  if (type === "object")
    return Object.fromEntries(required.map((name) => [name, sample(properties[name])]));
  if (type === "array") return [sample(items)];
  if (type === "number" || type === "integer") return minimum;
  return type === "boolean" ? true : "example";
}

export function testCode(server: Opened, kept: KeptTool[], toolsFile: string): string {
  const { slug } = server;
  const tools = toolsName(server);
  const effects = Object.fromEntries(kept.map(({ mask }) => [mask.name, mask.effect]));
  const listing = `import { ${tools} } from ${literal(`../${toolsFile}`)};`;
  const served = `test("${slug} serves these reads and writes, and no others", () => {
  const effects = ${tools}.map(({ name, effect }) => [name, effect]);
  expect(Object.fromEntries(effects)).toEqual(${layout(effects, "", "  ", true)});
});
`;
  const called = kept
    .map((one) => ({ ...one, input: sample(one.mask.input.json) }))
    .find(({ mask, input }) => !mask.input.check(input).problems);
  if (!called) return `import { expect, test } from "vitest";\n${listing}\n\n${served}`;
  const { tool, mask, input } = called;
  const member = /^[a-z_]\w*$/i.test(tool) ? `.${tool}` : `[${literal(tool)}]`;
  return `import { stub, testMask } from "toolmask/testing";
import { expect, test } from "vitest";
${listing}
import { ${serverName(server)} } from "../masks/${slug}/upstream.ts";

${served}
test("${mask.name} passes its arguments to the server", async () => {
  const mask = ${tools}.find(({ name }) => name === "${mask.name}")!;
  const stubs = [stub(${serverName(server)}.tools${member}, () => ({ content: [] }))];
  const input = ${layout(input, "const input = ", "  ")};
  const { calls } = await testMask(mask, input, { stubs });
  expect(calls).toMatchObject([{ input }]);
});
`;
}
