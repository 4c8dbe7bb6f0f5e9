import { Hono } from "hono/tiny";
import * as v from "valibot";
import { definitionTokens } from "../check/tokens.ts";
import { differences } from "../schema/diff.ts";
import { withRequestText } from "../server/request-body.ts";
import { addCase, NewCase } from "./add-case.ts";
import { agentHistory, agentList, reviewOf } from "./agents.ts";
import { contractChanges } from "./catalog.ts";
import { versionChanges } from "./changes.ts";
import { demand, may } from "./context.ts";
import type { RegistryContext } from "./context.ts";
import { draftOf, saveEdit, SpecEdit } from "./edit-spec.ts";
import {
  publishEdit,
  rebased,
  ToolEdit,
  toolsetAt,
  withNamesApart,
  withToolEdit,
} from "./edit-toolset.ts";
import { examine } from "./examine.ts";
import { refuseFixedValues } from "./fixed-values.ts";
import { graphOf } from "./graph.ts";
import { valid } from "./problems.ts";
import {
  AgentName,
  headOf,
  liveNumber,
  MAX_IMPORT,
  Ref,
  SCOPES,
  Spec,
  Toolset,
} from "./records.ts";
import type { Version } from "./records.ts";
import { answer, body, parsed } from "./body.ts";
import { approve, findRevision, publishToolset, reject, rollBack } from "./toolsets.ts";
import type { Shown } from "./toolsets.ts";
import { Export, exportAll, importAll } from "./transfer.ts";
import { Trial, tryTool } from "./trial.ts";
import { usageApi } from "./usage-api.ts";
import { versionDetails } from "./version-details.ts";
import { attachPack, draftMask, findVersion, preview, publishVersion } from "./versions.ts";

const Count = v.pipe(v.number(), v.integer(), v.minValue(0));
const Note = v.optional(v.pipe(v.string(), v.maxLength(1000)), "");
const Edit = v.pipe(
  v.object({ toolset: Toolset, base: v.optional(Count), parent: v.optional(Count), note: Note }),
  v.check(
    ({ base, parent }) => (base === undefined) !== (parent === undefined),
    "must have either `base` or `parent`",
  ),
);

export type Listed = Omit<Version, "pack"> & {
  state: "ok" | "changed" | "removed";
  hasPack: boolean;
  tokens: number;
};

/** A deployed version is "changed" when its code no longer matches what was recorded for it. */
function summary({ deployed }: RegistryContext, { pack, ...version }: Version): Listed {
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
      local: context.source.env.TOOLMASK_LOCAL === true,
      rights,
      approval: context.approval,
    });
  })
  .get("/versions", async ({ env: context }) =>
    answer((await context.store.versions()).map((one) => summary(context, one))),
  )
  .post("/versions", body("edit", SpecEdit), async ({ env: context, req }) =>
    answer(await saveEdit(context, req.valid("json"))),
  )
  .post("/versions/preview", body("read", SpecEdit), async ({ env: context, req }) =>
    answer(await draftOf(context, await context.store.versions(), req.valid("json"))),
  )
  .get("/versions/:ref", async ({ env: context, req }) => {
    const version = await findVersion(context, req.param("ref"));
    const details = await versionDetails(context, version);
    return answer({ ...summary(context, version), pack: version.pack, ...details });
  })
  .get("/versions/:ref/changes/:other", async ({ env: context, req }) =>
    answer(await versionChanges(context, req.param("other"), req.param("ref"))),
  )
  .get("/versions/:ref/diff/:other", async ({ env: context, req }) => {
    const [before, after] = await Promise.all(
      [req.param("other"), req.param("ref")].map((ref) => findVersion(context, ref)),
    );
    const decided = ({ contract, definition }: Version): object => ({ ...contract, definition });
    return answer(differences(decided(before!), decided(after!)));
  })
  .put(
    "/versions/:ref",
    body("edit", v.object({ definition: Spec, pack: v.optional(v.unknown()) })),
    async ({ env: context, req }) => {
      const { definition, pack } = req.valid("json");
      const ref = valid(Ref, req.param("ref"));
      await refuseFixedValues(context, definition);
      return answer(await publishVersion(context, ref, definition, pack));
    },
  )
  .put("/versions/:ref/pack", body("edit", v.unknown()), async ({ env: context, req }) =>
    answer(await attachPack(context, req.param("ref"), req.valid("json"))),
  )
  .post("/versions/:ref/cases", body("edit", NewCase), async ({ env: context, req }) =>
    answer(await addCase(context, req.param("ref"), req.valid("json"))),
  )
  .post("/preview", body("read", Spec), async ({ env: context, req }) => {
    const mask = await draftMask(context, req.valid("json"));
    await refuseFixedValues(context, req.valid("json"));
    return answer(await preview(context, mask));
  })
  // A scope of its own: it reaches real data through masks that nobody has approved.
  .post("/try", body("try", Trial), async ({ env: context, req }) =>
    answer(await tryTool(context, req.valid("json"))),
  )
  .get("/agents", async ({ env: context }) => answer(await agentList(context)))
  .get("/agents/:agent", async ({ env: context, req }) =>
    answer(await agentHistory(context, req.param("agent"))),
  )
  .get("/agents/:agent/head", async ({ env: { store }, req }) => {
    const agent = req.param("agent");
    const history = await store.history(agent);
    const base = headOf(history);
    const status = base === 0 ? "new" : base === liveNumber(history) ? "live" : "pending";
    return answer({ base, toolset: toolsetAt(history, agent, base), status } as const);
  })
  .post("/agents/:agent/preview", body("read", Toolset), async ({ env: context, req }) =>
    answer(await examine(context, req.param("agent"), req.valid("json"))),
  )
  .post(
    "/agents/:agent/merge",
    body("read", v.object({ toolset: Toolset, base: Count })),
    async ({ env: context, req }) => {
      const [agent, { toolset, base }] = [req.param("agent"), req.valid("json")];
      const history = await context.store.history(agent);
      const { merged, conflicts, head } = await rebased(context, agent, history, toolset, base);
      return answer({ toolset: merged, base: head, conflicts });
    },
  )
  .post(
    "/agents/:agent/tools",
    body("edit", v.object({ ...ToolEdit.entries, base: Count, note: Note })),
    async ({ env: context, req }) => {
      const agent = valid(AgentName, req.param("agent"));
      const { base, note, ...edit } = req.valid("json");
      const before = toolsetAt(await context.store.history(agent), agent, base);
      const toolset = await withToolEdit(context, before, edit);
      return answer(await publishEdit(context, agent, { toolset, base, note }));
    },
  )
  .post("/agents/:agent", body("edit", Edit), async ({ env: context, req }) => {
    const agent = valid(AgentName, req.param("agent"));
    const { toolset, base, parent, note } = req.valid("json");
    return answer(
      await (base === undefined
        ? publishToolset(context, agent, {
            toolset: withNamesApart(toolset),
            parent: parent!,
            note,
          })
        : publishEdit(context, agent, { toolset, base, note })),
    );
  })
  .get("/agents/:agent/:number", async ({ env: context, req }) => {
    const from = req.query("from");
    const revision = await revisionAt(context, req.param());
    return answer(await reviewOf(context, revision, from === undefined ? from : Number(from)));
  })
  .post(
    "/agents/:agent/:number/approve",
    body("approve", v.object({ digest: v.string() })),
    async ({ env: context, req }) =>
      answer(
        await approve(context, await revisionAt(context, req.param()), req.valid("json").digest),
      ),
  )
  .post(
    "/agents/:agent/:number/reject",
    body("read", v.object({ reason: Note })),
    async ({ env: context, req }) => {
      const revision = await revisionAt(context, req.param());
      const own = revision.author === context.source.caller.id;
      demand(context, own && may(context, "edit") ? "edit" : "approve");
      return answer(await reject(context, revision, req.valid("json").reason));
    },
  )
  .post(
    "/agents/:agent/:number/rollback",
    body("read", v.object({ parent: Count })),
    async ({ env: context, req }) => {
      demand(context, may(context, "approve") ? "approve" : "edit");
      const revision = await revisionAt(context, req.param());
      return answer(await rollBack(context, revision, req.valid("json").parent));
    },
  )
  .route("/usage", usageApi)
  .get("/graph", async ({ env: { store, deployed } }) => {
    const revisions = (await store.current()).filter(({ live_at }) => live_at);
    return answer(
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

export type Api = typeof api;
