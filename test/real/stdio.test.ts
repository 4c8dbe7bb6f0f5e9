import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { STDIO_FILE } from "../../cli/local/state.ts";
import { checkout, startToolmask, tempProject, toolmask, write } from "../cli/project.ts";
import { sample } from "../cli/sample.ts";
import { approveOnPage, helpdeskProject, LINK } from "./clients/helpdesk.ts";
import { usePeople } from "./workbench/browser.ts";

const open = usePeople();
const QUESTION = "Refund the order of ticket 7?";

/** Starts the command as an app does: in another folder, and with few variables. */
async function startClient(server: object, mode: "legacy" | "auto", canAsk: boolean) {
  const client = new Client(
    { name: "test", version: "1.0.0" },
    { versionNegotiation: { mode }, capabilities: canAsk ? { elicitation: { form: {} } } : {} },
  );
  const seen = { questions: [] as string[], faults: [] as Error[] };
  client.onerror = (error) => seen.faults.push(error);
  if (canAsk) {
    client.setRequestHandler("elicitation/create", ({ params }) => {
      seen.questions.push(params.message);
      return { action: "accept", content: { approve: true } };
    });
  }
  const env = { NODE_OPTIONS: process.env.NODE_OPTIONS!, HOME: tmpdir() };
  const transport = new StdioClientTransport({
    ...server,
    env,
    cwd: tmpdir(),
    stderr: "ignore",
  } as any);
  onTestFinished(() => client.close());
  await client.connect(transport, { timeout: 110_000 });
  const call = async (name: string, input: Record<string, string>) =>
    (await client.callTool({ name, arguments: input })).content.map((one: any) => one.text).join();
  return { ...seen, client, call, pid: transport.pid! };
}

const isServed = (origin: string) =>
  fetch(origin).then(
    ({ ok }) => ok,
    () => false,
  );

test("several clients share one runtime, get approvals through it, and end it when the last leaves", async () => {
  const { root, key, writes } = await helpdeskProject();
  const printed = await toolmask(root, ["connect", "desk", "--client", "claude-desktop"]);
  const { desk } = JSON.parse(printed.stdout).mcpServers;
  const [old, modern, mute] = await Promise.all([
    startClient(desk, "legacy", true),
    startClient(desk, "auto", true),
    startClient(desk, "legacy", false),
  ]);
  expect(modern.client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
  for (const asked of [old, modern]) {
    expect(await asked.call("refund", { id: "7" })).toBe('{"done":true}');
    expect(asked.questions).toEqual([expect.stringContaining(QUESTION)]);
    expect(writes()).toEqual(["/tickets/7/refund"]);
  }

  const waiting = await mute.call("refund", { id: "7" });
  expect(waiting).toMatch(LINK);
  await old.call("get_ticket", { id: "7" });
  await old.client.close();
  process.kill(modern.pid, "SIGKILL");
  expect(writes()).toEqual([]);
  await approveOnPage(open, waiting, key(), QUESTION);
  expect(await mute.call("refund", { id: "7" })).toBe('{"done":true}');
  // What one process has read counts in the others.
  expect(await mute.call("reply", { id: "8", text: "Hello" })).toMatch(LINK);
  expect(writes()).toEqual(["/tickets/7/refund"]);
  expect([old, modern, mute].flatMap(({ faults }) => faults)).toEqual([]);

  await mute.client.close();
  const { origin } = new URL(LINK.exec(waiting)![0]);
  await expect.poll(() => isServed(origin), { timeout: 60_000 }).toBe(false);
});

test("it uses `dev` while that runs, and goes on without it", async () => {
  const root = tempProject({
    ...sample,
    "notes.ts": `console.log("noise");\n${sample["notes.ts"]}`,
  });
  const dev = startToolmask(root, ["dev", "--port", "0"]);
  await dev.until(/Ready/);
  const args = [join(checkout, "bin/toolmask.js"), "stdio", "notes", "-H", "x-tenant-id: acme"];
  const child = spawn(process.execPath, args, { cwd: root, stdio: ["pipe", "pipe", "ignore"] });
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const params = { name: "read_note", arguments: { id: "1" } };
  async function read(id: number) {
    child.stdin.write(
      `${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })}\r\n`,
    );
    const result = { structuredContent: { title: "Hello" } };
    expect(JSON.parse((await lines.next()).value)).toMatchObject({ id, result });
  }
  await read(1);
  await dev.until(/"mask":"read_note"/);
  await dev.stop();
  await read(2);
  child.stdin.end();
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(await lines.next()).toMatchObject({ done: true });
  await expect.poll(() => existsSync(join(root, STDIO_FILE)), { timeout: 60_000 }).toBe(false);
});

test("what keeps a Worker from starting is said on stderr", async () => {
  const root = tempProject(sample);
  write(root, { "notes.ts": "\nexport default {" });
  for (const [worker, message] of [
    ["notes", "notes.ts:2:"],
    ["store", "no client can reach it"],
    ["other", "It has: notes, store"],
  ]) {
    expect(await startToolmask(root, ["stdio", worker!]).ended).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(message!),
    });
  }
  expect(readFileSync(join(root, ".toolmask/.gitignore"), "utf8")).toBe("*\n");
  for (const file of ["", "stdio.log", "stdio-users.lock", "stdio-runtime.lock"])
    expect(statSync(join(root, ".toolmask", file)).mode & 0o077, file).toBe(0);
});
