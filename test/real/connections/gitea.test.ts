import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { prepareRuntime } from "../../../cli/local/runtime.ts";
import { readProject, selectWorkers } from "../../../cli/project/config.ts";
import { connect, keyEntry } from "../../support/clients.ts";
import { freePort, startGitea } from "../../support/gitea.ts";
import type { Gitea } from "../../support/gitea.ts";
import { startUpstream } from "../../support/upstream.ts";
import type { Upstream } from "../../support/upstream.ts";
import { at, button, look, sees, tabTo, usePeople } from "../workbench/browser.ts";

const USERS = ["ada", "bob", "cleo", "dev", "eve"];
const PASSWORD = crypto.randomUUID();
const person = usePeople();
const persist = mkdtempSync(join(tmpdir(), "toolmask-connections-"));
const logs: string[] = [];
const tokens: string[] = [];
let gitea: Gitea;
let relay: Upstream;
let shortLife = false;
let url: string;
let start: () => Promise<{ close(): Promise<void> }>;
let running: Awaited<ReturnType<typeof start>>;

beforeAll(async () => {
  gitea = await startGitea();
  for (const username of USERS) {
    const user = { username, email: `${username}@example.com`, password: PASSWORD };
    await gitea.api("POST", "/admin/users", { ...user, must_change_password: false });
    await gitea.api("POST", `/admin/users/${username}/repos`, { name: "diary", private: true });
  }
  // It counts what goes to Gitea's token endpoint, and can shorten a token's hour to a second.
  relay = await startUpstream(async ({ body }, response) => {
    const init = { method: "POST", body: new URLSearchParams(body) };
    const answer = await fetch(`${gitea.url}/login/oauth/access_token`, init);
    const given: any = await answer.json();
    if (answer.ok) tokens.push(given.access_token, given.refresh_token);
    response.statusCode = answer.status;
    return { ...given, ...(shortLife && { expires_in: 1 }) };
  });
  const port = await freePort();
  url = `http://127.0.0.1:${port}/repos`;
  const application = await gitea.api("POST", "/user/applications/oauth2", {
    name: "Masks",
    confidential_client: true,
    redirect_uris: [`${url}/connections/Gitea/callback`],
  });
  const project = readProject(join(import.meta.dirname, "wrangler.toml"));
  const prepared = await prepareRuntime({
    project,
    workers: selectWorkers(project, ["repos"]),
    persist,
    log: (line) => logs.push(line),
    vars: () => ({
      TOOLMASK_API_KEYS: USERS.map((user) => keyEntry(`key-of-${user}`, user)),
      TOOLMASK_STATE_KEY: "a key for the test",
      GITEA_API: `${gitea.url}/api/v1`,
      GITEA_AUTHORIZE_URL: `${gitea.url}/login/oauth/authorize`,
      GITEA_TOKEN_URL: relay.url,
      GITEA_CLIENT_ID: application.client_id,
      GITEA_CLIENT_SECRET: application.client_secret,
    }),
  });
  start = () => prepared({ migrations: true, port });
  running = await start();
}, 600_000);
afterAll(async () => {
  await running.close();
  relay.close();
  await gitea.close();
  rmSync(persist, { recursive: true });
});

const agent = (user: string, version = "1.x", capabilities = {}) =>
  connect(`${url}/mcp`, version, { authorization: `Bearer key-of-${user}` }, capabilities);
const linkIn = ({ text }: { text: string }) => /http:\S+/.exec(text)![0];

async function signIn(page: Page, user: string) {
  await page.getByLabel("Key or token").fill(`key-of-${user}`);
  await page.keyboard.press("Enter");
  await at(page, "Connected accounts");
  return page;
}

async function consentAtGitea(page: Page, user: string) {
  await page.locator("#user_name").fill(user);
  await page.locator("#password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await sees(page, "read:repository");
  await button(page, "Authorize Application").click();
}

async function connectAt(link: string, user: string) {
  const page = await signIn(await person(link), user);
  await look(page, "connection-asked");
  await tabTo(button(page, "Connect"), "Enter");
  await consentAtGitea(page, user);
  await at(page, "Gitea is connected");
  return page;
}

test("two users connect, and each sees only their own repository, after a restart too", async () => {
  const ada = await agent("ada");
  const page = await connectAt(linkIn(await ada.call("list_repos")), "ada");
  await look(page, "connection-done");

  const bob = await agent("bob", "2.x", { elicitation: { url: {} } });
  bob.client.setRequestHandler("elicitation/create", async ({ params }: any) => {
    await connectAt(params.url, "bob");
    return { action: "accept" };
  });
  const seen = async () => [
    (await bob.call("list_repos")).data,
    (await ada.call("list_repos")).data,
  ];
  const own = [{ repos: ["bob/diary"] }, { repos: ["ada/diary"] }];
  expect(await seen()).toEqual(own);
  await running.close();
  running = await start();
  expect(await seen()).toEqual(own);

  await page.getByRole("link", { name: "See your account" }).click();
  await signIn(page, "ada");
  await look(page, "connection-listed");
  await tabTo(button(page, "Disconnect"), "Enter");
  await sees(page, "Gitea is disconnected here");
  expect(await seen()).toEqual([own[0], undefined]);
});

test("a link that another user opens connects nothing, and nor does Gitea's own", async () => {
  const dev = await agent("dev");
  const link = linkIn(await dev.call("list_repos"));
  const other = await signIn(await person(link), "eve");
  await sees(other, "made for someone else");
  expect(await button(other, "Connect").count()).toBe(0);

  const own = await signIn(await person(link), "dev");
  const sent = own.waitForRequest(/login\/oauth\/authorize/);
  await button(own, "Connect").click();
  const before = relay.seen.length;
  await other.goto((await sent).url());
  await consentAtGitea(other, "eve");
  await at(other, "Gitea is not connected");
  expect([linkIn(await dev.call("list_repos")), relay.seen.length]).toEqual([link, before]);
});

test("50 calls on an expired token cause one refresh, and a revoked grant asks again", async () => {
  const { call } = await agent("cleo");
  shortLife = true;
  const page = await connectAt(linkIn(await call("list_repos")), "cleo");
  shortLife = false;
  const expired = Date.now() + 1000;
  await vi.waitUntil(() => Date.now() > expired, { timeout: 30_000 });
  const before = relay.seen.length;
  const answers = await Promise.all(Array.from({ length: 50 }, () => call("list_repos")));
  expect(answers.map(({ data }) => data)).toEqual(Array(50).fill({ repos: ["cleo/diary"] }));
  expect(relay.seen.slice(before)).toMatchObject([
    { body: expect.stringContaining("grant_type=refresh_token") },
  ]);

  // Gitea sends the browser straight back with the grant that it has, however much is asked for.
  const pressConnect = async (tool: string) => {
    await page.goto(linkIn(await call(tool)));
    await button(await signIn(page, "cleo"), "Connect").click();
  };
  await pressConnect("whoami");
  await at(page, "Gitea is connected");
  expect((await call("whoami")).text).toContain("denied access");
  await page.goto(`${gitea.url}/user/settings/applications`);
  await button(page, "Revoke").click();
  await page.locator(".modal.active .ok.button").click();
  await sees(page, /revoked/);
  await pressConnect("list_repos");
  await sees(page, "read:repository read:user");
  await button(page, "Authorize Application").click();
  await at(page, "Gitea is connected");
  expect((await call("whoami")).data).toEqual({ login: "cleo" });
  expect((await call("list_repos")).data).toEqual({ repos: ["cleo/diary"] });
  expect(tokens.filter((token) => logs.join().includes(token))).toEqual([]);
});
