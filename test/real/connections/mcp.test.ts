import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { exportJWK, generateKeyPair, jwtVerify } from "jose";
import Provider from "oidc-provider";
import type { Page } from "playwright-core";
import { expect, test, vi } from "vitest";
import { listen, startToolmask, tempProject, toolmask } from "../../cli/project.ts";
import { connect } from "../../support/clients.ts";
import { at, button, sees, useOfflinePeople } from "../workbench/browser.ts";

const open = useOfflinePeople();

/** A server made with the official SDK, behind `oidc-provider` with open registration. */
async function startNotes() {
  const keys = await generateKeyPair("RS256", { extractable: true });
  const issuer: string = await listen((request, response) => void handle(request, response));
  const handle = new Provider(issuer, {
    jwks: { keys: [await exportJWK(keys.privateKey)] },
    scopes: ["openid", "offline_access", "notes"],
    features: {
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: "notes", accessTokenFormat: "jwt" }),
      },
    },
  }).callback();

  const handler = createMcpHandler(({ authInfo }) => {
    const server = new McpServer({ name: "notes", version: "1.0.0" });
    const about = { description: "Says who is signed in.", annotations: { readOnlyHint: true } };
    server.registerTool("whoami", about, () => ({
      content: [{ type: "text", text: authInfo!.clientId }],
    }));
    return server;
  });
  const answer = getRequestListener(
    async (request) => {
      if (request.url.endsWith("/.well-known/oauth-protected-resource/mcp"))
        return Response.json({
          resource,
          authorization_servers: [issuer],
          scopes_supported: ["notes"],
        });
      const token = request.headers.get("authorization")?.slice("Bearer ".length) ?? "";
      const valid = await jwtVerify(token, keys.publicKey, { issuer, audience: resource }).catch(
        () => {},
      );
      if (!valid) return new Response(null, { status: 401 });
      return handler.fetch(request, {
        authInfo: { token, clientId: valid.payload.sub!, scopes: [] },
      });
    },
    { overrideGlobalObjects: false },
  );
  const resource: string = `${await listen((request, response) => void answer(request, response))}/mcp`;
  return resource;
}

async function consent(page: Page, login: string) {
  await page.locator("[name=login]").fill(login);
  await page.locator("[name=password]").fill("any");
  await page.keyboard.press("Enter");
  await button(page, "Continue").click();
}

test("an MCP server behind OAuth is imported, pinned and called, after a restart too", async () => {
  const root = tempProject({
    "mcp.json": JSON.stringify({ mcpServers: { notes: { url: await startNotes() } } }),
    // It stands in for the machine's browser, and hands the address to the test.
    "browser.sh": '#!/bin/sh\nprintf %s "$1" > opening && mv opening opened\n',
  });
  const [BROWSER, opened] = [join(root, "browser.sh"), join(root, "opened")];
  chmodSync(BROWSER, 0o755);
  const read = (path: string) => readFileSync(join(root, path), "utf8");
  const loggedIn = async (line: string) => {
    const { ended, seen } = startToolmask(root, line.split(" "), { BROWSER });
    await vi.waitFor(() => expect(existsSync(opened), seen.stderr).toBe(true), {
      timeout: 100_000,
    });
    const page = await open(read("opened"));
    rmSync(opened);
    await consent(page, "operator");
    await sees(page, "go back to the terminal");
    const { code, stdout, stderr } = await ended;
    expect(code, stderr).toBe(0);
    return stdout;
  };

  await loggedIn("import mcp.json --keep notes");
  expect(read("masks/notes/upstream.ts")).toContain("auth: mcpAccount()");
  rmSync(join(root, "masks/notes/notes.lock.ts"));
  const alone = await toolmask(root, ["pin"], { BROWSER: "" });
  expect(alone.stderr).toContain("set TOOLMASK_PIN_TOKEN_NOTES");
  const given = await toolmask(root, ["pin"], { TOOLMASK_PIN_TOKEN_NOTES: "not-a-good-one" });
  expect(given.stderr).toContain("401");
  expect(await loggedIn("pin")).toContain("pinned in masks/notes/notes.lock.ts (1 of 1 tools)");

  const startDev = async () => {
    const dev = startToolmask(root, ["dev", "--port", "0"]);
    const [url] = await dev.until(/http:\S+\/tools\/mcp/);
    await dev.until(/Ready/);
    const key = read(".toolmask/local-key").trim();
    const headers = { authorization: `Bearer ${key}`, "x-conversation-id": "one" };
    return { ...(await connect(url, "2.x", headers)), key, stop: dev.stop };
  };
  const first = await startDev();
  const name = first.tools[0].name;
  const page = await open(/http:\S+/.exec((await first.call(name, {})).text)![0]);
  await page.getByLabel("Key or token").fill(first.key);
  await page.keyboard.press("Enter");
  await button(page, "Connect").click();
  await consent(page, "ada");
  await at(page, "notes is connected");
  expect((await first.call(name, {})).content[0].text).toBe("ada");
  await first.stop();
  expect((await (await startDev()).call(name, {})).content[0].text).toBe("ada");
}, 400_000);
