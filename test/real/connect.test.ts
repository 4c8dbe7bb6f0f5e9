import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  checkout,
  startNode,
  startToolmask,
  tempProject,
  toolmask,
  write,
} from "../cli/project.ts";

const files = {
  "wrangler.toml": `compatibility_date = "2026-12-01"
[env.desk]
name = "desk"
main = "desk.ts"
durable_objects.bindings = [{ name = "CONVERSATIONS", class_name = "ConversationObject" }]
migrations = [{ tag = "v1", new_sqlite_classes = ["ConversationObject"] }]
[env.lobby]
name = "lobby"
main = "lobby.ts"`,
  "package.json": '{ "type": "module" }',
  "who.ts": `import { defineMask, systemArg } from "toolmask";
import * as v from "valibot";
export const who = (name, header) => defineMask({
  name, version: "1.0.0", description: "Says who is calling.", input: v.object({}),
  system: { who: systemArg({ header }) }, output: v.object({ who: v.string() }), uses: {},
}).run(({ system }) => system);`,
  "desk.ts": `import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { who } from "./who.ts";
export { ConversationObject } from "toolmask/state";
export default serve({ masks: [who("tenant", "x-tenant-id")], state: conversations() });`,
  "lobby.ts": `import { serve } from "toolmask";
import { who } from "./who.ts";
export default serve({ masks: [who("visitor", "x-user-id")] });`,
};

// Each makes the framework's own tools, as an agent would, and calls them with no model.
const agents = {
  "openai-agents": `import { getAllMcpTools, RunContext } from "@openai/agents";
const servers = await connect("conversation-number-1");
for (const tool of await getAllMcpTools(servers)) seen[tool.name] = await tool.invoke(new RunContext(), "{}");
await Promise.all(servers.map((server) => server.close()));`,
  langchain: `const adapter = connect("conversation-number-1");
for (const tool of await adapter.listTools()) seen[tool.name] = await tool.invoke({});
await adapter.close();`,
  sdk: `import { callOptions } from "./client.ts";
for (const client of Object.values(await connect("conversation-number-1"))) {
  for (const { name } of (await client.listTools()).tools) seen[name] = (await client.callTool({ name }, callOptions)).content[0];
  await client.close();
}`,
};

test.each(Object.entries(agents))(
  "the code for %s compiles, lists and calls",
  async (client, agent) => {
    const root = tempProject(files);
    for (const scope of ["@openai", "@langchain", "@modelcontextprotocol", "@types"]) {
      symlinkSync(join(checkout, "node_modules", scope), join(root, "node_modules", scope));
    }
    await startToolmask(root, ["dev", "--port", "0"]).until(/Ready/);
    const tenant = "a\"b'c`${d}\\";
    const args = ["connect", "desk", "lobby", "--client", client, "-H", `x-tenant-id: ${tenant}`];
    const printed = await toolmask(root, args);
    const key = readFileSync(join(root, ".toolmask/local-key"), "utf8").trim();
    expect(printed.stdout, printed.stderr).toContain('"x-conversation-id": conversationId');
    expect(printed.stdout).not.toContain(key);
    write(root, {
      "client.ts": printed.stdout,
      "agent.js": `import { connect } from "./client.ts";\nconst seen = {};\n${agent}\nconsole.log(JSON.stringify(seen));`,
    });

    const tsc = join(checkout, "node_modules/typescript/bin/tsc");
    const flags = "--noEmit --strict --skipLibCheck --module nodenext --types node".split(" ");
    expect(await startNode(root, [tsc, ...flags, "client.ts"]).ended).toMatchObject({
      code: 0,
      stdout: "",
    });

    const { code, stdout, stderr } = await startNode(root, ["agent.js"], {
      TOOLMASK_KEY: key,
      TOOLMASK_X_USER_ID: "user-7",
      OPENAI_AGENTS_DISABLE_TRACING: "1",
      LANGSMITH_TRACING: "false",
      LANGSMITH_TRACING_V2: "false",
      LANGCHAIN_TRACING: "false",
      LANGCHAIN_TRACING_V2: "false",
    }).ended;
    expect(code, stderr).toBe(0);
    const results = Object.entries<string | { text: string }>(JSON.parse(stdout)).map(
      ([name, result]) => [name, JSON.parse(typeof result === "string" ? result : result.text)],
    );
    expect(Object.fromEntries(results)).toEqual({
      tenant: { who: tenant },
      visitor: { who: "user-7" },
    });
  },
);
