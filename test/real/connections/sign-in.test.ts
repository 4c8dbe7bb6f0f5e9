import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startService } from "../../connections/service.ts";
import { callWith, KEYS, oauthClient, viewWith } from "../../sign-in/support.ts";
import { startWorkers } from "../../support/workers.ts";
import { at, button, sees, usePeople } from "../workbench/browser.ts";

const person = usePeople();

test("a person who signs in connects once for all their clients, and for nobody else", async () => {
  const service = await startService();
  onTestFinished(service.close);
  const workers = await startWorkers({
    config: join(import.meta.dirname, "wrangler.toml"),
    only: ["drive"],
    vars: {
      TOOLMASK_API_KEYS: KEYS,
      TOOLMASK_STATE_KEY: "a key for the test",
      DRIVE_URL: service.url,
      AUTHORIZE_URL: `${service.url}/authorize`,
      TOKEN_URL: `${service.url}/token`,
    },
  });
  onTestFinished(workers.close);
  const callInNewClient = async (key: string) => {
    const client = await oauthClient(workers.origin, "drive");
    return callWith(workers.url("drive"), await client.signIn(key, { scope: "read" }));
  };
  const [link] = /http:\S+/.exec(await callInNewClient("key-1"))!;
  const openWith = async (key: string) => {
    const page = await person(link);
    await button(page, "Sign in").click();
    await at(page, "Sign in to your account at drive");
    await page.locator("[name=key]").fill(key);
    await page.keyboard.press("Enter");
    return page;
  };

  await sees(await openWith("key-2"), "made for someone else");
  const page = await openWith("key-1");
  await button(page, "Connect").click();
  await at(page, "Drive is connected");
  // An app's own token manages no account.
  const app = await (await oauthClient(workers.origin, "drive")).signIn("key-1", { scope: "read" });
  const asApp = viewWith(`${workers.origin}/drive`, app);
  for (const action of ["connect", "disconnect"])
    expect(await asApp(action, "Drive")).toContain("That is an app's token");
  expect(await callInNewClient("key-1")).toEqual({ user: "operator" });
  expect(await callInNewClient("key-2")).toContain("connect it at");
});
