import type { Finding } from "../../../shared/tooling.ts";
import type { LoadedWorker } from "../../project/load.ts";
import { bindingOf, STORES } from "../../targets/stores.ts";
import type { Entry } from "../../targets/stores.ts";
import { findingsAbout } from "../needs.ts";
import type { Deployment } from "../needs.ts";

/** Each binding whose id is still a placeholder such as `<id>`, which local runs accept. */
export function placeholderFindings(
  worker: LoadedWorker,
  { secrets, target }: Deployment,
): Finding[] {
  // A dry run needs no account, and so no store yet.
  const level = target || secrets ? "error" : "warning";
  return Object.entries(STORES).flatMap(([key, { kind, id }]) => {
    const entries = (worker.config[key as keyof typeof worker.config] ?? []) as Entry[];
    const how = key === "hyperdrive" ? " with `wrangler hyperdrive create`" : "";
    return entries
      .filter((entry) => /^<.*>$/.test(String(entry[id])))
      .map((entry) =>
        findingsAbout(worker)(
          level,
          `The ${id} of its binding ${bindingOf(entry)} is a placeholder.`,
          `Create the ${kind}${how}, and put in its ${id}.`,
        ),
      );
  });
}
