import type { Need } from "../../shared/tooling.ts";
import { fromWrangler } from "../toolchain.ts";
import type { LoadedWorker } from "./load.ts";

/** What a Worker needs under these variables, and has neither among them nor as a binding. */
export function unmetNeeds(worker: LoadedWorker, vars: Record<string, unknown>): Need[] {
  const { unstable_convertConfigBindingsToStartWorkerBindings: bindingsOf } =
    fromWrangler("wrangler");
  const bindings = bindingsOf(worker.config) ?? {};
  const applies = ({ optional, when = {} }: Need): boolean =>
    !optional && Object.entries(when).every(([name, value]) => vars[name] === value);
  const met = ({ kind, name }: Need): boolean =>
    kind === "binding" ? name in bindings && !(name in vars) : (vars[name] ?? "") !== "";
  const unmet = (worker.served?.needs ?? []).filter((need) => applies(need) && !met(need));
  return [...new Map(unmet.map((need) => [need.name, need])).values()];
}

/** Where wrangler.toml takes a variable or a binding. */
export function placeInConfig(worker: LoadedWorker, { kind }: Need): string {
  return `[env.${worker.name}${kind === "binding" ? "" : ".vars"}]`;
}
