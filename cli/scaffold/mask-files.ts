import type { Files } from "./files.ts";

export interface MaskNames {
  /** As in order-status, for files and the Worker. */
  slug: string;
  /** As in order_status, for the model. */
  tool: string;
  exportName: string;
}

export function maskNames(name: string): MaskNames {
  if (!/^(?=.{1,63}$)[a-z][a-z0-9]*([_-][a-z0-9]+)*$/.test(name)) {
    throw new Error(
      `"${name}" cannot name a mask. Use up to 63 lower-case letters, digits and _, as in find_customer.`,
    );
  }
  const camel = name.replace(/[_-](.)/g, (_, letter: string) => letter.toUpperCase());
  return {
    slug: name.replaceAll("_", "-"),
    tool: name.replaceAll("-", "_"),
    // The suffix keeps any name clear of JavaScript's words and the files' own imports.
    exportName: `${camel}Mask`,
  };
}

/** A mask over an HTTP API, to be edited, with its test. */
export function httpMask({ slug, tool, exportName }: MaskNames): Files {
  return {
    [`masks/${slug}.ts`]: `import { defineMask, http } from "toolmask";
import * as v from "valibot";

const api = http({
  name: "${slug}",
  baseUrl: "https://api.example.com",
  // auth: bearer(secret("API_TOKEN")),
  // Add "untrusted" if outsiders write what it returns, and "egress" if they see what is sent.
  labels: ["private"],
});

const Item = v.object({ name: v.string(), status: v.string() });

export const ${exportName} = defineMask({
  name: "${tool}",
  version: "1.0.0",
  description: "The name and status of one item.",
  input: v.object({
    item_id: v.pipe(v.string(), v.description("Item number"), v.digits("Use digits only.")),
  }),
  // An allow-list: no other field leaves.
  output: Item,
  uses: { getItem: api.get("/items/{id}", { response: Item }) },
  errors: {
    getItem: { 404: ({ input }) => \`There is no item \${input.item_id}. Ask the user to check it.\` },
  },
}).run(({ input, call }) => call.getItem({ path: { id: input.item_id } }));
`,
    [`test/${slug}.test.ts`]: `import { httpError, stub, testMask } from "toolmask/testing";
import { expect, test } from "vitest";
import { ${exportName} } from "../masks/${slug}.ts";

const { getItem } = ${exportName}.uses;

test("${tool} returns the item", async () => {
  const stubs = [stub(getItem, () => ({ name: "Lamp", status: "active" }))];
  const { output, calls } = await testMask(${exportName}, { item_id: "7" }, { stubs });
  expect(output).toEqual({ name: "Lamp", status: "active" });
  expect(calls).toMatchObject([{ input: { path: { id: "7" } } }]);
});

test("${tool} tells the model when there is none", async () => {
  const stubs = [stub(getItem, () => httpError(404))];
  const { text } = await testMask(${exportName}, { item_id: "7" }, { stubs });
  expect(text).toContain("There is no item 7.");
});
`,
  };
}

/** A new project's first mask, which needs no network. */
export const SAMPLE_MASK: Files = {
  "masks/order-status.ts": `import { defineMask, fail, fn } from "toolmask";
import * as v from "valibot";

const ORDERS = [
  { id: "1001", status: "shipped", total: 42.5, email: "customer@example.com", margin: 0.31 },
];

// Sample data in place of an API. For a real one, use http(), as \`toolmask new\` does.
const findOrder = fn({
  name: "find_order",
  effect: "read",
  labels: ["private"],
  run: (id: string) => ORDERS.find((order) => order.id === id),
});

export const orderStatus = defineMask({
  name: "order_status",
  version: "1.0.0",
  description: "The status and total of one order.",
  input: v.object({
    order_id: v.pipe(v.string(), v.description("Order number"), v.digits("Use digits only.")),
  }),
  // An allow-list: the email and the margin never leave.
  output: v.object({ status: v.string(), total: v.number() }),
  uses: { findOrder },
}).run(async ({ input, call }) => {
  const order = await call.findOrder(input.order_id);
  return order ?? fail(\`There is no order \${input.order_id}. Ask the user to check the number.\`);
});
`,
  "test/order-status.test.ts": `import { stub, testMask } from "toolmask/testing";
import { expect, test } from "vitest";
import { orderStatus } from "../masks/order-status.ts";

const { findOrder } = orderStatus.uses;

test("order_status shows only the status and the total", async () => {
  const order = { id: "7", status: "paid", total: 5, email: "a@example.com", margin: 0.5 };
  const stubs = [stub(findOrder, () => order)];
  const { text } = await testMask(orderStatus, { order_id: "7" }, { stubs });
  expect(text).toBe('{"status":"paid","total":5}');
});

test("order_status tells the model when there is no such order", async () => {
  const stubs = [stub(findOrder, () => undefined)];
  const { text } = await testMask(orderStatus, { order_id: "8" }, { stubs });
  expect(text).toContain("There is no order 8.");
});
`,
};
