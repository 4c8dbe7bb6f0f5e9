import { audienceFindings } from "./audiences.ts";
import { contractFindings } from "./contracts.ts";
import type { Contracts } from "./contracts.ts";
import { designFindings } from "./design.ts";
import { exposureFindings } from "./exposure.ts";
import { found } from "./finding.ts";
import type { CheckedToolset, Finding } from "./finding.ts";
import { BUILT_IN_TRAITS, holders, statedFindings, trifectaFindings } from "./labels.ts";
import { listFindings } from "./lists.ts";
import { collisions, unservedMentions, upstreamToolNames } from "./neighbours.ts";
import type { Policy, Stated } from "./policy.ts";
import { resourceFindings } from "./resources.ts";
import { argumentsOf } from "./places.ts";
import { toolBudget, toolTokens, totalBudget } from "./tokens.ts";
import type { ToolTokens } from "./tokens.ts";
import { vendorFindings } from "./vendors.ts";
import { applyWaivers } from "./waivers.ts";

export interface CheckOptions {
  policy: Policy;
  /** Without them, versions are not checked. */
  contracts?: Contracts;
  /** The caller's own findings, which waivers cover too. */
  findings?: readonly Finding[];
}

export interface Report {
  findings: Finding[];
  tokens: ToolTokens[];
}

/** The other rules run when a toolset is published. These hold whatever an editor makes of a base. */
function gatewayFindings(toolset: CheckedToolset, { contracts }: CheckOptions): Finding[] {
  const exposures = toolset.tools.flatMap((tool, at) =>
    exposureFindings(tool, argumentsOf(tool.inputSchema), [toolset.masks![at]!]).map(
      (one): Finding => ({ ...one, tool: tool.name }),
    ),
  );
  return [...exposures, ...(contracts ? contractFindings(toolset, contracts) : [])].map((one) => ({
    ...one,
    worker: toolset.name,
  }));
}

function toolsetFindings(
  toolset: CheckedToolset,
  options: CheckOptions,
  known: Set<string>,
): Finding[] {
  const { policy, contracts } = options;
  const { tools, masks = [] } = toolset;
  const findings = tools.flatMap((tool) => {
    const all = argumentsOf(tool.inputSchema);
    return [
      ...vendorFindings(tool, all),
      ...exposureFindings(tool, all, masks),
      ...designFindings(tool, all, policy),
      ...listFindings(
        tool,
        masks.find(({ name }) => name === tool.name),
      ),
    ].map((one): Finding => ({ ...one, tool: tool.name }));
  });
  if (tools.length > policy.max_tools) {
    const message = `It serves ${tools.length} tools; the limit is ${policy.max_tools}.`;
    findings.push(found("many-tools", message, "Keep those that the agent needs, or split it."));
  }
  return [
    ...findings,
    ...collisions(toolset),
    ...unservedMentions(toolset, known),
    ...resourceFindings(masks),
    ...(contracts ? contractFindings(toolset, contracts) : []),
  ].map((one) => ({ ...one, worker: toolset.name }));
}

/** A misspelt name would switch a policy off, so a missing Worker is an error. */
function staleFindings(
  all: readonly CheckedToolset[],
  workers: string[],
  { forbid, review }: Stated,
  table: string,
): Finding[] {
  const stale = (what: string, level: Finding["level"]): Finding =>
    found("stale-setting", `[${table}] names ${what}.`, "Correct the name, or remove it.", {
      level,
    });
  return [
    ...workers
      .filter((worker) => !all.some(({ name }) => name === worker))
      .map((worker) => stale(`"${worker}", which is no Worker with tools`, "error")),
    ...[...forbid, ...review]
      .filter((trait) => !BUILT_IN_TRAITS.includes(trait) && holders(all, trait).length === 0)
      .map((trait) => stale(`the label "${trait}", which no mask has`, "warning")),
  ];
}

/** Runs every rule. It reads no file and needs no Node API, so a Worker can run it. */
export async function checkTools(
  toolsets: readonly CheckedToolset[],
  options: CheckOptions,
): Promise<Report> {
  const { policy } = options;
  const known = new Set(
    toolsets.flatMap(({ tools, masks = [] }) => [
      ...tools.map(({ name }) => name),
      ...upstreamToolNames(masks),
    ]),
  );
  const direct = toolsets.filter(({ gateway }) => !gateway);
  const tokens = direct.flatMap(toolTokens);
  const listed = Object.values(policy.agents).flatMap(({ workers }) => workers);
  const findings = [
    ...toolsets.flatMap((toolset) =>
      toolset.gateway
        ? gatewayFindings(toolset, options)
        : toolsetFindings(toolset, options, known),
    ),
    ...tokens.flatMap((row) => toolBudget(row, policy.max_tool_tokens)),
    ...trifectaFindings(direct.filter(({ name }) => !listed.includes(name))),
    ...audienceFindings(direct),
    ...(options.findings ?? []),
  ];

  const hold = async (
    workers: string[],
    stated: Stated,
    { worker, agent }: Pick<Finding, "worker" | "agent">,
  ): Promise<Finding[]> => {
    const table = agent ? `check.agents.${agent}` : `check.workers.${worker}`;
    const together = toolsets.filter(({ name }) => workers.includes(name));
    const rows = tokens.filter((row) => workers.includes(row.worker));
    return [
      ...[
        ...(agent ? trifectaFindings(together, agent) : []),
        ...(await statedFindings(together, stated, table)),
        ...totalBudget(rows, stated.max_tokens),
      ].map((one) => ({ worker, agent, ...one })),
      ...staleFindings(toolsets, workers, stated, table),
    ];
  };
  for (const [worker, stated] of Object.entries(policy.workers))
    findings.push(...(await hold([worker], stated, { worker })));
  for (const [agent, stated] of Object.entries(policy.agents))
    findings.push(...(await hold(stated.workers, stated, { agent })));
  return { findings: applyWaivers(findings, policy.waive), tokens };
}
