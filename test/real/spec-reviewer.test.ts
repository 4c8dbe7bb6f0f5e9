import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startApp } from "../../examples/review-app/app.ts";
import { connect, HOST_KEYS } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import type { Upstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

const TOKEN = `login-${randomUUID()}`;
const folder = mkdtempSync(join(tmpdir(), "toolmask-review-"));
const results: unknown[] = [];
let app: Server, url: string, outside: Upstream, workers: Workers;
let first: Awaited<ReturnType<typeof converse>>;

const start = (token: string) =>
  startWorkers({
    only: ["spec-reviewer"],
    vars: {
      TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS),
      APP_URL: url,
      APP_TOKEN: token,
      REVIEW_DIR: folder,
    },
  });

async function converse(version: string, on = workers) {
  const client = await connect(on.url("spec-reviewer"), version, {
    "x-conversation-id": randomUUID(),
  });
  const call = async (name: string, args = {}) => {
    const result = await client.call(name, args);
    results.push(result);
    return result;
  };
  const ok = async (name: string, args = {}) => {
    const result = await call(name, args);
    expect(result.isError, `${result.text}\n${on.logs.slice(-3).join("\n")}`).toBeFalsy();
    return result;
  };
  const read = async (): Promise<string> => (await ok("browser_snapshot")).text;
  const ref = async (name: string) => {
    const page = await read();
    expect(page).toContain(`"${name}"`);
    return RegExp(`"${name}".*?\\[ref=(\\w+)`).exec(page)![1];
  };
  return { tools: client.tools, call, ok, read, ref };
}

beforeAll(async () => {
  outside = await startUpstream();
  app = await startApp(TOKEN, 0, `${outside.url}/help`);
  url = `http://127.0.0.1:${(app.address() as AddressInfo).port}`;
  workers = await start(TOKEN);
  first = await converse("2.x");
});
afterAll(async () => {
  await workers.close();
  outside.close();
  app.close();
  rmSync(folder, { recursive: true });
});

test("logs in, navigates, clicks and saves evidence, across calls 15 s apart", async () => {
  await first.ok("browser_navigate", { url });
  const target = await first.ref("Add to basket");
  await sleep(15_000);
  await first.ok("browser_click", { target });
  expect(await first.read()).toContain("Items in basket: 1");
  await sleep(15_000);
  const { text, content } = await first.ok("capture_evidence", { ticket: "SHOP-42" });
  const [file] = readdirSync(join(folder, "evidence"));
  expect(file).toMatch(/^SHOP-42-.*\.png$/);
  expect(text).toBe(`Saved evidence/${file}`);
  const saved = readFileSync(join(folder, "evidence", file!));
  expect(saved.toString("latin1", 1, 4)).toBe("PNG");
  expect(content[1]).toEqual({
    type: "image",
    mimeType: "image/png",
    data: saved.toString("base64"),
  });
}, 120_000);

test("more evidence for a ticket overwrites none", async () => {
  await Promise.all([1, 2].map(() => first.ok("capture_evidence", { ticket: "SHOP-7" })));
  expect(
    readdirSync(join(folder, "evidence")).filter((name) => name.startsWith("SHOP-7-")),
  ).toHaveLength(2);
});

test("parallel calls in one conversation get their own results", async () => {
  await first.ok("browser_navigate", { url });
  const texts = ["Account", "Help", "Support", "Add to basket"];
  const waits = await Promise.all(texts.map((text) => first.ok("browser_wait_for", { text })));
  expect(waits.map(({ text }) => /Waited for (.*)/.exec(text)?.[1])).toEqual(texts);
});

test("two conversations never share a browser", async () => {
  const second = await converse("1.x");
  await first.ok("browser_navigate", { url: `${url}/account` });
  expect(await second.read()).toContain("Items in basket: 0");
  for (const _ of [1, 2])
    await second.ok("browser_click", { target: await second.ref("Add to basket") });
  expect(await second.read()).toContain("Items in basket: 2");
  expect(await first.read()).toContain('heading "Account"');
  await first.ok("browser_navigate_back");
  expect(await first.read()).not.toContain("Items in basket: 2");
});

test("a path outside the folder is refused with a prompt, and one inside is uploaded", async () => {
  writeFileSync(join(folder, "uploads/receipt.txt"), "paid");
  writeFileSync(join(folder, "other.txt"), "not for upload");
  await first.ok("browser_navigate", { url: `${url}/account` });
  await first.ok("browser_click", { target: await first.ref("Receipt") });
  for (const path of ["other.txt", "uploads/../other.txt", join(folder, "other.txt")]) {
    expect(
      await first.call("browser_file_upload", { paths: ["uploads/receipt.txt", path] }),
    ).toMatchObject({
      isError: true,
      text: expect.stringContaining('must be a path inside "uploads"'),
    });
  }
  await first.ok("browser_file_upload", { paths: ["uploads/receipt.txt"] });
  expect(await first.read()).toContain("Attached receipt.txt");
});

test("a link that opens a tab can be followed", async () => {
  await first.ok("browser_navigate", { url });
  await first.ok("browser_click", { target: await first.ref("Terms") });
  expect((await first.ok("browser_tabs", { action: "list" })).text).toContain("/terms");
  await first.ok("browser_tabs", { action: "select", index: 1 });
  expect(await first.read()).toContain('heading "Terms"');
});

test("the model names no file to write", async () => {
  const before = readdirSync(folder, { recursive: true });
  expect(JSON.stringify(first.tools)).not.toContain("filename");
  await first.call("browser_snapshot", { filename: "evidence/page.md" });
  expect(await first.call("capture_evidence", { ticket: "../SHOP-1" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("such as SHOP-42"),
  });
  expect(readdirSync(folder, { recursive: true })).toEqual(before);
});

test("no URL, link or redirect reaches another origin", async () => {
  expect(await first.call("browser_navigate", { url: outside.url })).toMatchObject({
    isError: true,
    text: expect.stringContaining(`must be a full URL on ${url}`),
  });
  for (const link of ["Help", "Support"]) {
    await first.ok("browser_navigate", { url });
    await first.call("browser_click", { target: await first.ref(link) });
    expect(await first.read()).toContain("chrome-error:");
  }
  expect(outside.seen).toEqual([]);
});

test("a wrong token fails the call, and the log says why", async () => {
  const other = await start(`wrong-${TOKEN}`);
  try {
    const result = await (await converse("2.x", other)).call("browser_snapshot");
    expect(result).toMatchObject({
      isError: true,
      text: expect.stringContaining("could not be prepared"),
    });
    await expect.poll(() => other.logs.join()).toContain("did not accept APP_TOKEN");
    expect(other.logs.join()).not.toContain(TOKEN);
  } finally {
    await other.close();
  }
});

test("the login token is in no result or log, even where the page holds it", async () => {
  await first.ok("browser_navigate", { url: `${url}/account` });
  expect(await first.read()).toContain("/export?token=");
  await first.call("browser_click", { target: await first.ref("Export") });
  expect(await first.read()).toContain("Not found");
  expect(await first.call("browser_snapshot", { target: 'a[href*="token=l"]' })).toMatchObject({
    isError: true,
    text: expect.stringContaining("give a ref"),
  });
  expect(workers.logs.join()).toContain("browser_snapshot");
  expect(JSON.stringify([results, workers.logs, first.tools])).not.toContain(TOKEN);
});
