import type { Mask } from "../mask/types.ts";

/** What the loop learns of one call beside its output. */
export interface Report {
  notes: string[];
  /** The writes that were made, or may have been, while it ran. */
  writes: number;
}

// By the call's input, which is all that passes through `call.<name>`.
const reports = new WeakMap<object, Report>();

/** The report that an observed mask fills in when it is called with `input`. */
export function reportOn(input: object): Report {
  const report = { notes: [], writes: 0 };
  reports.set(input, report);
  return report;
}

/** The same mask. In a call that has a report, its notes go there and not to the outer caller. */
export function observed(mask: Mask): Mask {
  const check: Mask["input"]["check"] = (given) => {
    const checked = mask.input.check(given);
    const report = reports.get(given as object);
    if (report && checked.value instanceof Object) reports.set(checked.value, report);
    return checked;
  };
  return {
    ...mask,
    input: { ...mask.input, check },
    async run(context, running) {
      const report = reports.get(context.input as object);
      if (!report) return mask.run(context, running);
      const before = running.call.writes;
      try {
        return await mask.run(context, running);
      } finally {
        report.notes = running.notes.splice(0);
        report.writes = running.call.writes - before;
      }
    },
  };
}
