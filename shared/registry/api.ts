import { Hono } from "hono/tiny";
import * as v from "valibot";
import { definitionTokens } from "../check/tokens.ts";
import { startCall } from "../mask/call.ts";
import { resultText } from "../mask/result.ts";
import { differences } from "../schema/diff.ts";
import { callTool } from "../server/call-tool.ts";
import { withRequestText } from "../server/request-body.ts";
import { countTokens } from "../util/count-tokens.ts";
import { body, parsed, valid } from "./body.ts";
import { contractChanges } from "./catalog.ts";
import { demand, may } from "./context.ts";
import type { RegistryContext } from "./context.ts";
import { graphOf } from "./graph.ts";
import { AgentName, MAX_IMPORT, Ref, Refused, SCOPES, Spec, statusOf, Toolset } from "./records.ts";
import type { Version } from "./records.ts";
import {
  approve,
  content,
  contentDifferences,
  examine,
  findRevision,
  publishToolset,
  rollBack,
} from "./toolsets.ts";
import type { Shown } from "./toolsets.ts";
import { Export, exportAll, importAll } from "./transfer.ts";
import { usageApi } from "./usage-api.ts";
import {
  attachPack,
  draftMask,
  findVersion,
  preview,
  publishVersion,
  storedMask,
} from "./versions.ts";

const Count = v.pipe(v.number(), v.integer(), v.minValue(0));

/** A deployed version is "changed" when its code no longer matches what was recorded for it. */
function summary({ deployed }: RegistryContext, { pack, ...version }: Version): object {
  const { ref, definition, contract } = version;
  const mask = definition.kind === "deployed" ? deployed.get(ref) : undefined;
  const same = mask && contractChanges(contract, mask).length === 0;
  const state = definition.kind !== "deployed" || same ? "ok" : mask ? "changed" : "removed";
  return {
    ...version,
    state,
    hasPack: pack !== null,
    tokens: definitionTokens(contract.tool.name, contract.tool),
  };
}

function revisionAt(context: RegistryContext, params: Record<string, string>): Promise<Shown> {
  return findRevision(context, params.agent!, Number(params.number));
}

/** The JSON API under /registry/api. The request's `RegistryContext` is hono's `env`. */
export const api = new Hono<{ Bindings: RegistryContext }>()
  .basePath("/registry/api")
  .get("/me", ({ env: context, json }) => {
    const rights = (Object.keys(SCOPES) as (keyof typeof SCOPES)[]).filter((right) =>
      may(context, right),
    );
    return json({
      caller: context.source.caller.id,
      host: context.source.caller.host,
      rights,
      approval: context.approval,
    });
  })
  .get("/versions", async ({ env: context }) =>
    Response.json((await context.store.versions()).map((one) => summary(context, one))),
  )
  .get("/versions/:ref", async ({ env: context, req }) => {
    const version = await findVersion(context, req.param("ref"));
    return Response.json({ ...summary(context, version), pack: version.pack });
  })
  .get("/versions/:ref/diff/:other", async ({ env: context, req }) => {
    const [before, after] = await Promise.all(
      [req.param("other"), req.param("ref")].map((ref) => findVersion(context, ref)),
    );
    const decided = ({ contract, definition }: Version): object => ({ ...contract, definition });
    return Response.json(differences(decided(before!), decided(after!)));
  })
  .put("/versions/:ref", async ({ env: context, req }) => {
    demand(context, "edit");
    const { definition, pack } = await body(
      req.raw,
      v.object({ definition: Spec, pack: v.optional(v.unknown()) }),
    );
    return Response.json(
      await publishVersion(context, valid(Ref, req.param("ref")), definition, pack),
    );
  })
  .put("/versions/:ref/pack", async ({ env: context, req }) => {
    demand(context, "edit");
    return Response.json(
      await attachPack(context, req.param("ref"), await body(req.raw, v.unknown())),
    );
  })
  .post("/preview", async ({ env: context, req }) =>
    Response.json(await preview(context, await draftMask(context, await body(req.raw, Spec)))),
  )
  .post("/try", async ({ env: context, req }) => {
    // A scope of its own: it reaches real data through masks that nobody has approved.
    demand(context, "try");
    const Trial = v.object({
      tool: v.union([Ref, Spec]),
      arguments: v.optional(v.unknown()),
      write: v.optional(v.boolean()),
    });
    const { tool, write, arguments: args } = await body(req.raw, Trial);
    const mask = await (typeof tool === "string"
      ? storedMask(context, tool)
      : draftMask(context, tool));
    if (mask.effect === "write" && !write)
      throw new Refused(409, `${mask.name} changes real data. To run it, send "write": true.`);
    const result = await callTool(context.config, mask, args, startCall(context.source));
    return Response.json({ result, tokens: countTokens(resultText(result)) });
  })
  .get("/agents", async ({ env: context }) => {
    const current = await context.store.current();
    return Response.json(
      current.map((one) => ({ ...one, status: one.live_at ? "live" : "pending" })),
    );
  })
  .get("/agents/:agent", async ({ env: context, req }) => {
    const history = await context.store.history(req.param("agent"));
    const live = history.find(({ live_at }) => live_at)?.number ?? 0;
    return Response.json(history.map((one) => ({ ...one, status: statusOf(one, live) })));
  })
  .post("/agents/:agent/preview", async ({ env: context, req }) =>
    Response.json(await examine(context, req.param("agent"), await body(req.raw, Toolset))),
  )
  .post("/agents/:agent", async ({ env: context, req }) => {
    demand(context, "edit");
    const Change = v.object({
      toolset: Toolset,
      parent: Count,
      note: v.optional(v.pipe(v.string(), v.maxLength(1000)), ""),
    });
    return Response.json(
      await publishToolset(
        context,
        valid(AgentName, req.param("agent")),
        await body(req.raw, Change),
      ),
    );
  })
  .get("/agents/:agent/:number", async ({ env: context, req }) => {
    const revision = await revisionAt(context, req.param());
    const from = Number(req.query("from") ?? revision.parent);
    const before = from === 0 ? undefined : await findRevision(context, revision.agent, from);
    return Response.json({
      ...revision,
      from,
      diff: contentDifferences(await content(context, before), await content(context, revision)),
    });
  })
  .post("/agents/:agent/:number/approve", async ({ env: context, req }) => {
    demand(context, "approve");
    const { digest } = await body(req.raw, v.object({ digest: v.string() }));
    return Response.json(await approve(context, await revisionAt(context, req.param()), digest));
  })
  .post("/agents/:agent/:number/reject", async ({ env: context, req }) => {
    const revision = await revisionAt(context, req.param());
    const { id } = context.source.caller;
    demand(context, revision.author === id && may(context, "edit") ? "edit" : "approve");
    const rejected = await context.store.reject(revision, id);
    if (!rejected)
      throw new Refused(
        409,
        `Revision ${revision.number} is ${revision.status}, so it cannot be rejected.`,
      );
    return Response.json({ ...rejected, status: "rejected" });
  })
  .post("/agents/:agent/:number/rollback", async ({ env: context, req }) => {
    demand(context, may(context, "approve") ? "approve" : "edit");
    const { parent } = await body(req.raw, v.object({ parent: Count }));
    return Response.json(await rollBack(context, await revisionAt(context, req.param()), parent));
  })
  .route("/usage", usageApi)
  .get("/graph", async ({ env: { store, deployed } }) => {
    const revisions = (await store.current()).filter(({ live_at }) => live_at);
    return Response.json(
      graphOf({ masks: deployed.values(), versions: await store.versions(), revisions }),
    );
  })
  .get("/export", async ({ env: context }) => Response.json(await exportAll(context)))
  .post("/import", async ({ env: context, req }) => {
    demand(context, "edit");
    // Large imports wait for each other, since one can take most of the isolate's memory.
    return withRequestText(req.raw, req.raw.headers, MAX_IMPORT, async (text) =>
      Response.json(await importAll(context, parsed(Export, text))),
    );
  })
  .notFound(() => Response.json({ error: { message: "Not found." } }, { status: 404 }))
  .onError((error) => {
    throw error;
  });
