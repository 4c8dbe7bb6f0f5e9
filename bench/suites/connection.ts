import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { accountPage, bearer, oauthClient } from "../../test/sign-in/support.ts";
import { keyEntry } from "../../test/support/clients.ts";
import { underLoad } from "../harness/contenders.ts";
import type { Contender, Suite } from "../harness/suite.ts";
import { visit } from "../harness/visit.ts";
import type { Job } from "../harness/visit.ts";
import { TENANT } from "../quote/job.ts";
import { quoteServers } from "../quote/servers.ts";

const NAME = "toolmask+connection";
const KEY = "the-key-that-the-person-signs-in-with";

/** A token endpoint that grants every code. */
async function startProvider(): Promise<string> {
  const token = { access_token: crypto.randomUUID(), token_type: "bearer", expires_in: 86_400 };
  const server = createServer((_, response) => response.end(JSON.stringify(token))).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Goes the person's way: the link from a first call, the page's button, and the return. */
async function connect(origin: string, job: Job): Promise<void> {
  const refusal = await visit(origin, job).then(() => "It asked for nothing.", String);
  const [query] = /\?connect=\w+/.exec(refusal) ?? assert.fail(refusal);
  const button = `${origin}/account/all/view${query}&action=connect&value=quotes`;
  const { tokens } = await accountPage(origin, KEY);
  const { headers } = await fetch(button, { method: "POST", headers: bearer(tokens) });
  const asked = new URL(headers.get("x-toolmask-redirect")!).searchParams;
  const back = `${asked.get("redirect_uri")}?code=any&state=${asked.get("state")}`;
  const cookie = headers.get("set-cookie")!.split(";")[0]!;
  assert.equal((await fetch(back, { headers: { cookie } })).status, 200);
}

async function contenders(): Promise<Contender[]> {
  const keyed = quoteServers().find(({ name }) => name === "toolmask")!;
  const main = {
    ...keyed.workers.main,
    main: "bench/quote/workers/toolmask-connection.ts",
    vars: {
      PROVIDER: await startProvider(),
      TOOLMASK_STATE_KEY: "bench",
      TOOLMASK_API_KEYS: JSON.stringify([keyEntry(KEY, "bench", [], { tenant: TENANT })]),
    },
    durableObjects: { CONVERSATIONS: "ConversationObject", SIGN_IN: "SignInObject" },
  };
  const job = { ...keyed.job };
  const prepare = async ({ main: origin }: Record<string, string>): Promise<void> => {
    job.headers = bearer(await (await oauthClient(origin!, "quotes")).signIn(KEY));
    await connect(origin!, job);
  };
  return [keyed, { name: NAME, workers: { ...keyed.workers, main }, job, prepare }].map(underLoad);
}

export const connection: Suite = {
  scenarios: [
    {
      name: "call-connection",
      title:
        "tools/call by a signed-in user, with the token of an account that they have connected",
      contenders,
      metric: "rate",
      against: ["toolmask"],
    },
  ],
  targets: [
    {
      claim: "The rate of a warm signed-in call with a connection ÷ that of a call with a key",
      value: (figure) =>
        figure("call-connection", NAME, "rate") / figure("call-connection", "toolmask", "rate"),
      bound: { atLeast: 0.8 },
    },
  ],
};
