import { join } from "node:path";
import { expect, test } from "vitest";
import { preflight } from "../../../cli/check/deployment/preflight.ts";
import { readProject } from "../../../cli/project/config.ts";
import { loadWorker } from "../../../cli/project/load.ts";
import { readTargets } from "../../../cli/targets/targets.ts";
import { tempProject } from "../project.ts";

interface Case {
  upstream?: string;
  serve?: string;
  settings?: string;
  subdomain?: string;
  secrets?: string[];
}

async function findings(one: Case) {
  const { upstream = 'baseUrl: "https://api.example.com"', serve = 'auth: "public"' } = one;
  const root = tempProject({
    "wrangler.toml": `compatibility_date = "2026-12-01"
[env.front]\nname = "front"\nmain = "front.ts"\n${one.settings ?? ""}
[env.api]\nname = "api"\nmain = "api.ts"
routes = ["example.org/api/*", { pattern = "api.example.org", custom_domain = true }]`,
    "toolmask.toml": one.subdomain ? `[targets.live]\nsubdomain = "${one.subdomain}"` : "",
    "front.ts": `import { binding, defineMask, env, http, serve } from "toolmask";
import { oauth } from "toolmask/oauth";
import * as v from "valibot";
const api = http({ name: "api", labels: [], ${upstream} });
const ping = defineMask({ name: "ping", version: "1.0.0", description: "Pings.", input: v.object({}),
  output: v.object({}), uses: { get: api.get("/") } }).run(() => ({}));
export default serve({ masks: [ping], ${serve} });`,
  });
  const project = readProject(join(root, "wrangler.toml"));
  const worker = await loadWorker(project, project.workers[0]!);
  const found = await preflight(project, worker, {
    secrets: one.secrets ?? [],
    target: readTargets(project)[0],
  });
  return found.map(({ level, worker, message, fix }) => `${level}: ${worker}: ${message} ${fix}`);
}

const literal = 'baseUrl: "https://api.acme.workers.dev"';
const fix = "service binding.*global_fetch_strictly_public";
const routed = 'routes = ["mcp.example.org/*"]';

test.each<[Case, string?]>([
  [
    { upstream: literal, subdomain: "acme" },
    `^error: front: It calls api.acme.workers.dev.*${fix}`,
  ],
  [
    {
      upstream: 'baseUrl: env("API")',
      settings: 'vars.API = "https://API.acme.workers.dev/v1"',
      subdomain: "acme",
    },
    `^error: .* in variable API.*${fix}`,
  ],
  [{ upstream: literal }, `^warning: .*1042.*${fix}`],
  [{ upstream: 'baseUrl: "https://example.org/api"', settings: routed }, `^warning: .*${fix}`],
  [{ upstream: 'baseUrl: "https://example.org/other"', settings: routed }],
  [{ upstream: 'baseUrl: "https://api.example.org"', settings: routed }],
  [{ upstream: literal, subdomain: "other" }],
  [{ upstream: literal, subdomain: "acme", settings: routed }],
  [{ upstream: literal, settings: 'compatibility_flags = ["global_fetch_strictly_public"]' }],
  [
    {
      upstream: `${literal}, binding: binding("API")`,
      settings: 'services = [{ binding = "API", service = "api" }]',
      subdomain: "acme",
    },
  ],
  [{ settings: 'vars.OAUTH_RESOURCE = "https://front.acme.workers.dev/mcp"', subdomain: "acme" }],
])("an upstream that is a Worker in the same zone gets its fix (%#)", async (one, expected) => {
  expect(await findings(one)).toEqual(expected ? [expect.stringMatching(expected)] : []);
});

const resource = 'resource: "https://mcp.example.com/mcp"';
const fixed = `oauth: oauth({ issuer: "https://id.example.com", ${resource} })`;
const variable = `oauth: oauth({ issuer: env("ISSUER", ""), ${resource} })`;

test.each<[Case, string?]>([
  [{ serve: fixed }],
  [{ serve: variable, settings: 'vars.ISSUER = "https://id.example.com"' }],
  [{ serve: variable, secrets: ["ISSUER"] }],
  [{ serve: variable }, "^warning: front: It has no key and no OAuth issuer, so it will refuse"],
  [{ serve: variable, settings: 'vars.ISSUER = "id.example.com"' }, "^error: .*OAuth issuer"],
  [{ serve: "" }, "^warning: front: It has no key, so it will refuse"],
])("a Worker is said to refuse everyone only if it would (%#)", async (one, expected) => {
  expect(await findings(one)).toEqual(expected ? [expect.stringMatching(expected)] : []);
});

test.each([
  ["", [/no SIGN_IN_URL/, /name themselves by a URL/]],
  [
    'vars.SIGN_IN_URL = "https://a.example"\ncompatibility_flags = ["global_fetch_strictly_public"]',
    [],
  ],
])("a sign-in Worker with %j is warned of %j", async (settings, expected) => {
  const root = tempProject({
    "wrangler.toml": `compatibility_date = "2026-12-01"\n[env.sign-in]\nname = "sign-in"\nmain = "a.ts"\n${settings}`,
    "a.ts": "export class SignInObject {}\nexport default {};",
  });
  const project = readProject(join(root, "wrangler.toml"));
  const found = await preflight(project, await loadWorker(project, project.workers[0]!), {
    secrets: [],
  });
  expect(found.map(({ message }) => message)).toEqual(
    expected.map((one) => expect.stringMatching(one)),
  );
});

test("a binding whose id is a placeholder stops a deployment", async () => {
  const bound = (id: string) => ({ settings: `hyperdrive = [{ binding = "SHOP", id = "${id}" }]` });
  expect(await findings(bound("<id>"))).toEqual([
    expect.stringMatching(/^error: .*SHOP is a placeholder.*wrangler hyperdrive create/),
  ]);
  expect(await findings(bound("0".repeat(32)))).toEqual([]);
});
