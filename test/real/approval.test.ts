import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { join as shellJoin } from "shlex";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { checkout, listen } from "../cli/project.ts";
import { chat } from "../policy/setup.ts";
import { connect, HOST_KEY, HOST_KEYS, keyEntry } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import type { Upstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";
import { at, button, look, sees, tabTo, usePeople } from "./workbench/browser.ts";

const person = usePeople();
let api: Upstream;
let workers: Workers;
beforeAll(async () => {
  api = await startUpstream();
  api.reply(() => ({}));
  workers = await startWorkers({
    config: join(import.meta.dirname, "../policy/fixture/wrangler.toml"),
    only: ["confirm"],
    vars: { TOOLMASK_API_KEYS: [...HOST_KEYS, keyEntry("other", "other")], API_URL: api.url },
  });
});
afterAll(async () => {
  api.close();
  await workers.close();
});

const agent = () => connect(workers.url("confirm"), "1.x", chat());
const linkIn = ({ text }: { text: string }) => /http:\S+/.exec(text)![0];

async function signIn(page: Awaited<ReturnType<typeof person>>, key = HOST_KEY) {
  await page.getByLabel("Key or token").fill(key);
  await page.keyboard.press("Enter");
}

test("a person signs in and approves by keyboard, and the retry goes through once", async () => {
  const { call } = await agent();
  const to = `<img src=x onerror="alert(1)">\u202e ${"long".repeat(40)}`;
  const page = await person(linkIn(await call("pay", { to })));
  await look(page, "approval-sign-in");
  for (const [key, problem] of [
    ["wrong", "The key is not valid."],
    ["other", "is for another key"],
    ["“quoted”", "no key has"],
  ] as const) {
    await signIn(page, key);
    await sees(page, problem);
  }
  await signIn(page, ` ${HOST_KEY} `);
  await at(page, "Calls to approve");
  const shown = await page.locator("pre").innerText();
  expect([JSON.parse(shown), shown.includes("\u202e")]).toEqual([{ to }, false]);
  await look(page, "approval-waiting");

  await tabTo(button(page, "Approve"), "Enter");
  await sees(page, "tell it to try again");
  await look(page, "approval-approved");
  expect((await call("pay", { to })).data).toEqual({});
  await button(page, "Refresh").click();
  await sees(page, "No call is waiting");
  expect((await call("pay", { to })).isError).toBe(true);

  // Nothing in the browser holds the key.
  expect(await page.context().storageState()).toEqual({ cookies: [], origins: [] });
  await page.reload();
  await at(page, "Sign in");
});

test("a person declines a call that could leak, sees what was read, and starts afresh", async () => {
  const { call } = await agent();
  await call("secrets");
  await call("web");
  const page = await person(linkIn(await call("send")));
  await signIn(page);
  await sees(page, "could pass it on");
  await sees(page, "from secrets");
  await look(page, "approval-taint");
  await button(page, "Decline").click();
  await sees(page, "The call will not run.");
  expect((await call("send")).text).toContain("did not approve");

  await button(page, "Start afresh").click();
  await sees(page, "Nothing that closes a tool.");
  expect((await call("send")).data).toEqual({});
  await button(page, "Sign out").click();
  await at(page, "Sign in");
  expect(await page.locator("#view").innerHTML()).toBe("");
});

test("another page cannot frame it", async () => {
  const link = linkIn(await (await agent()).call("pay", { to: "a" }));
  const framing = await listen((_, response) =>
    response.setHeader("content-type", "text/html").end(`<iframe src="${link}"></iframe>`),
  );
  const page = await person("about:blank");
  // The browser reports the refusal as a breach of policy, which here is no fault.
  await page.removeAllListeners("console", { behavior: "wait" });
  await page.goto(framing);
  expect(page.frames().map((frame) => frame.url())).toEqual([
    `${framing}/`,
    "chrome-error://chromewebdata/",
  ]);
});

test.each([
  ["y", 0, "{}"],
  ["\r", 1, "did not approve"],
])("`toolmask call` asks in a terminal, where %j exits %i", async (keys, code, printed) => {
  const bin = join(checkout, "bin/toolmask.js");
  const words = [process.execPath, bin, "call", "confirm", "pay", '{"to":"a"}'];
  const command = shellJoin([...words, "--url", workers.url("confirm")]);
  // `script` gives the command a terminal.
  const child = spawn("script", ["-qec", `stty cols 80 rows 24; ${command}`, "/dev/null"], {
    env: { PATH: process.env.PATH, TOOLMASK_KEY: HOST_KEY },
  });
  onTestFinished(() => void child.kill());
  const closed = once(child, "close");
  let screen = "";
  child.stdout.on("data", (text) => (screen += text));
  await vi.waitFor(() => expect(screen).toMatch(/"to": "a"[^]*Yes/), 60_000);
  child.stdin.write(keys);
  expect((await closed)[0]).toBe(code);
  expect(screen).toContain(printed);
});
