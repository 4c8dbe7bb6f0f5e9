// Checked by `tsc` alone: each @ts-expect-error fails the check if its line compiles.
import { defineMask, rateLimit, savedValue, serve } from "toolmask";
import * as v from "valibot";
import { expectTypeOf } from "vitest";

const account = savedValue({
  name: "account",
  schema: v.object({ id: v.number() }),
  missing: "No.",
});
const base = {
  name: "a",
  version: "1.0.0",
  description: "A.",
  input: v.object({ cents: v.number() }),
  output: v.object({}),
};

defineMask({ ...base, saves: { account } }).run(({ save }) => {
  save.account({ id: 1 });
  save.account(undefined);
  // @ts-expect-error The value follows its schema.
  save.account({ id: "1" });
  // @ts-expect-error Only what `saves` names.
  save.other({ id: 1 });
  return {};
});

defineMask({
  ...base,
  system: { account },
  guards: [rateLimit({ binding: "LIMIT" })],
  confirm({ input, system }) {
    expectTypeOf(input).toEqualTypeOf<{ cents: number }>();
    return `Pay ${system.account.id}?`;
  },
}).run(({ system, save }) => {
  expectTypeOf(system.account).toEqualTypeOf<{ id: number }>();
  // @ts-expect-error Taking a value gives no right to save it.
  save.account({ id: 1 });
  return {};
});

// @ts-expect-error A dropped label needs a reason.
defineMask({ ...base, drop: { egress: true } });
// @ts-expect-error `confirm` is the question.
defineMask({ ...base, confirm: true });
// @ts-expect-error There is no such mode.
serve({ masks: [], taint: { mode: "off" } });
// @ts-expect-error The platform has only these two periods.
rateLimit({ binding: "LIMIT", periodSeconds: 30 });
