import type { ToolTokens } from "../../shared/tooling.ts";
import { printable } from "../printable.ts";
import type { Located } from "./locate.ts";

export function findingText(finding: Located): string {
  const { file, line, level, rule, worker, agent, tool, message, fix } = finding;
  const subject = [worker ?? agent, tool].filter(Boolean).join("/");
  const head = `${file}${line ? `:${line}` : ""}: ${level} [${rule}] ${subject && `${subject}: `}`;
  return `${printable(head + message)}\n  fix: ${printable(fix)}`;
}

export function tokenTable(rows: ToolTokens[]): string {
  const cells = [
    ["tokens (estimated)", "raw", "masked"],
    ...rows.map(({ worker, tool, raw, masked }) => [
      `${worker}/${tool}`,
      `${raw ?? "-"}`,
      `${masked}`,
    ]),
  ];
  const width = Math.max(...cells.map(([name]) => name!.length));
  return cells
    .map(([name, ...counts]) => name!.padEnd(width) + counts.map((one) => one.padStart(8)).join(""))
    .join("\n");
}

export function tally(findings: Located[]): { errors: number; warnings: number; waived: number } {
  const open = findings.filter(({ waived }) => !waived);
  const errors = open.filter(({ level }) => level === "error").length;
  return { errors, warnings: open.length - errors, waived: findings.length - open.length };
}
