import { count } from "../../shared/tooling.ts";
import type { Count, ToolUsage, UsageReport } from "../../shared/tooling.ts";

const MAX_FAILURES = 10;

type Named = readonly [worker: string, report: UsageReport];

const toolName = ({
  agent,
  tool,
  version,
}: {
  agent: string;
  tool: string;
  version?: string;
}): string => `${agent && `${agent}/`}${tool}${version ? `@${version}` : ""}`;

const listed = (counts: Count[]): string =>
  counts
    .slice(0, 5)
    .map(({ name, count }) => `${name} ${count}`)
    .join(", ");

function table(tools: ToolUsage[]): string[] {
  const rows = [
    [
      "tool",
      "calls",
      "errors",
      "recovered",
      "cut",
      "p50 ms",
      "p95 ms",
      "tokens raw",
      "sent",
      "errors by kind",
    ],
    ...tools.map(({ calls, errors, recovery, cut, ms, tokens, errorsByKind, ...key }) =>
      [
        toolName(key),
        calls,
        errors,
        recovery.retried > 0 ? `${recovery.recovered}/${recovery.retried}` : "-",
        cut,
        ms.p50,
        ms.p95,
        tokens.raw,
        tokens.sent,
        listed(errorsByKind),
      ].map(String),
    ),
  ];
  const widths = rows[0]!.map((_, at) => Math.max(...rows.map((row) => row[at]!.length)));
  const isText = (at: number): boolean => at === 0 || at === widths.length - 1;
  return rows.map((row) =>
    row
      .map((cell, at) => (isText(at) ? cell.padEnd(widths[at]!) : cell.padStart(widths[at]!)))
      .join("  ")
      .trimEnd(),
  );
}

function failureLines({ failures }: UsageReport): string[] {
  return failures.slice(0, MAX_FAILURES).map((failure) => {
    const faults = [
      ...failure.invalid.map(({ path, rule }) => `${path || "arguments"} (${rule})`),
      ...failure.unknownArguments.map((name) => `${name} (unknown)`),
    ];
    return `${failure.id}  ${toolName(failure)}: ${faults.join(", ") || "invalid arguments"}`;
  });
}

function suggestionLines(worker: string, { suggestions }: UsageReport): string[] {
  return suggestions.flatMap((one) => {
    const step = one.draft
      ? `toolmask report ${worker} --apply ${one.id}`
      : one.spec && `narrow(mask, ${JSON.stringify(one.spec)})`;
    return [
      `${toolName(one)}: ${one.title}`,
      `  ${one.evidence.text}`,
      ...(step ? [`  ${step}`] : []),
    ];
  });
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [[heading, ...lines.map((line) => `  ${line}`)].join("\n")] : [];
}

function workerText([worker, report]: Named): string[] {
  const { total, since, tools, agents } = report;
  const unknown = agents.flatMap(({ agent, unknownTools }) =>
    unknownTools.length > 0 ? `${agent && `${agent}: `}${listed(unknownTools)}` : [],
  );
  const from = `${since.slice(0, 16).replace("T", " ")} UTC`;
  const suggestions = section("Suggestions", suggestionLines(worker, report));
  return [
    ...section(
      `${worker}: ${count(total.calls, "call")} and ${count(total.errors, "error")} since ${from}`,
      table(tools),
    ),
    ...section("Calls of unknown tools", unknown),
    ...section(
      "Failures (--case <id> --user <text> prints one as an eval case)",
      failureLines(report),
    ),
    ...(suggestions.length > 0 ? suggestions : ["No suggestions."]),
  ];
}

export function reportText(all: Named[]): string {
  const isUsed = ([, { total, agents }]: Named): boolean =>
    total.calls > 0 || agents.some(({ unknownTools }) => unknownTools.length > 0);
  const idle = all.filter((one) => !isUsed(one)).map(([worker]) => worker);
  const parts = all.filter(isUsed).flatMap(workerText);
  if (idle.length > 0) parts.unshift(`No calls in this period: ${idle.join(", ")}.`);
  return parts.join("\n\n") || "This project serves no tools.";
}
