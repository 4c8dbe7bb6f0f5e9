import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import lock from "../../masks/github/github.lock.ts";
import { FOUND_FIELDS, LISTED_FIELDS } from "../../masks/github/issues.ts";
import { ENTRY_FIELDS } from "../../masks/github/repository.ts";

const recorded: any[] = JSON.parse(
  readFileSync(join(import.meta.dirname, "../../../shared/data/mcp/github.tools.json"), "utf8"),
);
const realTool = (name: string) => recorded.find((tool) => tool.name === name);

/** A keyword that this does not know must be equal in both. */
function expectNoWider(ours: any, real: any, where: string) {
  const { properties = {}, required = [], enum: values, items, ...others } = real;
  delete others.description;
  delete others.default;
  expect(ours, where).toMatchObject(others);
  expect(ours.required ?? [], where).toEqual(expect.arrayContaining(required));
  if (values) expect(values, where).toEqual(expect.arrayContaining(ours.enum));
  // The items of `fields` are fixed, and have their own test.
  if (items && where !== "fields") expectNoWider(ours.items, items, where);
  for (const [name, schema] of Object.entries(ours.properties ?? {})) {
    expect(properties).toHaveProperty(name);
    expectNoWider(schema, properties[name], name);
  }
}

describe.each(Object.entries<any>(lock.tools))("%s in the lock", (name, ours) => {
  test("allows only calls that the real server's schema does", () => {
    expectNoWider(ours.inputSchema, realTool(name).inputSchema, name);
  });

  test("has the real tool's effect", () => {
    expect(ours.annotations?.readOnlyHint ?? false).toBe(realTool(name).annotations.readOnlyHint);
  });
});

test.each([
  ["list_issues", LISTED_FIELDS],
  ["search_issues", FOUND_FIELDS],
  ["get_file_contents", ENTRY_FIELDS],
])("the real %s has the fields that are asked for", (name, fields) => {
  expect(realTool(name).inputSchema.properties.fields.items.enum).toEqual(
    expect.arrayContaining(fields),
  );
});
