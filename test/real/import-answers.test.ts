import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { draftOperations } from "../../cli/import/draft-operations.ts";
import { forms, properties } from "../../cli/import/forms.ts";
import { loadDescription } from "../../cli/import/load.ts";
import { follow } from "../../cli/import/openapi.ts";
import type { Description } from "../../cli/import/openapi.ts";
import { listOperations } from "../../cli/import/operations.ts";
import type { Operation } from "../../cli/import/operations.ts";
import { answering, masksOf } from "../cli/import/in-process.ts";
import { checkout } from "../cli/project.ts";
import { startGitea } from "../support/gitea.ts";
import { served } from "../support/in-process.ts";

const ROWS = 2;
const SECRET = /^(client_secret|secret|token|password|email|phone|authorization_header)$/;
let serial = 0;

/** A value of a schema, in which no text, number or day occurs twice. */
function generate(api: Description, schema: unknown, name = "", depth = 0): any {
  const [form = {}] = forms(api, schema);
  const count = ++serial;
  if (form.enum) return form.enum[0];
  if (form.type === "boolean") return !/^(has_more|truncated)$/.test(name);
  if (/^total(_count|_results)?$/.test(name) && depth === 1) return ROWS;
  if (form.format === "unix-time") return 1_000_000_000 + count;
  if (String(form.format).startsWith("date"))
    return new Date(count * 1000).toJSON().replace(".000", "");
  if (form.type === "integer" || form.type === "number") return 70_000_000 + count;
  if (form.type === "string" || !form.type)
    return `${SECRET.test(name) ? "private" : "text"}-${count}.`;
  const inner = (part: unknown, key = "") => generate(api, part, key, depth + 1);
  if (depth > 4) return null;
  if (form.type === "array")
    return Array.from({ length: depth < 2 ? ROWS : 1 }, () => inner(form.items));
  if (!form.properties) return { [`key-${count}`]: inner(form.additionalProperties) };
  return Object.fromEntries([...properties([form])].map(([key, part]) => [key, inner(part, key)]));
}

function answerOf(api: Description, { responses = {} }: Operation): unknown {
  const success = Object.entries(responses).find(([status]) => status.startsWith("2"))?.[1];
  const response: any = follow(api, success ?? responses.default ?? {});
  const schema = response.properties ? response : response.content?.["application/json"]?.schema;
  if (schema && forms(api, schema)[0]?.format !== "binary") return generate(api, schema);
  if (responses[204] && !response.content) return undefined;
  const png = response.content?.["image/png"];
  return new Blob([png ? Buffer.from("\x89PNG\r\n", "latin1") : `text-${++serial}.`], {
    type: png ? "image/png" : "text/plain",
  });
}

const isRecords = (value: any): boolean =>
  Array.isArray(value) && value.flat()[0] instanceof Object;

/** The records that an answer is about: its rows, or else itself. */
function mainRecords(answer: any): any[] {
  if (Array.isArray(answer)) return answer.flat();
  if (!(answer instanceof Object) || ["id", "sha", "name", "code"].some((key) => key in answer))
    return [answer];
  const [first] = Object.values(answer).filter(isRecords);
  return (isRecords(answer.data) ? answer.data : (first ?? [answer])).flat();
}

const scalars = (value: any): string[] =>
  value instanceof Object
    ? Object.values(value).flatMap(scalars)
    : value === null
      ? []
      : [String(value)];

/** What must be read of a record: any one of each list. */
function wanted(record: any): string[][] {
  const own = (...names: string[]): string[] =>
    names.flatMap((name) => (record[name] instanceof Object ? [] : scalars(record[name] ?? null)));
  const unique = scalars(record).filter((text) => /^(text-|\d{8}|\d{4}-)/.test(text));
  const names = own(
    "login",
    "username",
    "title",
    "full_name",
    "name",
    "display_name",
    "filename",
    "path",
  );
  return [
    unique.length > 0 ? unique : scalars(record),
    own("id", "number"),
    names.length > 0 ? names : own("body", "content", "message"),
  ].filter((options) => options.length > 0);
}

async function described(name: string): Promise<Description> {
  if (name !== "Gitea") return loadDescription(join(checkout, "../shared/data/openapi", name));
  const gitea = await startGitea();
  onTestFinished(gitea.close);
  return loadDescription(`${gitea.url}/swagger.v1.json`);
}

test.for([
  ["Gitea", 240],
  ["discord.json", 100],
  ["parameter-styles.synthetic.json", 15],
  ["petstore.yaml", 8],
  ["stripe-2021.json", 160],
] as const)("the list or payload of each read of %s reaches the model", async ([name, least]) => {
  const api = await described(name);
  const reads = listOperations(api).filter(({ method }) => method === "get");
  expect(reads.length).toBeGreaterThanOrEqual(least);
  // With no host to send them, the model sets the arguments that look like identity too.
  const { drafts } = draftOperations(api, reads);
  const add = drafts.flatMap(({ notes }) =>
    notes.flatMap((note) => /^(\w+) comes from the header/.exec(note)?.[1] ?? []),
  );
  const drafted = draftOperations(api, reads, { auth: "none", api: "any", add: [...new Set(add)] });

  let answer: any;
  const { url, seen } = await answering(() => {
    if (answer === undefined) return new Response(null, { status: 204 });
    if (answer instanceof Blob) return new Response(answer);
    // A page after the first has no rows.
    if (seen.length === 1) return answer;
    const emptied = Object.entries(answer).map(([key, one]) => [
      key,
      Array.isArray(one) ? [] : one,
    ]);
    return Array.isArray(answer) ? [] : Object.fromEntries(emptied);
  });
  const { call, tools } = await served(masksOf(drafted), { ANY_URL: url });
  const lost: string[] = [];
  for (const [at, operation] of reads.entries()) {
    const { inputSchema } = tools.find((tool) => tool.name === drafted.drafts[at]!.tool)!;
    const required = (inputSchema.required ?? []).map((key) => {
      const schema: any = inputSchema.properties![key];
      return [
        key,
        schema.maximum ??
          generate({}, schema)?.slice?.(0, schema.maxLength) ??
          generate({}, schema),
      ];
    });
    answer = answerOf(api, operation);
    seen.length = 0;
    const result = await call(drafted.drafts[at]!.tool, Object.fromEntries(required));
    const read =
      result.content[0].type === "image"
        ? Buffer.from(result.content[0].data, "base64").toString()
        : result.text;
    const expected =
      answer instanceof Blob
        ? [[await answer.text()]]
        : mainRecords(answer ?? "done").flatMap(wanted);
    const missing = expected.some((options) => !options.some((text) => read.includes(text)));
    if (result.isError || missing || read.includes("private-"))
      lost.push(`${operation.id}: ${read.slice(0, 300)}`);
  }
  const lists = drafted.drafts.filter(({ collection }) => collection).length;
  console.log(`${name}: ${reads.length} reads, of which ${lists} are collections`);
  expect(lost).toEqual([]);
});
