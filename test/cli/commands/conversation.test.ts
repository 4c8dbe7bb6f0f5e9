import { expect, test } from "vitest";
import { checkout, tempProject, toolmask as command } from "../project.ts";
import { as, usePolicy } from "../../policy/setup.ts";

const world = usePolicy();
const toolmask = (cwd: string, line: string, env = {}) => command(cwd, line.split(" "), env);

test("the local key has a mask's scopes, and `conversation` shows and resets what `call` read", async () => {
  const root = tempProject({
    "wrangler.toml": `compatibility_date = "2026-12-01"
[env.notes]
name = "notes"
main = "notes.ts"
durable_objects.bindings = [{ name = "CONVERSATIONS", class_name = "ConversationObject" }]
migrations = [{ tag = "v1", new_sqlite_classes = ["ConversationObject"] }]`,
    "notes.ts": `import { defineMask, fn, serve } from "toolmask";
import { conversations } from "toolmask/state";
import * as v from "valibot";
export { ConversationObject } from "toolmask/state";
const get = fn({ name: "get", effect: "read", labels: ["private"], run: () => ({}) });
const read = defineMask({ name: "read", version: "1.0.0", description: "Reads.", scopes: ["notes"],
  input: v.object({}), output: v.object({}), uses: { get } }).run(({ call }) => call.get());
export default serve({ masks: [read], state: conversations() });`,
  });
  expect((await toolmask(root, "call notes read")).stdout).toBe("{}\n");
  expect(JSON.parse((await toolmask(root, "conversation show notes")).stdout).seen).toEqual({
    private: "read",
  });
  expect(JSON.parse((await toolmask(root, "conversation reset notes")).stdout).seen).toEqual({});
}, 120_000);

test("with --url, another caller's conversation needs toolmask:admin", async () => {
  await (await world.open("enforce", "2.x", as("plain"))).call("web");
  const run = (line: string, key: string) =>
    toolmask(checkout, `conversation ${line} --url ${world.workers.url("enforce")}`, {
      TOOLMASK_KEY: key,
    });
  expect(await run("reset enforce --caller plain", "staff")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("toolmask:admin"),
  });
  expect(JSON.parse((await run("show enforce --no-id", "plain")).stdout).seen).toEqual({
    untrusted: "web",
  });
  expect(JSON.parse((await run("reset enforce --caller plain", "boss")).stdout)).toMatchObject({
    caller: "plain",
    id: null,
    expires: null,
  });
});
