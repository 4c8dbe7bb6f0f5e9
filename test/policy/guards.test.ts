import { parse as legacyParse } from "node:url";
import { posix, win32 } from "node:path";
import * as fc from "fast-check";
import { defineMask, guard } from "toolmask";
import type { GuardRule } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";

const ask = (rule: GuardRule, value: unknown) =>
  guard("a", rule)({ input: { a: value }, system: { me: "acme", home: "/home/acme" } });
const built = (parts: string[]) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 8 }).map((list) => list.join(""));
const seeded = { seed: 7, numRuns: 5000 };

test.each<[GuardRule, unknown[], unknown[]]>([
  [
    { inside: "/work/" },
    ["/work", "/work/a b/.c..d", ["/work/a"], undefined],
    ["/workshop/a", "work/a", "/work/../a", '/work/.."', "", ["/work/a", "/a"], {}],
  ],
  [{ inside: "out" }, ["out/a", "./out/a"], ["/out/a", "a", "out\\..\\a", "out/%2e%2e/a"]],
  [{ inside: "." }, ["a/b"], ["/a", "~/a", "C:/a", "file:///a", "../a", " /a"]],
  [{ inside: { system: "home" } }, ["/home/acme/a"], ["/home/other/a"]],
  [{ inside: { system: "unset" } }, [], ["a", "/a"]],
  [
    { origins: ["https://app.example"] },
    ["https://app.example", "HTTPS://App.Example/a b?c#d"],
    [
      "https://app.example.evil.test",
      "https://app.example@evil.test",
      "https://app.example:8443",
      "http://app.example",
      "/a",
      "javascript:1",
    ],
  ],
  [{ oneOf: ["a", 1] }, ["a", 1, "1"], ["01", "b", {}]],
  [{ pattern: "[A-Z]+-\\d+|none" }, ["AB-1", "none"], ["AB-1\n", "x AB-1", "none!", true]],
  [{ without: "\\brepo:" }, ["a repository"], ["a REPO:b/c"]],
  [{ equals: { system: "me" } }, ["acme"], ["globex", undefined, null, []]],
])("%j", (rule, allowed, refused) => {
  for (const value of allowed) expect(ask(rule, value), JSON.stringify(value)).toBeUndefined();
  for (const value of refused) expect(ask(rule, value), JSON.stringify(value)).toMatch(/^a must /);
});

test("a refusal says what is allowed", () => {
  expect(ask({ origins: ["https://a.example/", "https://b.example"] }, "x")).toBe(
    "a must be a full URL on https://a.example or https://b.example.",
  );
  expect(ask({ oneOf: ["a"], prompt: "Only a." }, "x")).toBe("Only a.");
});

test("a guard on a misspelt argument fails at construction", () => {
  const options = {
    name: "m",
    version: "1.0.0",
    description: "D.",
    input: v.object({ path: v.string() }),
    output: v.object({}),
  };
  const build = (argument: string, rule: GuardRule) => () =>
    defineMask({ ...options, guards: [guard(argument, rule)] }).run(() => ({}));
  expect(build("paht", { inside: "/a" })).toThrow('"paht", which is no argument');
  expect(build("path", { inside: { system: "home" } })).toThrow('system argument "home"');
});

test("a path that passes stays inside, however a server reads it", async () => {
  const parts = [
    "/",
    "/",
    "..",
    ".",
    "a",
    "data",
    "\\",
    "%2e",
    "%2F",
    "%252e",
    " ",
    '"',
    "\0",
    "~",
    "．",
    "C:",
  ];
  let passed = 0;
  await fc.assert(
    fc.property(
      fc.constantFrom("/srv/data", "/srv/data/", "/srv/", ""),
      built(parts),
      (start, rest) => {
        const path = start + rest;
        if (ask({ inside: "/srv/data" }, path) !== undefined) return;
        passed++;
        for (const reading of [
          path,
          decodeURIComponent(path),
          path.trim().replace(/^"|"$/g, ""),
          path.normalize("NFKC"),
        ]) {
          expect(`${posix.resolve("/cwd", reading)}/`).toMatch(/^\/srv\/data\//);
          expect(`${win32.resolve("C:\\cwd", reading)}\\`).toMatch(/^C:\\srv\\data\\/);
        }
      },
    ),
    seeded,
  );
  expect(passed).toBeGreaterThan(300);
});

test("a URL that passes is on the origin, for both of Node's parsers", async () => {
  const parts = [
    "/",
    "//",
    "\\",
    "@",
    ":",
    "#",
    "?",
    ".",
    "evil.test",
    "443",
    "80",
    "\t",
    "\n",
    " ",
    "%2f",
    "。",
  ];
  let passed = 0;
  await fc.assert(
    fc.property(
      fc.constantFrom(
        "https://app.example",
        "https://app.example",
        "https:app.example",
        " https://app.example",
        "https://",
      ),
      built(parts),
      (start, rest) => {
        if (ask({ origins: ["https://app.example"] }, start + rest) !== undefined) return;
        passed++;
        expect(new URL(start + rest).origin).toBe("https://app.example");
        expect(legacyParse(start + rest).host).toBe("app.example");
      },
    ),
    seeded,
  );
  expect(passed).toBeGreaterThan(300);
});
