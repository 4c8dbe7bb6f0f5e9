import { fn, http, systemArg } from "toolmask";
import { mcp } from "toolmask/mcp";
import { d1, sql } from "toolmask/sql";
import * as v from "valibot";
import { expectTypeOf } from "vitest";

const api = http({ name: "api", baseUrl: "https://api.example.com", labels: [] });

const reply = api.post("/tickets/{id}", {
  audience: ({ path, query, body }) => {
    expectTypeOf(path.id).toEqualTypeOf<string | number>();
    expectTypeOf(query?.to).toEqualTypeOf<string | undefined>();
    return body.text;
  },
  query: v.object({ to: v.optional(v.string()) }),
  body: v.object({ text: v.string() }),
  response: v.object({ id: v.number() }),
});
expectTypeOf<typeof reply.invoke>().returns.resolves.toEqualTypeOf<{ id: number }>();
expectTypeOf<Parameters<typeof reply.invoke>[0]["body"]>().toEqualTypeOf<{ text: string }>();

api.get("/tickets/{id}", {
  path: v.object({ id: v.number() }),
  audience: ({ path }) => path.id.toFixed(),
});
api.get("/tickets", { audience: "staff", realm: "helpdesk" });
// @ts-expect-error The path has no such part.
api.get("/tickets/{id}", { audience: ({ path }) => `ticket ${path.number}` });
// @ts-expect-error It must give text.
api.get("/tickets/{id}", { audience: async () => "ticket" });

fn({
  name: "read",
  effect: "read",
  labels: [],
  realm: "helpdesk",
  system: { desk: systemArg({ env: "DESK" }) },
  audience: ({ id }, { desk }) => desk.trim() + id.toFixed(),
  run: (input: { id: number }) => input,
});

sql({ name: "db", driver: d1("DB"), labels: [] }).read("select id from tickets where id = :id", {
  params: { id: "text" },
  row: { id: "text" },
  audience: ({ id }) => id.trim(),
});

const inputSchema = {
  type: "object",
  properties: { repo: { type: "string" } },
  required: ["repo"],
} as const;
mcp({
  name: "forge",
  url: "https://forge.example.com/mcp",
  lock: { format: 1, tools: { read: { inputSchema } } },
  labels: [],
  tools: { read: { audience: ({ repo }) => repo.toLowerCase() } },
});
