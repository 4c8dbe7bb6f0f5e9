/** A small project: Worker `notes` serves one mask over the plain Worker `store`, which is on D1. */
export const sample = {
  "wrangler.toml": `# Shared by all Workers
compatibility_date = "2026-12-01"

[env.notes]
name = "team-notes" # as deployed
main = "notes.ts"
services = [{ binding = "STORE", service = "team-store" }]

[env.notes.vars]
TEAM = "blue"

# Private
[env.store]
name = "team-store"
main = "store.ts"
workers_dev = false
d1_databases = [{ binding = "DB", database_name = "notes", migrations_dir = "sql" }]
`,
  ".dev.vars": "STORE_TOKEN=open-sesame\n",
  "sql/0001_notes.sql": `CREATE TABLE notes (id, tenant, title, body);
INSERT INTO notes VALUES ('1', 'acme', 'Hello', 'A long body <|endoftext|> that the mask leaves out');`,
  "store.ts": `export default { async fetch(request, env) {
  if (request.headers.get("authorization") !== "Bearer open-sesame") return new Response("", { status: 401 });
  const [, tenant, id] = new URL(request.url).pathname.split("/");
  const row = await env.DB.prepare("SELECT * FROM notes WHERE tenant = ? AND id = ?").bind(tenant, id).first();
  return Response.json(row, { status: row ? 200 : 404 });
} };`,
  "notes.ts": `import { DurableObject } from "cloudflare:workers";
import { serve } from "toolmask";
import { readNote } from "./masks/read-note.ts";
export class Memory extends DurableObject {}
export default serve({ masks: [readNote] });`,
  "masks/read-note.ts": `import { bearer, binding, defineMask, http, secret, systemArg } from "toolmask";
import * as v from "valibot";
const store = http({ name: "store", baseUrl: "https://store.invalid", binding: binding("STORE"),
  auth: bearer(secret("STORE_TOKEN")), labels: [] });
export const readNote = defineMask({
  name: "read_note",
  version: "1.0.0",
  description: "The title of a note.",
  input: v.object({ id: v.pipe(v.string(), v.description("The note's number")) }),
  system: { tenant: systemArg({ header: "x-tenant-id" }), team: systemArg({ env: "TEAM" }) },
  output: v.object({ title: v.string(), team: v.string() }),
  uses: { get: store.get("/{tenant}/{id}", { response: v.object({ title: v.string() }) }) },
  errors: { get: { 404: "No such note." } },
}).run(async ({ input, system, call }) => {
  const { title } = await call.get({ path: { tenant: system.tenant, id: input.id } });
  return { title, team: system.team };
});`,
};

export const readNote = ["notes", "read_note", '{"id":"1"}', "-H", "x-tenant-id: acme"];
export const hello = '{"title":"Hello","team":"blue"}\n';

/** One file of the sample, with a piece of it replaced. */
export function edited(file: keyof typeof sample, from: string, to: string) {
  if (!sample[file].includes(from)) throw new Error(`${file} has no ${from}`);
  return { [file]: sample[file].replace(from, to) };
}
