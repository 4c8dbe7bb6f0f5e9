import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { checkout, startToolmask, tempProject, toolmask } from "../project.ts";

export const spec = (pick: string[], base = "note@1.0.0") =>
  JSON.stringify({ kind: "narrow", base, spec: { description: "Part of a note.", pick } });
export const toolset = (use: string, more = {}) =>
  JSON.stringify({ callers: ["bot"], tools: [{ use }], ...more });

/** The entry of a gateway with these masks, each written as `note(version, description)`. */
export const entry = (masks: string) => `import { defineMask, fn, serve } from "toolmask";
import { registry } from "toolmask/registry";
import * as v from "valibot";
const Note = v.object({ title: v.string(), body: v.string() });
const note = (version, description = "A whole note.") => defineMask({
  name: "note", version, description, input: v.object({}), output: Note,
  uses: { read: fn({ name: "notes", effect: "read", labels: ["private"], run: () => ({ title: "Hi", body: "Text" }) }) },
}).run(({ call }) => call.read());
export default serve({ masks: [${masks}], registry: registry() });`;

export function gatewayProject(files: Record<string, string> = {}) {
  const root = tempProject({
    "wrangler.toml": `compatibility_date = "2026-12-01"
[env.gate]
name = "gate"
main = "gate.ts"
d1_databases = [{ binding = "REGISTRY", database_name = "notes", migrations_dir = "sql" }]
`,
    "sql/0001.sql": readFileSync(
      join(checkout, "shared/registry/migrations/0001_registry.sql"),
      "utf8",
    ),
    "gate.ts": entry('note("1.0.0")'),
    "registry/specs/title@1.0.0.json": spec(["title"]),
    "registry/agents/support.json": toolset("title@1.0.0"),
    ...files,
  });
  const run = (line: string, env?: Record<string, string>) => toolmask(root, line.split(" "), env);
  const ok = async (line: string, env?: Record<string, string>) => {
    const { code, stdout, stderr } = await run(line, env);
    expect(code, `${line}: ${stdout}${stderr}`).toBe(0);
    return stdout;
  };
  const read = (path: string) => readFileSync(join(root, path), "utf8");
  /** Starts `dev`, and gives commands that reach it by URL, as they would a deployed gateway. */
  async function serve() {
    const dev = startToolmask(root, ["dev", "--port", "0"]);
    const [, url] = await dev.until(/(http:\S+)\/registry\//);
    await dev.until(/agents\/<agent>\/mcp[^]*Ready/);
    const key = (file: string) => ({ TOOLMASK_KEY: read(`.toolmask/${file}`) });
    return {
      dev,
      url: url!,
      attempt: (line: string) => run(`${line} --url ${url}`, key("local-key")),
      edit: (line: string, env = {}) => ok(`${line} --url ${url}`, { ...key("local-key"), ...env }),
      approve: (what: string) =>
        ok(`registry approve ${what} --url ${url}`, key("local-approver-key")),
    };
  }
  return { root, run, ok, read, serve };
}
