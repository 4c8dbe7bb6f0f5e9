import { text } from "node:stream/consumers";
import { listen } from "../../cli/project.ts";

/** As much of Cloudflare's API as the real wrangler needs to deploy, recording each change. */
export async function mockCloudflare(account: {
  secrets: string[];
  database: boolean;
  /** The rows of one statement. What it throws is the API's error. */
  query?: (sql: string) => unknown[];
}) {
  const changes: string[] = [];
  const uploads: Record<string, string> = {};
  /** Whether each Worker's versions were last told to keep URLs of their own. */
  const previews: Record<string, boolean | undefined> = {};
  const database = { uuid: "00000000-0000-4000-8000-000000000001", name: "notes" };

  function answer(route: string, body: string): unknown {
    const script = /scripts\/([^/]+)/.exec(route)?.[1] ?? "";
    if (route.endsWith("/secrets")) {
      const known = script === "team-notes" && account.secrets.length > 0;
      return known ? account.secrets.map((name) => ({ name, type: "secret_text" })) : undefined;
    }
    if (route === `PUT /workers/scripts/${script}`) {
      changes.push(`upload ${script}`);
      uploads[script] = body;
      return { id: script, deployment_id: "0".repeat(32) };
    }
    if (route === `POST /workers/scripts/${script}/subdomain`) {
      previews[script] = JSON.parse(body).previews_enabled;
    }
    if (route.endsWith("/subdomain")) return { subdomain: "test", enabled: true };
    if (route === "POST /d1/database") {
      changes.push("create database");
      account.database = true;
      return database;
    }
    if (route.endsWith("/query")) {
      if (body.includes("CREATE TABLE notes")) changes.push("migrate");
      const { sql } = JSON.parse(body) as { sql: string };
      const statements =
        account.query && sql.startsWith("SELECT * FROM revisions") ? sql.split(";") : [];
      const rows = statements.length > 0 ? statements.map(account.query!) : [[]];
      return rows.map((results) => ({ success: true, results, meta: { duration: 0 } }));
    }
    if (route === "GET /d1/database") return account.database ? [database] : [];
    if (route.startsWith("GET /d1/database/")) return account.database ? database : undefined;
    return undefined;
  }

  const origin = await listen((request, response) => {
    const path = request.url!.replace("/accounts/test-account", "").split("?")[0];
    void text(request).then((body) => {
      let result: unknown;
      try {
        result = answer(`${request.method} ${path}`, body);
      } catch (error) {
        const errors = [{ code: 7500, message: (error as Error).message }];
        return void response
          .writeHead(400)
          .end(JSON.stringify({ success: false, errors, messages: [] }));
      }
      const code = path!.startsWith("/d1") ? 7404 : 10007;
      const errors = result ? [] : [{ code, message: "not found" }];
      response.writeHead(result ? 200 : 404, { "content-type": "application/json" });
      response.end(JSON.stringify({ success: Boolean(result), result, errors, messages: [] }));
    });
  });
  const env = {
    CLOUDFLARE_API_BASE_URL: origin,
    CLOUDFLARE_ACCOUNT_ID: "test-account",
    CLOUDFLARE_API_TOKEN: "test-token",
  };
  /** Whether each upload, in order, turned its Worker's logs on. */
  const logs = () =>
    Object.values(uploads).map((upload) => /"observability":\{"enabled":(\w+)/.exec(upload)?.[1]);
  return { env, changes, uploads, previews, logs };
}
