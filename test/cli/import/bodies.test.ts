import { expect, test } from "vitest";
import { emptyProject, expectTypes, recordingApi, serveDrafts } from "./support.ts";
import { toolmask } from "../project.ts";

const body = (type: string, schema: object) => ({
  required: true,
  content: { [type]: { schema } },
});
const text = { type: "string" };
const Task = { properties: { id: { type: "integer" }, title: text } };
const Edit = {
  required: ["parent"],
  properties: {
    parent: { type: "integer", nullable: true },
    title: text,
    due: { type: "string", format: "date", nullable: true },
    size: { type: ["integer", "null"], minimum: 1 },
    lane: { anyOf: [{ $ref: "#/components/schemas/Lane" }, { type: "null" }] },
    repeat: { properties: { until: { type: "string", nullable: true } } },
    colour: { type: "string", nullable: true },
  },
};
const Step = { required: ["op", "path"], properties: { op: text, path: text, value: {} } };
const patch = (operationId: string, requestBody: object) => ({
  patch: { operationId, requestBody },
});

test("drafts send nulls and the declared type, and report a failure inside a 200", async () => {
  const { url, seen } = await recordingApi((path) =>
    path === "/read" ? { error: "invalid_token" } : {},
  );
  const description = {
    openapi: "3.1.0",
    info: { title: "Tasks" },
    servers: [{ url }],
    paths: {
      "/edit": patch("editTask", body("application/json", Edit)),
      "/steps": patch("patchTask", body("application/json-patch+json", { items: Step })),
      "/merge": patch("mergeTask", body("application/merge-patch+json", Task)),
      "/read": { get: { operationId: "getTask", responses: { 200: body("*/*", Task) } } },
    },
    components: { schemas: { Lane: { enum: ["now", "later"] } } },
  };
  const root = emptyProject({ "api.json": JSON.stringify(description) });
  for (const options of [
    "-o editTask --add title,due,size,lane,repeat --fix colour=null",
    "-o mergeTask --add title",
    "-o patchTask -o getTask",
  ]) {
    const imported = await toolmask(root, ["import", "api.json", ...options.split(" ")]);
    expect(imported).toMatchObject({ code: 0 });
  }
  await expectTypes(root);
  const { call } = await serveDrafts(root);
  const sent = async (tool: string, input: object) => {
    expect((await call(tool, input)).isError).toBeUndefined();
    const { headers, body } = seen.pop()!;
    return [headers["content-type"].split(";")[0], JSON.parse(body)];
  };

  const nulls = { parent: null, due: null, size: null, lane: null, repeat: { until: null } };
  expect(await sent("edit_task", { ...nulls, title: null })).toEqual([
    "application/json",
    { ...nulls, colour: null },
  ]);
  expect((await sent("edit_task", { parent: 1 }))[1]).toEqual({ parent: 1, colour: null });
  expect(await sent("merge_task", { title: null })).toEqual([
    "application/merge-patch+json",
    { title: null },
  ]);
  const steps = [
    { op: "replace", path: "/title", value: "New" },
    { op: "replace", path: "/due", value: null },
  ];
  expect(await sent("patch_task", { body: steps })).toEqual(["application/json-patch+json", steps]);
  expect(await call("get_task")).toMatchObject({ isError: true });
});
