import { join } from "node:path";
import { expect, test } from "vitest";
import { wranglerFindings } from "../../../cli/check/wrangler.ts";
import { readProject } from "../../../cli/project/config.ts";
import { loadWorkers } from "../../../cli/project/load.ts";
import { tempProject } from "../project.ts";

const bound = (name: string, more = "") =>
  `durable_objects.bindings = [{ name = "OBJECT", class_name = "${name}"${more} }]\n`;
const created = (name: string, more = "") =>
  `migrations = [{ tag = "v1", new_sqlite_classes = ["${name}"] }${more}]\n`;
const elsewhere = bound("Memory", ', script_name = "host"');
const workflow = (name: string) =>
  `workflows = [{ binding = "OBJECT", name = "runs", class_name = "${name}" }]`;

test.each([
  [bound("Memory") + created("Memory"), "", undefined],
  [
    `${bound("Memory")}exports.Memory = { type = "durable-object", storage = "sqlite" }`,
    "",
    undefined,
  ],
  [
    bound("Memory") +
      created("Old", ', { tag = "v2", renamed_classes = [{ from = "Old", to = "Memory" }] }'),
    "",
    undefined,
  ],
  [
    `${bound("Memory")}migrations = [{ tag = "v1", transferred_classes = [{ from = "A", from_script = "b", to = "Memory" }] }]`,
    "",
    undefined,
  ],
  [elsewhere, created("Memory"), undefined],
  [workflow("Memory"), "", undefined],
  [bound("Memory"), "", "no migration"],
  [
    bound("Memory") + created("Memory", ', { tag = "v2", deleted_classes = ["Memory"] }'),
    "",
    "no migration",
  ],
  [elsewhere, bound("Memory"), "no migration"],
  [bound("Memroy") + created("Memroy"), "", "main.ts does not export"],
  [workflow("Run"), "", "main.ts does not export"],
  [
    `${bound("ConversationObject")}migrations = [{ tag = "v1", new_classes = ["ConversationObject"] }]`,
    "",
    "SQLite",
  ],
])("a bound class must be exported and created (%#)", async (front, host, expected) => {
  const root = tempProject({
    "wrangler.toml": `compatibility_date = "2026-12-01"
[env.front]\nname = "front"\nmain = "main.ts"\n${front}
[env.host]\nname = "host"\nmain = "main.ts"\n${host}`,
    "main.ts": `import { serve } from "toolmask";
export class Memory { binding = "OBJECT"; }
export class ConversationObject {}
export default serve({ masks: [] });`,
  });
  const project = readProject(join(root, "wrangler.toml"));
  const findings = wranglerFindings(project, await loadWorkers(project, project.workers));
  const messages = findings.filter(({ worker }) => worker === "front").map((one) => one.message);
  expect(messages).toEqual(expected ? [expect.stringContaining(expected)] : []);
});
