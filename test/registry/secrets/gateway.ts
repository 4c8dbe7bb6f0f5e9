import { bearer, defineMask, env, fn, http, secret, serve } from "toolmask";
import { registry } from "toolmask/registry";
import * as v from "valibot";

const Said = v.object({ said: v.string() });
const base = { version: "1.0.0", description: "A test.", input: v.object({}), output: Said };
const api = { baseUrl: env("API_URL"), labels: [] };
const locked = http({ ...api, name: "locked", auth: bearer(secret("TOKEN")) });
const read = http({ ...api, name: "open" }).get("/", { response: Said });
const report = fn({
  name: "report",
  effect: "read",
  labels: [],
  env: { quoted: env("QUOTED") },
  progress: true,
  run: (_: object, { env, progress }) => progress({ progress: 1, message: env.quoted }),
});

const masks = [
  defineMask({ ...base, name: "holder", uses: { read: locked.get("/", { response: Said }) } }).run(
    ({ call }) => call.read(),
  ),
  defineMask({ ...base, name: "echo", uses: { read, report } }).run(async ({ call }) => {
    await call.report({});
    return call.read();
  }),
];

export default serve({ masks, registry: registry() });
