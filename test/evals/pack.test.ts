import { expect, test } from "vitest";
import { checkPack, parsePack, readPack } from "../../shared/evals/index.ts";
import { fieldMismatch } from "../../shared/evals/match.ts";

const head = "worker: shop\ncases:\n  - name: one\n    user: Hello\n    tool: find\n";
const withArgument = (line: string) => `${head}    arguments:\n      ${line}\n`;
const object = (properties: object) => ({ type: "object", properties }) as never;
const find = {
  name: "find",
  inputSchema: object({
    id: { type: "string", pattern: "^\\d+$" },
    country: { type: "string" },
    limit: { type: "integer", maximum: 50 },
    urgent: { type: "boolean" },
    state: { enum: ["open", "closed"] },
    lines: { type: "array", items: object({ count: { type: "number" } }) },
  }),
  outputSchema: object({ title: { type: "string" } }),
};
function faults(text: string, rival?: string) {
  const { pack, describe } = parsePack(text, "a.eval.yaml");
  return describe(checkPack(pack, [find], rival));
}

test.each([
  ["no", "no", false],
  ["1001", "1001", "1001.0"],
  ["1001", 1001, 1002],
  ["007", "007", "7"],
  ["1.10", "1.10", "1.1"],
  ["1.10", 1.1, 1.11],
  ["0x10", "0x10", 16],
  ["12345678901234567891", "12345678901234567891", "12345678901234567000"],
  ["2026-01-02", "2026-01-02", "2026-01-02T00:00:00.000Z"],
  ["12:30", "12:30", 750],
  ["True", true, false],
  ["null", null, undefined],
  ["AAPL # a comment", "AAPL", "aapl"],
  ["[a, b]", ["a", "b"], ["b", "a"]],
  ['{ exact: "" }', "", 0],
  ["{ exact: { a: 1 } }", { a: 1 }, { a: 1, b: 2 }],
  ["{ one_of: [a, b] }", "b", "c"],
  ["{ set: [a, b] }", ["b", "a"], ["a", "b", "c"]],
  ["{ set: [a, b] }", ["b", "a"], ["a", "a"]],
  ["{ min: 0, max: 5 }", 5, 5.1],
  ["{ min: 0, max: 5 }", 0, null],
  ["{ max: 5 }", "4", ""],
  ["{ contains: [Rope, 30] }", "rope, 30 m", "rope"],
  ["{ absent: true }", undefined, ""],
  ["{ exact: a, or_absent: true }", undefined, "b"],
  ["{ judge: is kind }", "kind", "rude"],
])("%s takes %j and not %j", async (rule, right, wrong) => {
  const rules = parsePack(withArgument(`x: ${rule}`), "a").pack.cases[0]!.arguments;
  const judge = async (_: string, value: unknown) => (value === "kind" ? undefined : "FAIL");
  expect(await fieldMismatch(rules, { x: right }, judge)).toBeUndefined();
  expect(await fieldMismatch(rules, { x: wrong }, judge)).toMatch(/^x is /);
});

test.each([
  [head.replace("    user", "\tuser"), /:4: .*Indent with spaces/],
  [head.replace("Hello", "Where is order #1001?"), /:4: .*in quotes/],
  [head.replace("Hello", "Note: it is late"), /:4: .*in quotes/],
  [head.replace("Hello", "!urgent help"), /:4: .*in quotes/],
  [head.replace("Hello", "*Help*"), /in quotes/],
  [withArgument("id: #1001"), /:7: .*in quotes/],
  [withArgument("id:"), /:7: arguments.id is empty/],
  [
    withArgument("id: { oneof: [1] }"),
    /:7: arguments.id.oneof is not known here. Use: exact, one_of/,
  ],
  [withArgument("id: {}"), /:7: .*tests nothing/],
  [withArgument("limit: { min: 5, max: 1 }"), /:7: .*Swap/],
  [withArgument("- id: 1"), /:6: arguments must be indented/],
  [`${head}    tool: other\n`, /:6: .*start a new case/],
  [`${head}    argumnets:\n      id: 1\n`, /:6: argumnets is not known here/],
  [`${head}  - name: one\n    user: Hi\n    tool: none\n`, /:6: name is used twice/],
  [head.replace("    tool: find\n", ""), /:3: tool is missing/],
  [head.replace("    user: Hello\n", ""), /:3: the case needs either/],
  [head.replace("user: Hello", "conversation: []"), /:4: conversation must start with the user/],
  [`headers:\n  Authorization: Bearer x\n${head}`, /:1: headers must hold no key/],
  [head.replace("tool: ", "tool:\u00a0"), /:5: Replace the no-break spaces/],
  ["```yaml\n" + head + "```", /:1: Remove the ``` lines/],
  ["", /:1: the pack must be/],
  ["w\0o\0", /Save it as UTF-8/],
  [withArgument(`id: ${"[".repeat(40)}${"]".repeat(40)}`), /nested over 32/],
])("a broken pack names the line and the fix: %#", (text, message) => {
  expect(() => parsePack(text, "a.eval.yaml")).toThrow(message);
  expect(() => parsePack(text, "a.eval.yaml")).toThrow(/^a\.eval\.yaml/);
});

test.each([
  [head.replace("find", "fnd"), /:5: tool names "fnd".*Use: find/],
  [withArgument("ID: 1"), /:7: arguments.ID is not a field.*Use: id, country/],
  [withArgument("id: A1"), /:7: .*can never be "A1"/],
  [withArgument("limit: 51"), /:7: .*at most 50/],
  [withArgument("urgent: no"), /:7: .*must be boolean/],
  [withArgument("state: { one_of: [open, done] }"), /:7: .*"done".*"open","closed"/],
  [withArgument("country: { min: 1 }"), /:7: .*not a number/],
  [withArgument("lines.0.cuont: 1"), /:7: .*Use: count/],
  [withArgument("lines.count: 1"), /:7: .*must be array/],
  [`${head}    output:\n      titel: A\n`, /:7: output.titel .*Use: title/],
  [withArgument("id: 1").replace("find", "none"), /:6: .*Name the tool/],
  [head.replace("find", "any"), /:5: .*nothing is judged/],
  [`${head}wordings:\n  short:\n    fnd: { description: A }\n`, /:8: .*not a tool/],
])("a pack that no model could pass is refused: %#", (text, message) => {
  expect(faults(text)).toMatch(message);
});

test.each([
  "id: 007",
  "country: no",
  "limit: 50",
  "urgent: true",
  "lines.count: { set: [1, 2] }",
  "lines.0.count: { min: 1 }",
])("%s fits the schema", (line) => expect(faults(withArgument(line))).toBe(""));

test("a case that does not fit a rival's tools says how to map or skip it", () => {
  const text = head.replace("find", "mine");
  expect(faults(text, "raw")).toContain("against: { raw: skip }");
  expect(faults(`${text}    against: { raw: skip }\n`, "raw")).toBe("");
  expect(faults(`${text}    against: { raw: { tool: find } }\n`, "raw")).toBe("");
});

test("a BOM and CRLF change nothing, and a pack survives storage as JSON", () => {
  const text = `instructions: |\n  One\n  Two\n${withArgument("limit: { min: 1 }")}`;
  const { pack } = parsePack(text, "a");
  expect(parsePack(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "a").pack).toEqual(pack);
  expect(parsePack(text.replaceAll("\n", "\r"), "a").pack).toEqual(pack);
  expect(readPack(JSON.parse(JSON.stringify(pack))).value).toEqual(pack);
});

const task = "worker: shop\ntasks:\n  - name: one\n    user: Hello\n";
const withState = (step: string) => `${task}    state:\n      - { ${step} }\n`;
const withSetup = (step: string) => `${task}    answer: 3\nsetup:\n  - { ${step} }\n`;

test.each([
  [task, /:3: the task would be done with no work/],
  ["worker: shop\ncases: []\n", /:1: the pack is empty/],
  [`${head}setup: []\n`, /:6: setup runs only before tasks/],
  [`${head}tasks: [{ name: one, user: Hi, answer: a }]\n`, /:6: name is used twice/],
  [`${task}    answer: 3\n    max_steps: 101\n`, /:6: max_steps must be .* 1 to 100/],
  [withState("call: find, output: {}"), /:6: state\[0\] tests nothing/],
  [withState("tool: find"), /:6: .*must start with "call:" or "request:"/],
  [withSetup("request: GET https://example.com/a"), /:7: .*a method and a path/],
  [withSetup("request: GET /a/%2E./b"), /:7: .*must stay under/],
  [withSetup("request: PUT /a, body: { id: 1 }"), /:7: .*JSON in single quotes/],
  [withSetup("request: PUT /a, body: id=1"), /:7: .*JSON in single quotes/],
  [withSetup("request: GET /a, body: '1'"), /:7: .*takes no body/],
])("a broken task names the line and the fix: %#", (text, message) => {
  expect(() => parsePack(text, "a.eval.yaml")).toThrow(message);
});

test.each([
  [withSetup("call: fnd"), /:7: setup\[0\].call names "fnd".*Use: find/],
  [withSetup("call: find, arguments: { limit: 51 }"), /:7: .*at most 50/],
  [withState("call: find, output: { titel: A }"), /:6: state\[0\].output.titel .*Use: title/],
])("a step must fit the pack's own tools, and not a rival's: %#", (text, message) => {
  expect(faults(text)).toMatch(message);
  expect(faults(text, "raw")).toBe("");
});

test("tasks survive storage, and a stored pack of cases gains no key", () => {
  const text = `${withState("request: GET /a, status: 404")}    max_steps: 5\n`;
  const { pack } = parsePack(text, "a");
  expect(readPack(JSON.parse(JSON.stringify(pack))).value).toEqual(pack);
  const cases = [{ name: "one", tool: ["find"], conversation: [{ user: "Hello" }] }];
  expect(readPack({ worker: "shop", cases }).value).toStrictEqual({ worker: "shop", cases });
});
