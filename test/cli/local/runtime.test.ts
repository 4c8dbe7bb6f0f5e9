import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startWorkers } from "../../support/workers.ts";
import type { WorkersOptions } from "../../support/workers.ts";
import { listen, tempProject, write } from "../project.ts";

const files = {
  "wrangler.toml": `compatibility_date = "2026-12-01"
compatibility_flags = ["enable_request_signal", "nodejs_compat"]
[env.front]
name = "the-front"
main = "front.ts"
vars = { GREETING = "configured" }
services = [{ binding = "STORE", service = "the-store" }, { binding = "FAR", service = "far" }]
durable_objects.bindings = [{ name = "COUNTER", class_name = "Counter", script_name = "the-store" }]
[env.store]
name = "the-store"
main = "store.ts"
d1_databases = [{ binding = "DB", database_name = "db", migrations_dir = "sql" }]
migrations = [{ tag = "v1", new_sqlite_classes = ["Counter"] }]
[env.other]
name = "other"
main = "missing.ts"
`,
  ".dev.vars": "GREETING=private",
  "sql/0001_rows.sql": "\uFEFFCREATE TABLE t (n);\r\nINSERT INTO t VALUES ('a;b');\r\n",
  "store.ts": `import { DurableObject } from "cloudflare:workers";
export class Counter extends DurableObject { n = 0; next() { return ++this.n; } }
export default { fetch: async (_, env) => Response.json(await env.DB.prepare("SELECT n FROM t").raw()) };`,
  "legacy.cjs": `exports.base = require("path").basename;`,
  "front.ts": `import { base } from "./legacy.cjs";
export default { async fetch(request, env) {
  const url = new URL(request.url);
  switch (base(url.pathname)) {
    case "rows": return env.STORE.fetch(request);
    case "far": return env.FAR.fetch(request);
    case "count": return Response.json(await env.COUNTER.getByName("a").next());
    case "out": return fetch(env.UPSTREAM);
    case "redirect": return Response.redirect(url.origin + "/elsewhere");
    case "wait":
      request.signal.addEventListener("abort", () => console.log("aborted"));
      console.log("waiting");
      await scheduler.wait(30000);
    default: return Response.json([url.pathname + url.search, await request.text(), env.GREETING]);
  }
} };`,
};

async function start(root: string, options: WorkersOptions = {}) {
  const config = join(root, "wrangler.toml");
  const workers = await startWorkers({ config, only: ["front"], ...options });
  onTestFinished(() => workers.close());
  const get = async (path: string) => (await fetch(workers.origin + path)).json();
  return { ...workers, get };
}

test("serves Workers under their names, with bindings, and without .dev.vars", async () => {
  const { origin, get } = await start(tempProject(files));
  const echo = await fetch(`${origin}/front/a/b?c=d`, { method: "POST", body: "hello" });
  expect(await echo.json()).toEqual(["/a/b?c=d", "hello", "configured"]);
  expect(await get("/front/rows")).toEqual([["a;b"]]);
  expect([await get("/front/count"), await get("/front/count")]).toEqual([1, 2]);
  expect((await fetch(`${origin}/front/redirect`, { redirect: "manual" })).status).toBe(302);
  expect(await (await fetch(`${origin}/front/far`)).text()).toContain("not in this project");
  const unknown = await fetch(`${origin}/other/mcp`);
  expect(unknown.status).toBe(404);
  expect(await unknown.json()).toMatchObject({ workers: ["store", "front"] });
});

test("streams from a loopback upstream, and passes on a client's abort", async () => {
  const UPSTREAM = await listen((_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).write("data: first\n\n");
  });
  const { origin, logs } = await start(tempProject(files), { vars: { UPSTREAM } });

  const reader = (await fetch(`${origin}/front/out`)).body!.getReader();
  expect(new TextDecoder().decode((await reader.read()).value)).toBe("data: first\n\n");
  await reader.cancel();

  for (const hangUp of ["resetAndDestroy", "destroy", "end"] as const) {
    logs.length = 0;
    const socket = connect(Number(new URL(origin).port), "127.0.0.1").on("error", () => {});
    socket.write("POST /front/wait HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 2\r\n\r\n{}");
    await expect.poll(() => logs, { timeout: 10_000 }).toContain("waiting");
    socket[hangUp]();
    await expect.poll(() => logs, { timeout: 10_000, message: hangUp }).toContain("aborted");
  }
});

test("keeps data between runs, applies each migration once, and names a bad one", async () => {
  const root = tempProject(files);
  const options = { config: join(root, "wrangler.toml"), only: ["store"], persist: root };
  await (await startWorkers(options)).close();
  write(root, { "sql/0002_more.sql": "INSERT INTO t VALUES ('lost'); INSERT INTO no VALUES (1);" });
  await expect(startWorkers(options)).rejects.toThrow(/0002_more.sql failed.*no such table/);
  write(root, { "sql/0002_more.sql": "INSERT INTO t VALUES ('c');" });
  const { get } = await start(root, options);
  expect(await get("/store/")).toEqual([["a;b"], ["c"]]);
});
