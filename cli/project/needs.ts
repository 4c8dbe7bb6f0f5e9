import type { Need } from "../../shared/tooling.ts";
import { fromWrangler } from "../toolchain.ts";
import type { LoadedWorker } from "./load.ts";
import { placeOf } from "./place.ts";

/** All that its configuration puts in a Worker's `env`, by name. */
export function bindingsOf({ config }: LoadedWorker): object {
  return fromWrangler("wrangler").unstable_convertConfigBindingsToStartWorkerBindings(config) ?? {};
}

/** What a Worker needs under these variables, and has neither among them nor as a binding. */
export function unmetNeeds(worker: LoadedWorker, vars: Record<string, unknown>): Need[] {
  const bindings = bindingsOf(worker);
  const applies = ({ optional, when = {} }: Need): boolean =>
    !optional && Object.entries(when).every(([name, value]) => vars[name] === value);
  const met = ({ kind, name }: Need): boolean =>
    kind === "binding" ? name in bindings && !(name in vars) : (vars[name] ?? "") !== "";
  const unmet = (worker.served?.needs ?? []).filter((need) => applies(need) && !met(need));
  return [...new Map(unmet.map((need) => [need.name, need])).values()];
}

/** Where the configuration takes a variable or a binding. */
export function placeInConfig(worker: LoadedWorker, { kind }: Need): string {
  return placeOf(worker.config.configPath!, worker.name, kind === "binding" ? undefined : "vars");
}
