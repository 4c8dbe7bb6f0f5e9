import { text } from "node:stream/consumers";
import * as toolmask from "toolmask";
import * as v from "valibot";
import { draftOperations } from "../../../cli/import/draft-operations.ts";
import type { Drafted, DraftingOptions } from "../../../cli/import/draft-operations.ts";
import { draftUpstream } from "../../../cli/import/draft.ts";
import { listOperations } from "../../../cli/import/operations.ts";
import { served } from "../../support/in-process.ts";
import { listen } from "../project.ts";

/** Runs a draft's code, which has no types to strip, with only the names that it imports. */
function evaluate(code: string, exported: string, api?: unknown) {
  const body = code
    .replace(/^import (\{.*\}) from "toolmask";$/m, "const $1 = toolmask;")
    .replace(/^import .*$|^export /gm, "");
  // oxlint-disable-next-line typescript/no-implied-eval
  return new Function("toolmask", "v", "api", `{ ${body}; return ${exported}; }`)(toolmask, v, api);
}

export function masksOf({ upstream, drafts }: Drafted) {
  const api = evaluate(draftUpstream(upstream), "api");
  return drafts.map(({ code, exported }) => evaluate(code, exported, api));
}

/** An API on loopback that keeps each request. It answers with a Response, or else with JSON. */
export async function answering(answer: (url: URL, body: string) => unknown) {
  const seen: { url: string; headers: any; body: string }[] = [];
  const url = await listen((request, response) => {
    void text(request).then(async (body) => {
      seen.push({ url: request.url!, headers: request.headers, body });
      const given = answer(new URL(request.url!, "http://127.0.0.1"), body);
      const reply = given instanceof Response ? given : Response.json(given);
      response.writeHead(reply.status, Object.fromEntries(reply.headers));
      response.end(Buffer.from(await reply.arrayBuffer()));
    });
  });
  return { url, seen };
}

export function draftsOf(paths: object, options: DraftingOptions = {}, rest: object = {}) {
  const api = { info: { title: "Desk" }, paths, ...rest } as never;
  return draftOperations(api, listOperations(api), options);
}

/** Drafts one operation, and serves it in this process over an API that gives `answer`. */
export async function tried(
  paths: object,
  answer: (url: URL, body: string) => unknown,
  options: DraftingOptions = {},
  rest: object = {},
) {
  const { url, seen } = await answering(answer);
  const drafted = draftsOf(paths, options, rest);
  const env = { DESK_URL: url, DESK_KEY: "the-desk-key", DESK_TOKEN: "the-desk-token" };
  // Only a Worker can keep the state that tracks labels.
  const masks = masksOf(drafted).map((mask) => ({ ...mask, labels: [] }));
  const { call, tools } = await served(masks, env);
  const [draft] = drafted.drafts;
  return {
    draft: draft!,
    notes: draft!.notes.join("\n"),
    input: tools[0]!.inputSchema.properties as any,
    call: (args?: object) => call(draft!.tool, args),
    seen,
  };
}
