import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import Provider from "oidc-provider";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freshCopy } from "../cli/fresh-copy.ts";
import { CONFIG, KEYS } from "../sign-in/support.ts";
import { CLIENTS } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";
import { desktop } from "./desktop.ts";
import { at, button, look, sees, tabTo, useOfflinePeople } from "./workbench/browser.ts";

const open = useOfflinePeople();
const server = createServer();
let workers: Workers;
let issuer: string;
let redirect: string;

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  redirect = `${issuer}/client-callback`;
  const vars = {
    TOOLMASK_API_KEYS: KEYS,
    TOOLMASK_STATE_KEY: "test",
    OIDC_ISSUER: issuer,
    CLIENT_SECRET: "a secret: 100%",
  };
  workers = await startWorkers({ config: CONFIG, only: ["desk"], vars });
  const redirect_uris = [`${workers.origin}/sign-in/callback`];
  const handle = new Provider(issuer, {
    clients: [{ client_id: "tools", client_secret: vars.CLIENT_SECRET, redirect_uris }],
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: sub, email_verified: !sub.startsWith("unverified") }),
    }),
  }).callback();
  server.on("request", (request, response) => {
    if (request.url!.startsWith("/client-callback")) return void response.end("Done");
    void handle(request, response);
  });
});
afterAll(async () => {
  server.close().closeAllConnections();
  await workers.close();
});

async function enterKey(page: Page, key: string) {
  await tabTo(page.getByLabel("Your key"), "Home");
  await page.keyboard.type(key);
  await page.keyboard.press("Enter");
}

async function byKey(page: Page, key = "key-1") {
  await tabTo(page.getByText("Use a key instead"), "Enter");
  await enterKey(page, key);
}

async function logIn(page: Page, login: string) {
  await page.locator("[name=login]").fill(login);
  await page.locator("[name=password]").fill("any");
  await page.keyboard.press("Enter");
}

async function byProvider(page: Page, login = "user-3@acme.example") {
  await tabTo(page.getByRole("button", { name: "with Acme" }), "Enter");
  await logIn(page, login);
  await button(page, "Continue").click();
}

/** A client whose person does `act` on the consent page. */
function agent(url: string, version: string, act: (page: Page) => Promise<void>) {
  const browse = async (to: URL) => {
    const page = await open(to.href);
    await act(page);
    await page.waitForURL(`${redirect}?*`);
    return new URL(page.url()).searchParams;
  };
  return desktop(url, version, browse, redirect);
}

describe.each(CLIENTS)("the %s client", (version) => {
  test.each([
    ["a key", byKey, "key:user-1"],
    ["the provider", byProvider, "user-3@acme.example"],
  ])("goes from a bare URL through %s to a call, and steps up", async (_, act, name) => {
    const user = agent(workers.url("desk"), version, act);
    await expect(user.connect()).rejects.toThrow(/Unauthorized/i);
    expect(await user.signIn()).toBe("read");
    const call = await user.connect();
    expect(await call("who_am_i")).toEqual({ tenant: "acme", user: name });

    // With a token that the Worker refuses, the client refreshes by itself.
    user.saved.tokens.access_token = "expired";
    expect(await call("who_am_i")).toEqual({ tenant: "acme", user: name });

    await expect(call("pay")).rejects.toThrow(/Unauthorized/i);
    expect(await user.signIn()).toBe("read write");
    expect(await call("pay")).toContain("needs the user's approval");
  });
});

test("the shipped storefront signs a person in under dev, with no settings", async () => {
  const { root, script } = freshCopy();
  const dev = script("toolmask", "dev storefront --port 0");
  const [url] = await dev.until(/http:\S+\/storefront\/mcp/);
  const user = agent(url, "2.x", async (page) => {
    await at(page, "Allow Desktop to use storefront?");
    await look(page, "consent-key");
    await enterKey(page, "wrong");
    await sees(page, "The key is not valid.");
    await enterKey(page, readFileSync(join(root, ".toolmask/local-key"), "utf8").trim());
  });
  const call = await user.connect();
  await expect(call("my_orders")).rejects.toThrow(/Unauthorized/i);
  await user.signIn();
  expect(await call("my_orders")).toContain("|1002|delivered|");
  await dev.stop();
});

test.each(["user-4@other.example", "unverified@acme.example"])(
  "%s is not admitted",
  async (login) => {
    const user = agent(workers.url("desk"), "2.x", async (page) => {
      await byProvider(page, login);
      await sees(page, "is not admitted to desk");
      await look(page, "not-admitted");
      await page.getByRole("link", { name: "Go back" }).click();
    });
    await expect(user.connect()).rejects.toThrow(/Unauthorized/i);
    await expect(user.signIn()).rejects.toMatchObject({ code: "access_denied" });
  },
);

test("a person follows a link, signs in anew, approves the call and revokes the client", async () => {
  const login = "user-5@acme.example";
  let page!: Page;
  const user = agent(workers.url("desk"), "2.x", async (opened) => {
    await look((page = opened), "consent-provider");
    await byProvider(page, login);
  });
  await expect(user.connect()).rejects.toThrow(/Unauthorized/i);
  await user.signIn();
  const call = await user.connect();
  await expect(call("pay")).rejects.toThrow(/Unauthorized/i);
  await user.signIn();
  const [link] = /http:\S+/.exec(await call("pay"))!;

  // The browser still has its session at the provider, and that is not enough.
  await page.goto(`${link}?kept=1`);
  await look(page, "account-sign-in");
  await tabTo(button(page, "Sign in"), "Enter");
  await at(page, "Sign in to your account at desk");
  await tabTo(button(page, "Sign in with Acme"), "Enter");
  await logIn(page, login);
  await at(page, "Calls to approve");
  expect(page.url()).toBe(`${link}?kept=1`);
  await tabTo(button(page, "Show all"), "Enter");
  await at(page, "What your conversations have read");
  await sees(page, `Signed in as ${login}`);
  await look(page, "account");
  await tabTo(button(page, "Approve"), "Enter");
  await sees(page, "tell it to try again");
  expect(await call("pay")).toEqual({});

  await tabTo(button(page, "Revoke Desktop at desk"), "Enter");
  await sees(page, "No app can act for you.");
  await expect(call("who_am_i")).rejects.toThrow(/grant|Unauthorized/i);
  expect(await page.evaluate(() => sessionStorage.length + localStorage.length)).toBe(0);
  await page.reload();
  await at(page, "Sign in");
});

test("the account page takes no code that it did not ask for, and no log-in that is not shown to be new", async () => {
  const page = await open(`${workers.origin}/desk/account`);
  await page.goto(`${page.url()}?code=a&state=b`);
  await sees(page, "You are not signed in.");

  await button(page, "Sign in").click();
  await page.route("**/sign-in/authorize?*", async (route) => {
    if (route.request().method() === "GET") return route.continue();
    const response = await route.fetch({ maxRedirects: 0 });
    const location = response.headers().location!.replace("&prompt=login&max_age=0", "");
    await route.fulfill({ response, headers: { ...response.headers(), location } });
  });
  await byProvider(page);
  await sees(page, "Sign-in does not work now.");
  await expect.poll(() => workers.logs.join()).toContain("shows no new log-in");
});
