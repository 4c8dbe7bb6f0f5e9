import { checkTools } from "../check/check.ts";
import type { Report } from "../check/check.ts";
import type { Finding } from "../check/finding.ts";
import type { Policy } from "../check/policy.ts";
import { toTool } from "../mask/tool.ts";
import type { CallSource, Mask } from "../mask/types.ts";
import type { ServerConfig } from "../server/config.ts";
import { Refused, SCOPES } from "./records.ts";
import type { Store } from "./store.ts";

/** All that one request to the registry's API works with. */
export interface RegistryContext {
  config: ServerConfig;
  source: CallSource;
  store: Store;
  deployed: ReadonlyMap<string, Mask>;
  policy: Policy;
  approval: "sensitive" | "always" | "never";
}

export function may({ source }: RegistryContext, right: keyof typeof SCOPES): boolean {
  return source.caller.scopes.includes(SCOPES[right]);
}

export function demand(context: RegistryContext, right: keyof typeof SCOPES): void {
  if (!may(context, right)) throw new Refused(403, `This needs the scope ${SCOPES[right]}.`);
}

/** Runs the rules of `toolmask check` over masks as one agent would get them. */
export async function review(
  context: RegistryContext,
  agent: string,
  masks: Mask[],
  instructions?: string,
): Promise<Report> {
  const { policy, config } = context;
  const stated = Object.hasOwn(policy.workers, agent) ? policy.workers[agent] : policy.workers["*"];
  const toolset = {
    name: agent,
    masks,
    tools: masks.map(toTool),
    instructions,
    taint: config.slots.taint,
  };
  const own = { ...policy, agents: {}, workers: stated ? { [agent]: stated } : {} };
  const { findings, tokens } = await checkTools([toolset], { policy: own });
  // A waiver or a label that this agent has no use for may serve another.
  return { findings: findings.filter(({ rule }) => rule !== "stale-setting"), tokens };
}

export function refuseErrors(findings: Finding[]): void {
  const errors = findings.filter(({ level, waived }) => level === "error" && !waived);
  if (errors.length === 0) return;
  throw new Refused(
    422,
    errors.map(({ tool, message }) => (tool ? `${tool}: ${message}` : message)).join(" "),
    { findings },
  );
}
