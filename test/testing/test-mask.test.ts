import { defineMask, http, narrow, savedValue, systemArg } from "toolmask";
import { httpError, stub, testMask } from "toolmask/testing";
import * as v from "valibot";
import { expect, test } from "vitest";
import { listen } from "../cli/project.ts";

function shop(baseUrl = "https://shop.invalid") {
  const headers = { "x-tenant-id": systemArg({ header: "x-tenant-id" }) };
  const api = http({ name: "shop", baseUrl, headers, labels: ["private"] });
  const Order = v.object({ status: v.string(), margin: v.number() });
  const get = api.get("/orders/{id}", { response: Order });
  const status = defineMask({
    name: "status",
    version: "1.0.0",
    description: "An order's status.",
    input: v.object({ id: v.pipe(v.string(), v.digits("Use digits.")) }),
    output: v.object({ status: v.string() }),
    uses: { get },
    errors: { get: { 404: ({ input }) => `No order ${input.id}.` } },
  }).run(({ input, call }) => call.get({ path: input }));
  const last = savedValue({ name: "last", schema: v.string(), missing: "Look an order up." });
  const outer = defineMask({
    name: "outer",
    version: "1.0.0",
    description: "Swallows every failure.",
    input: v.object({}),
    output: v.object({ status: v.string() }),
    uses: { status },
    saves: { last },
    confirm: "Look it up?",
    render: ({ status }) => `It is ${status}.`,
  }).run(({ call, save }) => {
    save.last("7");
    return call.status({ id: "7" }).catch(() => ({ status: "unknown" }));
  });
  return { api, get, status, outer };
}

const { api, get, status, outer } = shop();
const headers = { "x-tenant-id": "acme" };
const stubs = [stub(get, () => ({ status: "sent", margin: 0.4 }))];

test("gives the trimmed output, the model's text and the calls", async () => {
  const { output, text, calls, error } = await testMask(status, { id: "1" }, { stubs, headers });
  expect([output, text, error]).toEqual([{ status: "sent" }, '{"status":"sent"}', undefined]);
  expect(calls).toHaveLength(1);
  expect(calls[0]).toMatchObject({
    operation: "shop GET /orders/{id}",
    input: { path: { id: "1" } },
  });
  expect(Object.values(calls[0]!.system)).toEqual(["acme"]);
});

test.each([
  [{ id: "x" }, { stubs, headers }, "input", "Use digits."],
  [{ id: "1" }, { stubs }, "system", "x-tenant-id"],
  [{ id: "1" }, { stubs: [stub(get, () => httpError(404))], headers }, "status", "No order 1."],
  [
    { id: "1" },
    { stubs: [stub(get, () => httpError(429, { retryAfterSeconds: 3 }))], headers },
    "status",
    "in 3 s",
  ],
])("a failure is a result, with the model's prompt (%#)", async (input, options, kind, prompt) => {
  const { output, error, text, result } = await testMask(status, input, options);
  expect([output, error?.kind, result.isError]).toEqual([undefined, kind, true]);
  expect(text).toContain(prompt);
});

test("stubs reach inner masks, and approval and saved values need no store", async () => {
  const approved = await testMask(outer, {}, { stubs, headers, approve: () => true });
  expect([approved.text, approved.saved]).toEqual(["It is sent.", { last: "7" }]);
  const refused = await testMask(outer, {}, { stubs, headers, approve: () => false });
  expect([refused.error?.kind, refused.calls, refused.saved]).toEqual(["unapproved", [], {}]);
});

test("stubs reach a narrowed mask's base", async () => {
  const fixed = narrow(status, { name: "fixed", arguments: { id: { fixed: "5" } } });
  const { calls } = await testMask(fixed, {}, { stubs, headers });
  expect(calls.map((call) => call.input)).toEqual([{ path: { id: "5" } }]);
});

test("an operation with no stub throws, even where run catches it, and sends nothing", async () => {
  let requests = 0;
  const live = shop(await listen((_, response) => response.end(`${++requests}`)));
  await expect(testMask(live.outer, {}, { headers, approve: () => true })).rejects.toThrow(
    "outer called shop GET /orders/{id}, which has no stub.",
  );
  expect(requests).toBe(0);
});

test("a failed assertion in a stub, and a stub for another operation, fail the test", async () => {
  const strict = stub(get, ({ path }) => (expect(path.id).toBe("2"), httpError(404)));
  await expect(testMask(status, { id: "1" }, { stubs: [strict], headers })).rejects.toThrow("'2'");
  const stray = stub(api.get("/other"), () => httpError(404));
  await expect(testMask(status, {}, { stubs: [stray] })).rejects.toThrow(
    "not an operation under status",
  );
});
