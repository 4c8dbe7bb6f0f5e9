import type { D1Database } from "@cloudflare/workers-types";
import type * as v from "valibot";
import { Policy } from "../check/policy.ts";
import type { CallSource } from "../mask/call.ts";
import { invalid } from "../mask/errors.ts";
import { binding, readSetting } from "../mask/setting.ts";
import { check, problemText } from "../schema/shape.ts";
import type { RegistrySlot } from "../server/site.ts";
import { refOf } from "./catalog.ts";
import { gateway } from "./gateway.ts";
import { Refused } from "./records.ts";
import { Store } from "./store.ts";

type Stated = NonNullable<v.InferInput<typeof Policy>["workers"]>;

export interface RegistryOptions {
  /** The D1 binding. Default: "REGISTRY". */
  binding?: string;
  /** Which changes wait for a second person. Default: those to a private, egress or writing toolset. */
  approval?: "sensitive" | "always" | "never";
  /** As the `[check]` table of toolmask.toml. `agents` is by agent, with "*" for the others. */
  check?: Omit<v.InferInput<typeof Policy>, "workers" | "agents"> & { agents?: Stated };
}

/** Makes a Worker a gateway: it serves toolsets from the registry, in place of its masks. */
export function registry(options: RegistryOptions = {}): RegistrySlot {
  const { approval = "sensitive", check: { agents, ...rules } = {} } = options;
  if (!["sensitive", "always", "never"].includes(approval))
    invalid("registry", '`approval` must be "sensitive", "always" or "never".');
  // To the rules, an agent's toolset is one Worker.
  const { value: policy, problems } = check(Policy, { ...rules, workers: agents });
  if (problems) invalid("registry", `\`check\`: ${problems.map(problemText).join("; ")}`);
  const database = binding<D1Database>(options.binding ?? "REGISTRY");
  const storeOf = ({ env }: CallSource): Store => new Store(readSetting(database, env));

  return {
    needs: [database],
    mount(site) {
      const deployed = new Map(site.masks.map((mask) => [refOf(mask), mask]));
      let recorded = false;
      return {
        agent: gateway(site, deployed, storeOf),
        // Loaded on first use, so that agents' calls never pay for the editors' side.
        page: async (request) => (await import("./workbench/page.ts")).page(request),
        async api(request, source) {
          const [{ api }, { demand }, { recordDeployed }] = await Promise.all([
            import("./api.ts"),
            import("./desk.ts"),
            import("./versions.ts"),
          ]);
          const desk = { site, source, store: storeOf(source), deployed, policy, approval };
          try {
            demand(desk, "read");
            if (!recorded) await recordDeployed(desk);
            recorded = true;
            return await api.fetch(request, desk);
          } catch (error) {
            if (!(error instanceof Refused)) throw error;
            return Response.json(
              { error: { message: error.message, ...error.more } },
              { status: error.status },
            );
          }
        },
      };
    },
  };
}
