import * as v from "valibot";
import { expect, test } from "vitest";
import { defineMask, env, http, secret, serve } from "../../shared/index.ts";
import { clientCredentials, tokenExchange } from "../../shared/oauth/index.ts";
import { longRuns } from "../../shared/runs/index.ts";
import { conversations } from "../../shared/state/index.ts";

const about = (name: string) => ({
  name,
  version: "1.0.0",
  description: name,
  input: v.object({}),
  output: v.object({}),
});

function served(grant: typeof tokenExchange, long: boolean) {
  const auth = grant({ tokenUrl: env("TOKEN_URL"), clientId: "a", clientSecret: secret("B") });
  const ci = http({ name: "ci", baseUrl: env("CI_URL"), labels: [], auth });
  const read = ci.get("/builds", { response: v.object({}), upstreamScopes: ["builds"] });
  const inner = defineMask({ ...about("inner"), uses: { read } }).run(({ call }) => call.read());
  const outer = defineMask({ ...about("outer"), long, uses: { inner } }).run(({ call }) =>
    call.inner({}),
  );
  return serve({ masks: [outer], state: conversations(), runs: longRuns() });
}

test("a long mask that would need the caller's token is refused at construction", () => {
  expect(() => served(tokenExchange, true)).toThrow(/outer is long.* ci .*tokenExchange\(\)/);
  expect(() => served(tokenExchange, false)).not.toThrow();
  expect(() => served(clientCredentials, true)).not.toThrow();
});
