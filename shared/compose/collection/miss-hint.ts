import { nearest } from "../../util/nearest.ts";
import { fold } from "../query/fold.ts";
import type { Test } from "../query/read-filter.ts";
import type { Cells, Field, Row } from "./cells.ts";

const MAX_KNOWN_VALUES = 500;

/** The whole text that a test asks for, if it asks for one. */
export function wantedText(test: Test<Field>): string | undefined {
  if (test.field.kind !== "text") return undefined;
  if ("text" in test) return test.field.list && test.op === "contains" ? test.text : undefined;
  const [operand] = test.op === "eq" ? test.operands : [];
  return operand && !operand.span ? String(operand.value) : undefined;
}

/** Collects the values of the columns that a filter wants a whole text in, to offer after a miss. */
export function missHint(
  tests: Test<Field>[],
  cells: Cells,
): { see: (row: Row) => void; hints: () => string[] } {
  const wanted = tests.flatMap((test) => {
    const text = wantedText(test);
    return text
      ? { field: test.field, text, anyCase: "text" in test, values: new Set<string>() }
      : [];
  });
  return {
    see(row) {
      for (const { field, values } of wanted)
        for (const value of values.size < MAX_KNOWN_VALUES ? [cells.read(field, row)].flat() : [])
          if (value) values.add((value as string).slice(0, 64));
    },
    hints: () =>
      wanted.flatMap(({ field, text, anyCase, values }) => {
        const found = anyCase ? [...values].map(fold).includes(fold(text)) : values.has(text);
        if (found || values.size === 0) return [];
        return `Values of ${field.name} like ${JSON.stringify(text)}: ${nearest(values, text).join(", ")}.`;
      }),
  };
}
