import type { CallSource } from "../mask/types.ts";
import type { ServerConfig } from "../server/config.ts";
import { deny, refusal } from "../server/refusal.ts";
import { ADMIN_SCOPE } from "../state/conversations.ts";
import { toMaskError } from "../util/errors.ts";
import { periodOf, SINCE_ADVICE } from "./period.ts";
import { buildReport } from "./report.ts";
import type { Live } from "./report.ts";
import type { UsageReport } from "./types.ts";

/** The report that a request's query asks for, or the refusal. */
export async function reportFor(
  config: ServerConfig,
  request: Request,
  source: CallSource,
  live: Live[],
): Promise<UsageReport | Response> {
  const { since, agent, tool } = Object.fromEntries(new URL(request.url).searchParams);
  const period = periodOf(since);
  if (!period) return refusal(400, `\`since\` ${SINCE_ADVICE}`);
  const stored = await config.usage!.read(source, period).catch((thrown: unknown) => {
    const message = "The usage store cannot be read. The Worker's log has the cause.";
    const { kind: outcome, facts } = toMaskError(thrown);
    return deny(config, { ...source, request }, 503, message, { outcome, detail: facts.detail });
  });
  return stored instanceof Response ? stored : buildReport(stored, live, period, { agent, tool });
}

/** Answers `GET /usage`. */
export async function answerUsage(
  config: ServerConfig,
  request: Request,
  source: CallSource,
): Promise<Response> {
  if (config.registry) return refusal(404, "A gateway's report is at /registry/api/usage.");
  const { id: caller, scopes } = source.caller;
  if (!scopes.includes(ADMIN_SCOPE)) {
    const message = `Reading usage needs the scope ${ADMIN_SCOPE}.`;
    return deny(config, { ...source, request }, 403, message, { caller, outcome: "forbidden" });
  }
  const ofLibrary = [config.restSlot?.mask, ...(config.longRuns?.masks ?? [])];
  const live = config.masks.flatMap((mask) =>
    ofLibrary.includes(mask) ? [] : { agent: "", mask },
  );
  const report = await reportFor(config, request, source, live);
  return report instanceof Response ? report : Response.json(report);
}
