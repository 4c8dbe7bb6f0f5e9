import type { Mask } from "../mask/types.ts";
import { HOUR_MS, namesIn, OTHER, RETENTION_DAYS } from "./counts.ts";
import type { Stored } from "./counts.ts";
import { figures, sumOf } from "./figures.ts";
import type { Period } from "./period.ts";
import { suggestForAgent, suggestForTool } from "./suggest.ts";
import type { ToolUsage, UsageReport } from "./types.ts";

/** A version that an agent is given now. */
export interface Live {
  agent: string;
  mask: Mask;
}

type Key = { agent: string; tool: string; version: string };
const keyOf = ({ agent, tool, version }: Key): string => `${agent} ${tool} ${version}`;
const liveKey = ({ agent, mask }: Live): Key => ({ agent, tool: mask.name, version: mask.version });

function toolUsage(row: Stored["rows"][number], live: boolean, period: Period): ToolUsage {
  const { agent, tool, version, counts } = row;
  return {
    agent,
    tool,
    version,
    live,
    ...figures([row], period),
    invalid: namesIn(counts, "invalid").map(({ name, count }) => {
      const [rule, path = OTHER] = name.split(/ (.*)/) as [string, string?];
      return { path, rule, count };
    }),
    unknownArguments: namesIn(counts, "argument"),
    fields: namesIn(counts, "field"),
    unknownFields: namesIn(counts, "no_field"),
  };
}

/** The report on what is stored. Only live versions get suggestions, since the others are past mending. */
export function buildReport(
  stored: Stored,
  live: Live[],
  period: Period,
  only: { agent?: string; tool?: string } = {},
): UsageReport {
  const wanted = ({ agent, tool }: { agent: string; tool: string }): boolean =>
    agent === (only.agent ?? agent) && tool === (only.tool ?? tool);
  const all = new Map(stored.rows.map((row) => [keyOf(row), row]));
  for (const key of live.map(liveKey))
    if (!all.has(keyOf(key))) all.set(keyOf(key), { ...key, counts: {}, steps: {} });
  const rows = [...all.values()].sort((a, b) =>
    keyOf(a).localeCompare(keyOf(b), "en", { numeric: true }),
  );
  const shown = rows.filter(wanted);
  const liveKeys = new Set(live.map((one) => keyOf(liveKey(one))));

  const suggestions = [...Map.groupBy(live, ({ agent }) => agent)].flatMap(([agent, served]) => {
    const own = rows.filter((row) => row.agent === agent);
    const called = new Set(own.flatMap(({ tool, counts }) => (counts.calls ? tool : [])));
    const masks = served.map(({ mask }) => mask);
    return [
      ...served.flatMap((one) =>
        suggestForTool(agent, one.mask, all.get(keyOf(liveKey(one)))!.counts),
      ),
      ...suggestForAgent(agent, masks, sumOf(own), called),
    ];
  });
  return {
    format: 1,
    since: new Date(period.since).toISOString(),
    until: new Date(period.until).toISOString(),
    step: period.stepMs === HOUR_MS ? "hour" : "day",
    retentionDays: RETENTION_DAYS,
    total: figures(shown, period),
    agents: [...Map.groupBy(shown, ({ agent }) => agent)].map(([agent, own]) => ({
      agent,
      ...figures(own, period),
      unknownTools: namesIn(sumOf(own), "tool"),
    })),
    tools: shown.flatMap((row) =>
      row.tool ? toolUsage(row, liveKeys.has(keyOf(row)), period) : [],
    ),
    suggestions: suggestions.filter(wanted).sort((a, b) => b.evidence.count - a.evidence.count),
    failures: stored.failures.filter(wanted),
  };
}
