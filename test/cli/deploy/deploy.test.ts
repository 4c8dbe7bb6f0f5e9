import { expect, test } from "vitest";
import { sha256 } from "../../../shared/util/sha256.ts";
import { listen, tempProject, toolmask } from "../project.ts";
import { edited, sample } from "../sample.ts";

const localKey = { ".toolmask/local-key": "tm_local\n" };
const localHash = await sha256("tm_local");

test("--dry-run builds in order, names secrets first, and asks no server", async () => {
  const requests: unknown[] = [];
  const origin = await listen((request, response) => {
    requests.push(request.url);
    response.end();
  });
  const env = { CLOUDFLARE_API_BASE_URL: origin };
  const { code, stdout, stderr } = await toolmask(
    tempProject(sample),
    ["deploy", "notes", "--dry-run"],
    env,
  );
  expect(stderr).toContain("wrangler secret put STORE_TOKEN --env notes");
  expect(stderr).toContain("notes: It has no key");
  expect(stdout).toMatch(
    /\[1\/2] store[^]*Total Upload[^]*migrations of DB[^]*\[2\/2] notes[^]*Total Upload/,
  );
  expect({ code, requests }).toEqual({ code: 0, requests: [] });
});

test.each([
  ['binding = "STORE"', 'binding = "SHOP"', "lacks binding STORE.\n  fix: Add it to [env.notes]"],
  ["TEAM =", "TOOLMASK_LOCAL = true\nTEAM =", "sets TOOLMASK_LOCAL"],
  [
    "TEAM =",
    `TOOLMASK_API_KEYS = [{ caller = "me", sha256 = "${localHash}" }]\nTEAM =`,
    "accepts the local key",
  ],
  [
    "TEAM =",
    `TOOLMASK_API_KEYS = [{ caller = "R&D bot", sha256 = "${localHash}" }]\nTEAM =`,
    "toolmask key revoke 'R&D bot' notes",
  ],
  ["TEAM =", 'TOOLMASK_API_KEYS = "tm_pasted"\nTEAM =', "keys of notes cannot be read"],
  ['"sql"', '"slq"', "slq, which does not exist"],
])("refuses before it builds anything (%#)", async (from, to, message) => {
  const root = tempProject({ ...sample, ...localKey, ...edited("wrangler.toml", from, to) });
  const result = await toolmask(root, ["deploy", "--dry-run"]);
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});
