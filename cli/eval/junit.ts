import { html, type raw } from "hono/html";
import { printable } from "../printable.ts";
import type { Trial } from "./run.ts";
import { grouped } from "./summary.ts";
import type { Report } from "./summary.ts";
import { armName } from "./text.ts";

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
  const open = xml`<testcase classname="${first.pack} (${armName(first)})" name="${first.case}" time="${seconds.toFixed(3)}">`;
  return { text: `    ${open}${inner}</testcase>`, kind };
}

export function junit({ trials, packs }: Report): string {
  const suites = [...grouped(trials, "pack", "tools", "model").values()].flatMap((group, index) => {
    const one = packs[index]!;
    const cases = [...grouped(group, "case").values()].map((repeats) =>
      testCase(repeats, one.below),
    );
    const count = (kind: string): number => cases.filter((found) => found.kind === kind).length;
    return [
      xml`  <testsuite name="${one.pack} (${armName(one)})" tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}">`,
      ...cases.map(({ text }) => text),
      "  </testsuite>",
    ];
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<testsuites>",
    ...suites,
    "</testsuites>",
    "",
  ].join("\n");
}
