import { isRecord } from "../../../shared/tooling.ts";
import type { JsonSchema } from "../../../shared/tooling.ts";
import type { Draft } from "../draft.ts";
import type { Operation } from "../operations.ts";
import { literal } from "../text.ts";
import { madeUp, madeUpAnswer } from "./made-up.ts";
import type { Sample } from "./read-sample.ts";

export interface Tested {
  draft: Draft & { file: string };
  operation: Operation;
  sample: Sample;
  urlVariable: string;
  secrets: string[];
}

const MOST_CHECKED = 3;

/** The arguments that a call must have. */
function argumentsOf({ draft, operation }: Tested): Record<string, unknown> {
  const [media] = Object.values(operation.requestBody?.content ?? {});
  const entries = draft.arguments.flatMap(({ name, place, wire, within = [] }) => {
    const parameter = operation.parameters!.find((one) => one.name === wire && one.in === place);
    const parent = within.reduce((outer, key) => outer?.properties?.[key], media?.schema);
    const schema = parameter
      ? (parameter.schema ?? { type: "string" })
      : wire
        ? parent?.properties?.[wire]
        : parent;
    const isNeeded = parameter ? parameter.required : !wire || parent?.required?.includes(wire);
    if (!schema || !isNeeded || "default" in schema) return [];
    return [[name, madeUp(schema as JsonSchema, name) ?? "example"]];
  });
  return Object.fromEntries(entries);
}

/** The made-up text at a path of an answer, which passes through lists and maps. */
function textAt(data: unknown, path: string[]): string[] {
  if (Array.isArray(data)) return data.flatMap((one) => textAt(one, path));
  if (!isRecord(data)) return typeof data === "string" && data.startsWith("example") ? [data] : [];
  const [name = "", ...rest] = path;
  if (Object.hasOwn(data, name)) return textAt(data[name], rest);
  return Object.hasOwn(data, "example") ? textAt(data.example, path) : [];
}

/** A test that calls the mask, with a made-up answer in place of the API. */
export function draftTest(tested: Tested): string {
  const { draft, operation, sample, urlVariable, secrets } = tested;
  const { type, schema } = sample;
  const isJson = type === "application/json";
  const body = isJson
    ? "JSON.stringify(sample)"
    : schema.format === "binary"
      ? 'Buffer.from(sample, "latin1")'
      : "sample";
  const response = type
    ? `new Response(${body}, { headers: { "content-type": ${literal(type)} } })`
    : "new Response(null, { status: 204 })";
  const env = {
    [urlVariable]: "https://api.example.com",
    ...Object.fromEntries(secrets.map((name) => [name, "made-up-secret"])),
  };
  const headers = [...draft.code.matchAll(/systemArg\(\{ header: "([\w-]+)"/g)].map(([, name]) => [
    name,
    "1",
  ]);
  const options =
    headers.length > 0 ? `{ env, headers: ${literal(Object.fromEntries(headers))} }` : "{ env }";
  const answer = madeUpAnswer(sample);
  const data = isJson ? answer : madeUp(schema);
  // A path in XML starts with the root's name.
  const shown = draft.shown.flatMap((path) => textAt(data, path.slice(schema.xml ? 1 : 0)));
  const checks = [...new Set(shown)]
    .slice(0, MOST_CHECKED)
    .map((text) => `expect(JSON.stringify(result)).toContain(${literal(text)});`);
  const start = `https://api.example.com${operation.path.split("{")[0]}`;

  return `import { callMask } from "toolmask";
import { afterEach, expect, test, vi } from "vitest";
import { ${draft.exported} } from ${literal(`../${draft.file}`)};

${type ? `// The shape of a real answer, with made-up values.\nconst sample = ${literal(answer)};` : ""}
const env = ${literal(env)};

afterEach(() => void vi.unstubAllGlobals());

test(${literal(`${draft.tool} sends its request and reads the answer`)}, async () => {
  ${draft.collection ? "// Any further page is empty.\n" : ""}const api = vi.fn<typeof fetch>(${draft.collection ? "async () => Response.json({})" : ""});
  vi.stubGlobal("fetch", api.mockResolvedValueOnce(${response}));

  const result = await callMask(${draft.exported}, ${literal(argumentsOf(tested))}, ${options});

  const [url, request] = api.mock.calls[0]!;
  expect(url).toContain(${literal(start)});
  expect(request).toMatchObject({ method: ${literal(operation.method.toUpperCase())} });
  ${checks.join("\n") || "expect(result).not.toEqual({});"}
});
`;
}
