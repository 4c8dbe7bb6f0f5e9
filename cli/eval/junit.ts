import { html, type raw } from "hono/html";
import { printable } from "../printable.ts";
import { grouped } from "./grouped.ts";
import type { Trial } from "./run.ts";
import { sidesOf } from "./sides.ts";
import type { Report } from "./summary.ts";
import { armName, packName } from "./text.ts";

/** XML cannot hold control characters, even as references, so they are spelt out. */
function xml(strings: TemplateStringsArray, ...values: (string | number)[]): string {
  const text = html(strings, ...values.map((value) => printable(String(value)))) as ReturnType<
    typeof raw
  >;
  return text.toString();
}

/** A miss is a failure only in a pack below the threshold, so CI's view agrees with the exit code. */
function testCase(repeats: Trial[], below: boolean): { text: string; kind?: string } {
  const first = repeats[0]!;
  const seconds = repeats.reduce((sum, { score }) => sum + (score?.ms ?? 0), 0) / 1000;
  const passed = repeats.filter(({ score }) => score?.pass).length;
  const details = repeats.flatMap(({ score, error, repeat }) =>
    score?.pass ? [] : `${repeat}: ${score?.reason ?? error}`,
  );
  const kind = repeats.some(({ score }) => !score)
    ? "error"
    : below && details.length > 0
      ? "failure"
      : undefined;
  const message = `${passed} of ${repeats.length} passed`;
  const inner = kind
    ? xml`<${kind} message="${message}">${details.join("\n")}</${kind}>`
    : xml`<system-out>${[message, ...details].join("\n")}</system-out>`;
  const open = xml`<testcase classname="${packName(first)} (${armName(first)})" name="${first.case}" time="${seconds.toFixed(3)}">`;
  return { text: `    ${open}${inner}</testcase>`, kind };
}

/** The figures of one pack's tasks on one side. */
function properties(trials: Trial[], { pack, tools, model }: Report["packs"][number]): string[] {
  const sides = sidesOf(trials.filter((trial) => trial.pack === pack && trial.model === model));
  const { tasks, done, read, paired } = sides.find((side) => side.tools === tools)!;
  const named = (prefix: string, figures: object = {}): string[] =>
    Object.entries(figures).map(
      ([name, value]) => xml`      <property name="${prefix}.${name}" value="${value}"/>`,
    );
  return [
    "    <properties>",
    ...named("tasks", { scored: tasks, done }),
    ...named("read", read),
    ...named("own_share", paired?.share),
    "    </properties>",
  ];
}

export function junit({ trials, packs }: Report): string {
  const suites = [...grouped(trials, "pack", "task", "tools", "model").values()].flatMap(
    (group, index) => {
      const one = packs[index]!;
      const cases = [...grouped(group, "case").values()].map((repeats) =>
        testCase(repeats, one.below),
      );
      const count = (kind: string): number => cases.filter((found) => found.kind === kind).length;
      return [
        xml`  <testsuite name="${packName(one)} (${armName(one)})" tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}">`,
        ...(one.task ? properties(trials, one) : []),
        ...cases.map(({ text }) => text),
        "  </testsuite>",
      ];
    },
  );
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<testsuites>",
    ...suites,
    "</testsuites>",
    "",
  ].join("\n");
}
