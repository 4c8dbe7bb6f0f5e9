import { checkedAudience } from "../../mask/audience.ts";
import type { AudienceOptions } from "../../mask/audience.ts";
import { recordRaw } from "../../mask/call.ts";
import { checkedCache, effectTraits, requireLabels, systemValues } from "../../mask/operation.ts";
import type { EffectOptions } from "../../mask/operation.ts";
import { readSetting } from "../../mask/setting.ts";
import type { Effect, Label, Operation, SystemArgs } from "../../mask/types.ts";
import { inTime, withDeadline } from "../../util/deadline.ts";
import { invalid } from "../../util/errors.ts";
import { roughSize } from "../../util/rough-size.ts";
import type { CacheOption } from "../cache-option.ts";
import type { Driver, Limits, Rows } from "./driver.ts";
import type { Column } from "./types.ts";
import { decode, isFinal } from "./values.ts";

export interface Defaults {
  /** Bound by name. A statement that leaves one out is refused. */
  system?: SystemArgs;
  /** Default: 10,000. */
  timeoutMs?: number;
}

export interface SqlOptions extends Defaults {
  name: string;
  driver: Driver;
  labels: readonly Label[];
  /** Of each statement that names none. */
  audience?: string;
  realm?: AudienceOptions["realm"];
}

/** A table of an allow-list. Each tenant column is quoted. */
export interface ListedTable {
  name: string;
  own: Column[];
  key: Column[];
  tenant: [column: string, value: string][];
  owner?: object;
}

/** What an operation expects of its database, for `check --live`. */
export interface Reliance {
  binding: string;
  tables?: ListedTable[];
  statement?: string;
}

export type OperationSettings = Omit<SqlOptions, "audience"> &
  AudienceOptions &
  EffectOptions &
  CacheOption & { relies?: Omit<Reliance, "binding"> };

export interface Session extends Limits {
  binding: unknown;
  system: Record<string, unknown>;
  /** Records the rows and gives each value its one form, except those that are `kept`. */
  decode(rows: Rows, columns: readonly Column[], kept?: (value: unknown) => boolean): Rows;
}

export function sqlOperation<Input, Output>(
  { name: upstream, driver, labels, system = {}, timeoutMs = 10_000, ...traits }: OperationSettings,
  name: string,
  effect: Effect,
  work: (input: Input, session: Session) => Promise<Output>,
): Operation<Input, Output> & { relies: Reliance } {
  // To PostgreSQL, 0 is no limit.
  if (!(timeoutMs > 0)) invalid(`sql ${upstream}`, "`timeoutMs` must be above 0.");
  const within = driver.stops ? withDeadline : inTime;
  return {
    kind: "operation",
    name,
    upstream,
    ...effectTraits(effect, traits),
    labels: requireLabels(`sql ${upstream}`, labels),
    audience: checkedAudience(`sql ${name}`, traits, [upstream, driver.binding]),
    cache: checkedCache(`sql ${name}`, effect, traits),
    system,
    needs: [driver.binding],
    timeoutMs,
    relies: { binding: driver.binding.name, ...traits.relies },
    invoke: (input, call) =>
      within(name, timeoutMs, call, async (signal?: AbortSignal) =>
        work(input, {
          signal,
          timeoutMs,
          binding: readSetting(driver.binding, call.env),
          system: systemValues(system, call),
          decode(rows, columns, kept) {
            if (call.raw) recordRaw(call, JSON.stringify(rows));
            else call.rawSize += roughSize(rows);
            for (const row of rows) {
              for (let at = 0; at < columns.length; at++) {
                if (!isFinal(columns[at]!, row[at]) && !kept?.(row[at]))
                  row[at] = decode(columns[at]!, row[at]);
              }
            }
            return rows;
          },
        }),
      ),
  };
}
