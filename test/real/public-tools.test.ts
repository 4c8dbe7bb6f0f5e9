import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CLIENTS, connect, HOST_KEYS } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

const root = join(import.meta.dirname, "../..");
const SERVERS = ["github", "notion", "playwright"];
const recorded = (name: string): any[] =>
  JSON.parse(readFileSync(join(root, `../shared/data/mcp/${name}.tools.json`), "utf8"));
const tokens = (tools: any[]) =>
  countTokens(
    JSON.stringify(
      tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    ),
  );

let folder: string;
let workers: Workers;
beforeAll(async () => {
  // Inside the checkout, so that "toolmask" resolves.
  mkdirSync(join(root, ".toolmask"), { recursive: true });
  folder = mkdtempSync(join(root, ".toolmask/public-tools-"));
  for (const name of SERVERS) {
    const lock = {
      format: 1,
      tools: Object.fromEntries(recorded(name).map((tool) => [tool.name, tool])),
    };
    const source = `import { serve } from "toolmask"; import { curate, mcp } from "toolmask/mcp";
      export default serve({ masks: curate(mcp({ name: "u", url: "http://127.0.0.1:9", labels: [], lock: ${JSON.stringify(lock)} })) });`;
    writeFileSync(join(folder, `${name}.ts`), source);
  }
  const entries = SERVERS.map((name) => `[env.${name}]\nname = "${name}"\nmain = "${name}.ts"`);
  writeFileSync(
    join(folder, "wrangler.toml"),
    ['compatibility_date = "2026-12-01"', ...entries].join("\n"),
  );
  workers = await startWorkers({
    config: join(folder, "wrangler.toml"),
    vars: { TOOLMASK_API_KEYS: HOST_KEYS },
  });
});
afterAll(async () => {
  await workers?.close();
  rmSync(folder, { recursive: true });
});

/** Values that follow a schema, with some wrong ones among them. */
function nearly(schema: any, top: any): fc.Arbitrary<unknown> {
  if (schema.$ref) return nearly(top.$defs[schema.$ref.split("/").at(-1)], top);
  const options = schema.anyOf ?? schema.oneOf;
  const members = Object.entries(schema.properties ?? {}).map(([name, member]) => [
    name,
    nearly(member, top),
  ]);
  const right = options
    ? fc.oneof(...options.map((option: any) => nearly(option, top)))
    : schema.properties
      ? fc.record(Object.fromEntries(members), { requiredKeys: schema.required ?? [] })
      : schema.items
        ? fc.array(nearly(schema.items, top), { maxLength: 2 })
        : fc.constantFrom(
            ...(schema.enum ?? [
              schema.const ??
                { string: "00000000-0000-4000-8000-000000000000", boolean: true, object: {} }[
                  schema.type as string
                ] ??
                1,
            ]),
          );
  return fc.oneof(
    { weight: 12, arbitrary: right },
    { weight: 1, arbitrary: fc.constantFrom<unknown>(null, 1, "x", []) },
  );
}

describe.each(SERVERS)("every recorded tool of %s", (name) => {
  test.each(CLIENTS)("narrows and lists through the %s client", async (version) => {
    const { tools } = await connect(workers.url(name), version);
    expect(tools.map((tool: any) => tool.description)).toEqual(
      recorded(name).map((tool) => tool.description),
    );
    for (const { name, inputSchema } of tools) {
      expect(name).toMatch(/^[a-z][a-z0-9_]*$/);
      expect(Object.keys(inputSchema).join()).not.toMatch(/Of/);
    }
  });

  test("accepts the same arguments after compaction", async () => {
    const { tools } = await connect(workers.url(name));
    const verdicts = new Set();
    for (const [index, { inputSchema }] of recorded(name).entries()) {
      const [before, after] = [inputSchema, tools[index].inputSchema].map(
        (schema) => new Validator(structuredClone(schema), "2020-12"),
      );
      for (const value of await fc.sample(nearly(inputSchema, inputSchema), {
        seed: index,
        numRuns: 100,
      })) {
        verdicts.add(before!.validate(value).valid);
        expect(after!.validate(value).valid, JSON.stringify(value)).toBe(
          before!.validate(value).valid,
        );
      }
    }
    expect(verdicts.size).toBe(2);
  });
});

test("Notion's tools take under 5,000 tokens", async () => {
  const { tools } = await connect(workers.url("notion"));
  expect(tokens(recorded("notion"))).toBeGreaterThan(17_000);
  expect(tokens(tools)).toBeLessThan(5000);
});
