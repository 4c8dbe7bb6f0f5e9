import { binding, defineMask, http, serve } from "toolmask";
import * as v from "valibot";

const never = () => new Promise<never>(() => {});
const through = (name: string, more = {}) =>
  http({
    name: "slow",
    baseUrl: "http://slow.internal",
    binding: binding(name),
    timeoutMs: 200,
    labels: [],
    ...more,
  });
const text = { response: "text" } as const;

const uses = {
  headers: through("SLOW").get("/headers", text),
  body: through("SLOW").get("/body", text),
  object: through("DEAF").get("/body", text),
  credential: through("SLOW", { auth: { values: [], headers: never } }).get("/body", text),
};

const served = serve({
  masks: [
    defineMask({
      name: "stall",
      version: "1.0.0",
      description: "Calls something that never finishes.",
      input: v.object({ at: v.picklist(["headers", "body", "object", "credential"]) }),
      output: v.object({ got: v.string() }),
      uses,
    }).run(async ({ input, call }) => ({ got: await call[input.at]() })),
  ],
});

export default {
  fetch: (request: Request, env: object, context: unknown) =>
    served.fetch(request, { ...env, DEAF: { fetch: never } }, context),
};
