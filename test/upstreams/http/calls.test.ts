import { beforeAll, describe, expect, test } from "vitest";
import { CLIENTS, connect } from "../../support/clients.ts";
import { startUpstream } from "../../support/upstream.ts";
import { SECRETS, useFixture } from "../../mask/setup.ts";

const world = useFixture();

describe.each(CLIENTS)("HTTP upstreams, through the %s client", (version) => {
  let mcp: Awaited<ReturnType<typeof connect>>;
  beforeAll(
    async () =>
      void (mcp = await connect(world.url, version, { cookie: "session=1", "x-other": "1" })),
  );
  const raw = (operation: string, input?: unknown) => mcp.call("raw", { operation, input });
  const last = () => world.api.seen.at(-1)!;
  const answer = (status: number, body = "", headers = {}) =>
    world.api.reply((_, response) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(body),
    );

  test.each(["../../admin", "..", ".", "%2e%2E", "a/b", "a\\b", "", null, []])(
    "path value %j is refused",
    async (id) => {
      expect((await raw("item", { path: { id } })).text).toMatch(/^The value for id must not/);
      expect(world.api.seen).toEqual([]);
    },
  );

  test.each([
    ["a?x=1#y", "a%3Fx%3D1%23y"],
    ["a%2Fb", "a%252Fb"],
    ["é \n", "%C3%A9%20%0A"],
    [0, "0"],
  ])("path value %j stays one segment", async (id, encoded) => {
    await raw("item", { path: { id } });
    expect(last().url).toBe(`/items/${encoded}/detail`);
  });

  test("slashes pass only where the operation allows them, and never with dots", async () => {
    await raw("file", { path: { path: "a/b c", project: "x/y" } });
    expect(last().url).toBe("/files/a/b%20c/x%2Fy");
    for (const path of ["a/../b", "/a", "a\\..\\b"]) {
      expect((await raw("file", { path: { path, project: "x" } })).isError).toBe(true);
    }
    expect(world.api.seen).toHaveLength(1);
  });

  test.each([
    [
      { tags: ["a", "b"], status: undefined, none: null, n: 0, open: false },
      "tags=a&tags=b&n=0&open=false",
    ],
    [{ joined: ["a,b", "c"], q: "x&y=z" }, "joined=a%2Cb,c&q=x%26y%3Dz"],
    [{ piped: ["a", "b"], spaced: [1, 2] }, "piped=a%7Cb&spaced=1%202"],
    [{ deep: { a: 1, b: { c: [2] } } }, "deep%5Ba%5D=1&deep%5Bb%5D%5Bc%5D%5B0%5D=2"],
    [{ color: { r: 1, g: 2 }, joined: { r: 1 } }, "r=1&g=2&joined=r,1"],
  ])("query %j", async (query, expected) => {
    await raw("query", { query });
    expect(last().url).toBe(`/query?${expected}`);
  });

  test("an item that holds its list's delimiter is refused", async () => {
    expect((await raw("query", { query: { piped: ["a|b"] } })).text).toContain('must not hold "|"');
  });

  test("the same name in path and body, and an array as the body", async () => {
    await raw("put", { path: { id: 1 }, body: { id: 2 } });
    expect(last()).toMatchObject({ method: "PUT", url: "/items/1", body: '{"id":2}' });
    await raw("post", { body: [1, 2] });
    expect(last().body).toBe("[1,2]");
  });

  test("form bodies, and the other methods", async () => {
    await raw("form", { form: { name: "a b&c", meta: { k: "v" } } });
    expect(last().body).toBe("name=a%20b%26c&meta%5Bk%5D=v");
    expect(last().headers["content-type"]).toBe("application/x-www-form-urlencoded");
    for (const name of ["patch", "remove", "head", "options"]) {
      expect((await raw(name, { body: {} })).isError).toBeUndefined();
    }
    expect(world.api.seen.map(({ method }) => method)).toEqual([
      "POST",
      "PATCH",
      "DELETE",
      "HEAD",
      "OPTIONS",
    ]);
  });

  test.each(["a\r\nx-admin: 1", "a\n", "a\0"])("header value %j is refused", async (value) => {
    expect((await raw("header", { headers: { "x-note": value } })).text).toContain(
      "must be one line",
    );
    expect(world.api.seen).toEqual([]);
  });

  test("the upstream gets its own credentials, which a call cannot replace, and none of the caller's", async () => {
    await raw("header", {
      headers: { "X-Api-Key": "mine", Authorization: "mine", "x-note": "hi" },
    });
    const { headers } = last();
    expect(headers).toMatchObject({
      authorization: `Bearer ${SECRETS.API_TOKEN}`,
      "x-api-key": SECRETS.API_KEY,
      "x-note": "hi",
    });
    expect(JSON.stringify(headers)).not.toMatch(/test-host-key|cookie|x-other/);
  });

  test.each([204, 200])("an empty %i with a JSON content type is a success", async (status) => {
    answer(status);
    expect((await raw("get")).data).toEqual({});
    expect((await raw("list")).data).toEqual({ got: [] });
  });

  test.each(["get", "remove"])(
    "a 200 that is a failure or a login page is an error (%s)",
    async (name) => {
      answer(200, '{"ok":false,"message":"No such channel"}');
      expect(await raw(name)).toMatchObject({
        isError: true,
        text: expect.stringMatching(/refused.*It said: No such channel/),
      });
      answer(200, "<!doctype html><title>Sign in</title>", { "content-type": "text/html" });
      const page = await raw(name);
      expect(page).toMatchObject({ isError: true, text: expect.stringContaining("cannot read") });
      expect(page.text).not.toContain("Sign in");
    },
  );

  test("an integer beyond 2^53 keeps its digits or is an error", async () => {
    answer(200, '{"id": 9007199254740993, "small": 1}');
    expect((await raw("get")).data.got).toEqual({ id: "9007199254740993", small: 1 });
    expect((await raw("stringId")).data.got).toEqual({ id: "9007199254740993" });
    expect((await raw("numberId")).isError).toBe(true);
    expect((await raw("castId")).isError).toBe(true);
    answer(200, '{"id": 1, "unused": 9007199254740993}');
    expect((await raw("castId")).data.got).toEqual({ id: "1" });
  });

  test("status, headers and text are there when asked for", async () => {
    answer(206, "[1]", { link: '</paged?page=2>; rel="next"' });
    expect((await raw("paged")).data.got).toMatchObject({
      status: 206,
      headers: { link: '</paged?page=2>; rel="next"' },
      body: [1],
    });
    answer(200, "<p>é</p>");
    expect((await raw("text")).data.got).toBe("<p>é</p>");
  });

  test("only the readable field of a 4xx reaches the model, and no secret does", async () => {
    const echo = `${SECRETS.API_KEY} ${encodeURIComponent(SECRETS.API_TOKEN)}`;
    answer(422, JSON.stringify({ message: `Bad title, ${echo}`, trace: "at db.query" }));
    const { text } = await raw("post", { body: {} });
    expect(text).toContain("It said: Bad title, [redacted] [redacted]");
    expect(text).not.toMatch(/db.query|may have taken effect/);
    answer(500, '{"message":"at db.query"}');
    expect((await raw("get")).text).not.toContain("db.query");
    answer(200, JSON.stringify({ echo }));
    expect((await raw("get")).data.got).toEqual({ echo: "[redacted] [redacted]" });
    expect(world.workers.logs.join()).not.toContain(SECRETS.API_KEY);
  });

  test("a redirect is followed within the origin, a bounded number of times", async () => {
    world.api.reply(({ url }, response) =>
      url === "/moved" ? { moved: true } : response.writeHead(307, { location: "/moved" }).end(),
    );
    expect((await raw("post", { body: [1] })).data.got).toEqual({ moved: true });
    expect(last()).toMatchObject({
      method: "POST",
      body: "[1]",
      headers: { "x-api-key": SECRETS.API_KEY },
    });
    answer(302, "", { location: "/again" });
    expect((await raw("get")).isError).toBe(true);
    expect(world.api.seen).toHaveLength(6);
  });

  test("a redirect never turns a write into a GET that looks like success", async () => {
    answer(301, "", { location: "/moved" });
    expect((await raw("post", { body: {} })).isError).toBe(true);
    expect(world.api.seen).toHaveLength(1);
  });

  test("a redirect to another origin is not followed", async () => {
    const other = await startUpstream();
    answer(302, "", { location: other.url });
    expect((await raw("get")).isError).toBe(true);
    expect(other.seen).toEqual([]);
    other.close();
  });

  test("a POST that times out is not retried, and the model is told that it may have happened", async () => {
    world.api.reply(() => undefined);
    expect((await raw("quickPost")).text).toMatch(/did not answer in time.*may have taken effect/);
    expect(world.api.seen).toHaveLength(1);
    expect((await raw("quickGet")).text).not.toContain("taken effect");
  });

  test("only idempotent calls are retried, twice at most", async () => {
    answer(503);
    await raw("get");
    await raw("put", { path: { id: 1 }, body: {} });
    await raw("post", { body: {} });
    expect(world.api.seen.map(({ method }) => method).join()).toBe("GET,GET,GET,PUT,PUT,PUT,POST");
  });

  test("Retry-After is waited for, or told to the model when it outlasts the timeout", async () => {
    const times: number[] = [];
    world.api.reply((_, response) =>
      times.push(Date.now()) > 1
        ? { done: true }
        : response.writeHead(429, { "retry-after": "1" }).end(),
    );
    expect((await raw("get")).data.got).toEqual({ done: true });
    expect(times[1]! - times[0]!).toBeGreaterThan(950);
    answer(429, "", { "retry-after": "120" });
    expect((await raw("get")).text).toContain("Try again in 120 s");
    expect(world.api.seen).toHaveLength(1);
  });

  test("a binding carries the request", async () => {
    expect((await raw("bound")).data.got).toEqual({ reached: "http://private.internal/v1/ping" });
  });
});
