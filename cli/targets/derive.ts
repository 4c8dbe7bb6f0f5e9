import type { Unstable_RawConfig as RawConfig } from "wrangler";
import { KEYS_VARIABLE } from "../../shared/tooling.ts";
import { defaultsFor } from "../deploy/defaults.ts";
import type { Project, Worker } from "../project/config.ts";
import { keysIn } from "../project/keys.ts";
import { SETTINGS_FILE } from "../project/settings.ts";
import type { Derived } from "./derived.ts";
import { renameReferences } from "./references.ts";
import { bindingOf, namesOf, separate, STORES } from "./stores.ts";
import type { Entry } from "./stores.ts";
import { keyVariable, placeInTarget } from "./targets.ts";
import type { Target } from "./targets.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Settings that an environment takes from the top level, and that name nothing in an account. */
const INHERITED = words(`compatibility_date compatibility_flags main find_additional_modules
  preserve_file_names base_dir workers_dev preview_urls tsconfig jsx_factory jsx_fragment limits
  rules build no_bundle minify keep_names logpush upload_source_maps placement assets observability
  access cache compliance_region python_modules triggers exports`);
/** Top-level settings that reach every Worker, and that `KNOWN` lacks. */
const INHERITED_UNKNOWN = words("logfwdr addresses site wasm_modules text_blobs data_blobs");
/** An allow-list, so that a new kind of binding is never shared by accident. */
const KNOWN = new Set([
  ...INHERITED,
  ...Object.keys(STORES),
  ...words(`name account_id route routes vars define secrets migrations services durable_objects
    workflows tail_consumers streaming_tail_consumers queues ai browser images media
    version_metadata worker_loaders send_email`),
]);

function inseparable(config: Entry, { config: { triggers, exports } }: Worker): string[] {
  return [
    ...Object.keys(config).filter((key) => !KNOWN.has(key)),
    ...(triggers.events?.length ? ["triggers.events"] : []),
    ...(/"(transferred_to|transfer_from|workflow)"/.test(JSON.stringify(exports ?? {}))
      ? ["a transfer or a Workflow in exports"]
      : []),
  ];
}

function separateStores(target: Target, derived: Derived, account?: string): void {
  const { worker, config, claims, problems } = derived;
  const { ids = {} } = target.workers[worker.name] ?? {};
  const place = placeInTarget(target, worker.name, "ids");
  const unused = new Set(Object.keys(ids));
  for (const [key, store] of Object.entries(STORES)) {
    config[key] = (config[key] as Entry[] | undefined)?.map((entry) => {
      const binding = bindingOf(entry);
      const own = separate(entry, store, target.suffix, ids[binding]);
      const names = namesOf(own, store);
      unused.delete(binding);
      if (names.length === 0 && !store.automatic) {
        problems.push(`needs its own ${store.kind}. Add ${binding} = "<${store.id}>" to ${place}.`);
      }
      claims.push(...names.map((name) => ({ kind: store.kind, name, account })));
      return own;
    });
  }
  for (const binding of unused) problems.push(`has no store ${binding}. Remove it from ${place}.`);
}

function deriveWorker(project: Project, raw: RawConfig, target: Target, worker: Worker): Derived {
  const settings = target.workers[worker.name] ?? {};
  const inherited = Object.entries(raw).filter(
    ([key]) => INHERITED.includes(key) || INHERITED_UNKNOWN.includes(key),
  );
  const source: Entry = { ...Object.fromEntries(inherited), ...raw.env?.[worker.name] };
  const account = target.account_id ?? worker.config.account_id;
  const name = worker.service + target.suffix;
  const { [KEYS_VARIABLE]: _, ...vars } = worker.config.vars;
  const keys = keyVariable(target, worker.name);
  const derived: Derived = {
    worker,
    config: {
      ...source,
      ...defaultsFor(worker),
      name,
      account_id: account,
      route: undefined,
      routes: settings.routes,
      workers_dev: settings.workers_dev ?? source.workers_dev,
      vars: { ...vars, ...target.vars, ...settings.vars, ...keys },
    },
    claims: [
      { kind: "Worker", name, account },
      ...patternsOf(target, worker).map((name) => ({ kind: "route", name: bareRoute(name) })),
      ...keysIn(`${worker.name} in target ${target.name} of ${SETTINGS_FILE}`, keys).map(
        ({ sha256 }) => ({ kind: "key", name: sha256 }),
      ),
    ],
    problems: inseparable(source, worker).map(
      (key) => `uses ${key}, which toolmask cannot keep apart between targets.`,
    ),
  };
  // With its routes merely dropped, the Worker would appear on workers.dev.
  if ((worker.config.route ?? worker.config.routes?.length) && !settings.routes) {
    const place = placeInTarget(target, worker.name);
    derived.problems.push(`has routes, which no target inherits. Set routes in ${place}.`);
  }
  if (name.length > 63) derived.problems.push(`would be named ${name}, over 63 characters.`);
  renameReferences(project, target, derived, account);
  separateStores(target, derived, account);
  return derived;
}

export function patternsOf(target: Target, worker: Worker): string[] {
  const { routes = [] } = target.workers[worker.name] ?? {};
  return routes.map((route) => (typeof route === "string" ? route : route.pattern));
}

/** So that a custom domain and a route for the whole of that host count as the same. */
const bareRoute = (pattern: string): string => pattern.replace(/^https?:\/\/|\/?\*?$/g, "");

/** Bindings that share a store in wrangler.toml must share one in the target, or data would split. */
function checkSplitStores(target: Target, all: Derived[]): void {
  for (const [key, store] of Object.entries(STORES)) {
    const bindings = all.flatMap((derived) =>
      ((derived.config[key] ?? []) as Entry[]).map((entry, index) => ({
        derived,
        label: `${bindingOf(entry)} of ${derived.worker.name}`,
        before: namesOf(
          (derived.worker.config as never as Record<string, Entry[]>)[key]![index]!,
          store,
        ),
        after: namesOf(entry, store)[0],
      })),
    );
    for (const one of bindings) {
      const other = bindings.find(
        (other) =>
          other !== one &&
          other.before.some((name) => one.before.includes(name)) &&
          (one.after === undefined || one.after !== other.after),
      );
      if (!other) continue;
      const place = placeInTarget(target, one.derived.worker.name, "ids");
      one.derived.problems.push(
        `would split a ${store.kind}: ${one.label} and ${other.label} share it. Give both the same id, as in ${place}.`,
      );
    }
  }
}

/** Every Worker's configuration in a target. */
export function derive(project: Project, raw: RawConfig, target: Target): Derived[] {
  const all = project.workers.map((worker) => deriveWorker(project, raw, target, worker));
  checkSplitStores(target, all);
  return all;
}
