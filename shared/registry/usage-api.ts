import { Hono } from "hono/tiny";
import * as v from "valibot";
import { readPack } from "../evals/pack.ts";
import type { Pack } from "../evals/pack.ts";
import { ADMIN_SCOPE } from "../state/conversations.ts";
import { problemText } from "../schema/shape.ts";
import { caseOf } from "../usage/eval-case.ts";
import type { Live } from "../usage/report.ts";
import { reportFor } from "../usage/route.ts";
import type { UsageReport } from "../usage/types.ts";
import { body } from "./body.ts";
import { builder } from "./catalog.ts";
import { may } from "./context.ts";
import type { RegistryContext } from "./context.ts";
import { saveEdit } from "./edit-spec.ts";
import { refsOf, Refused } from "./records.ts";
import { withDraft } from "./usage-drafts.ts";
import type { LiveVersion } from "./usage-drafts.ts";
import { findVersion } from "./versions.ts";

const OFF =
  'This gateway counts no usage. Pass `usage: usage()`, from "toolmask/usage", to serve().';

async function liveVersions({ store, deployed }: RegistryContext): Promise<(Live & LiveVersion)[]> {
  const revisions = (await store.current()).filter(({ live_at }) => live_at);
  return revisions.flatMap(({ agent, toolset, definitions }) => {
    const build = builder(deployed, definitions);
    return refsOf(toolset).flatMap((ref) => {
      try {
        return { agent, ref, mask: build(ref), definition: definitions[ref]!, build };
      } catch (error) {
        // A version that is no longer deployed still has its counts.
        if (error instanceof Refused) return [];
        throw error;
      }
    });
  });
}

type Served = (of: { agent: string; tool: string; version?: string }) => LiveVersion | undefined;

/** Answers from the report that the request's query asks for. */
async function fromReport(
  context: RegistryContext,
  request: Request,
  answer: (report: UsageReport, served: Served) => unknown,
): Promise<Response> {
  const { config, source } = context;
  if (!config.usage) throw new Refused(404, OFF, { usage: "off" });
  const live = await liveVersions(context);
  const report = await reportFor(config, request, source, live);
  if (report instanceof Response) return report;
  const served: Served = ({ agent, tool, version }) =>
    live.find(
      (one) => one.agent === agent && one.mask.name === tool && one.mask.version === version,
    );
  report.suggestions = report.suggestions.map((one) => withDraft(one, served(one)));
  // Arguments are real data, which reading the registry does not give.
  if (!may(context, "try") && !source.caller.scopes.includes(ADMIN_SCOPE))
    report.failures = report.failures.map((one) => ({
      ...one,
      arguments: undefined,
      error: undefined,
    }));
  return Response.json(await answer(report, served));
}

function found<One extends { id: string }>(all: One[], id: string, what: string): One {
  const one = all.find((other) => other.id === id);
  if (one) return one;
  throw new Refused(404, `The report for this period has no ${what} ${id}.`);
}

const Applied = v.object({ pack: v.optional(v.unknown()) });
const User = v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(10_000));

/** The routes under /registry/api/usage. */
export const usageApi = new Hono<{ Bindings: RegistryContext }>()
  .get("/", ({ env: context, req }) => fromReport(context, req.raw, (report) => report))
  .post("/suggestions/:id/apply", body("edit", Applied), ({ env: context, req }) => {
    const { pack } = req.valid("json");
    return fromReport(context, req.raw, async ({ suggestions }) => {
      const { draft, title } = found(suggestions, req.param("id"), "suggestion");
      if (!draft) throw new Refused(422, `No spec can make this change: ${title}`);
      return saveEdit(context, draft, pack);
    });
  })
  .post("/failures/:id/case", body("read", v.object({ user: User })), ({ env: context, req }) => {
    const { user } = req.valid("json");
    return fromReport(context, req.raw, async ({ failures }, served) => {
      const failure = found(failures, req.param("id"), "failure");
      const made = caseOf(failure, user);
      const ref = served(failure)?.ref;
      const stored = ref && ((await findVersion(context, ref)).pack as Pack | null);
      const before = stored || {
        worker: context.config.info.name,
        agent: failure.agent,
        cases: [],
      };
      const cases = [...before.cases.filter(({ name }) => name !== made.name), made];
      const { value: pack, problems } = readPack({ ...before, cases });
      if (problems) throw new Refused(422, `The eval pack: ${problems.map(problemText).join(" ")}`);
      return { case: made, pack };
    });
  });
