import { bearer, defineMask, env, http, secret, serve, systemArg } from "toolmask";
import * as v from "valibot";

const api = http({
  name: "api",
  baseUrl: env("API_URL"),
  auth: bearer(secret("API_KEY")),
  labels: ["private"],
});
const Echo = v.object({ path: v.string() });
const get = api.get("/{tenant}/{id}", { response: Echo });

const echo = defineMask({
  name: "echo",
  version: "1.0.0",
  description: "Says which path the upstream was asked for.",
  input: v.object({ id: v.string() }),
  system: { tenant: systemArg({ header: "x-tenant-id" }) },
  output: Echo,
  uses: { get },
}).run(({ input, system, call }) => call.get({ path: { tenant: system.tenant, id: input.id } }));

export default serve({ masks: [echo] });
