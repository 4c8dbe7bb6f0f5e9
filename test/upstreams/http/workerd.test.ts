import { expect, test } from "vitest";
import { useFixture } from "../../mask/setup.ts";
import { connect } from "../../support/clients.ts";

const world = useFixture();
const raw = async (operation: string, input?: unknown) =>
  (await connect(world.url, "2.x")).call("raw", { operation, input });

test("workerd, which has no User-Agent of its own, sends the default", async () => {
  await raw("get");
  expect(world.api.seen).toMatchObject([{ headers: { "user-agent": "toolmask" } }]);
});

test("a file is sent in a multipart form, on a retry too", async () => {
  world.api.reply((_, response) =>
    world.api.seen.length > 1 ? {} : response.writeHead(503, { "retry-after": "0" }).end(),
  );
  expect((await raw("upload", { form: { file: "a,b" } })).isError).toBeUndefined();
  const { body, headers } = world.api.seen[1]!;
  const form = await new Response(body, { headers: headers as never }).formData();
  expect(form.get("file")).toMatchObject({ name: "rows.csv", type: "text/csv", size: 3 });
});

test.each(["gzip", "br"])("a broken %s body names its cause, and is not retried", async (type) => {
  world.api.reply((_, response) =>
    response.writeHead(200, { "content-encoding": type }).end("not compressed at all"),
  );
  expect((await raw("get")).text).toContain("compression is broken");
  expect(world.api.seen).toHaveLength(1);
});
