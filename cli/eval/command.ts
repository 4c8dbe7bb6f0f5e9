import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { resolveModel } from "../../shared/tooling.ts";
import type { Pack, PackFile } from "../../shared/tooling.ts";
import { explain } from "../explain.ts";
import { findConfig, rootOf } from "../project/find-config.ts";
import { fileJournal } from "./journal.ts";
import { junit } from "./junit.ts";
import type { Local } from "./local.ts";
import type { Model } from "./model.ts";
import type { EvalOptions } from "./options.ts";
import { findPacks } from "./packs.ts";
import { planEvals } from "./plan.ts";
import { digest, runEvals } from "./run.ts";
import type { RunOptions } from "./run.ts";
import { summarise } from "./summary.ts";
import type { Target } from "./target.ts";
import { reportText } from "./text.ts";
import type { Upstream } from "./upstream.ts";

const EXIT_CODES = { passed: 0, failed: 1, incomplete: 3 };

function variable(name: string): string {
  return name.toUpperCase().replaceAll("-", "_");
}

/** Each provider has variables of its own, so that no key goes to another's address. */
async function modelFrom(name: string): Promise<Model> {
  const prefix = variable(name.split(":")[0]!);
  const key = process.env[`${prefix}_API_KEY`]?.trim();
  const baseUrl = process.env[`${prefix}_BASE_URL`]?.trim();
  const model = await resolveModel({ model: name, key, baseUrl }).catch((error: unknown) => {
    const advice = explain(error).includes("needs")
      ? ` It reads ${prefix}_API_KEY and ${prefix}_BASE_URL.`
      : "";
    throw new Error(explain(error) + advice);
  });
  // It is optional, so its absence should end the run here, and not fail each trial.
  await import("ai");
  return { name, model, key, fingerprint: baseUrl };
}

function remote(url: URL, keyVariable: string): Target {
  const key = process.env[keyVariable]?.trim();
  return { url, headers: bearerHeader(key), fingerprint: digest(url.href, key) };
}

function bearerHeader(key?: string): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

function upstreamOf({
  upstream: url,
  upstreamHeader = new Headers(),
}: EvalOptions): Upstream | undefined {
  const key = process.env.TOOLMASK_UPSTREAM_KEY?.trim();
  return url && { url, headers: { ...bearerHeader(key), ...Object.fromEntries(upstreamHeader) } };
}

function contents({ cases, tasks = [] }: Pack): string {
  const counts = Object.entries({ cases, tasks }).filter(([, list]) => list.length > 0);
  return counts.map(([name, list]) => `${list.length} ${name}`).join(" and ");
}

function withHeaders(target: Target, given?: Headers): Target {
  const headers = Object.fromEntries(given ?? []);
  return {
    ...target,
    headers: { ...target.headers, ...headers },
    fingerprint: digest(target.fingerprint, headers),
  };
}

function progressLines(): RunOptions["progress"] {
  let [wrong, unscored, printedAt] = [0, 0, -Infinity];
  return (done, total, { score }) => {
    if (!score) unscored++;
    else if (!score.pass) wrong++;
    if (done < total && performance.now() - printedAt < 2000) return;
    printedAt = performance.now();
    console.error(`${done} of ${total} trials: ${wrong} wrong, ${unscored} not scored`);
  };
}

/** The SDK would repeat each warning with every request. */
function warnOnce(): void {
  const seen = new Set<string>();
  globalThis.AI_SDK_LOG_WARNINGS = ({ warnings, model }) => {
    for (const warning of warnings) {
      const line = `warning: ${model}: ${JSON.stringify(warning)}`;
      if (!seen.has(line)) console.error(line);
      seen.add(line);
    }
  };
}

function save(path: string | undefined, text: () => string): void {
  if (path === undefined) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text());
}

export async function evalCommand(names: string[], options: EvalOptions): Promise<void> {
  if (!options.registry) return evaluate(findPacks(rootOf(options), names), options);
  const { withRegistry } = await import("../registry/remote.ts");
  const { storedPacks } = await import("../registry/stored-packs.ts");
  await withRegistry(options, async (registry) =>
    evaluate(await storedPacks(registry, names), options),
  );
}

/** A stored pack comes with its target. */
async function evaluate(
  packs: (PackFile & { target?: Target })[],
  options: EvalOptions,
): Promise<void> {
  const { url, against = [], allowWrites, model: modelNames = [] } = options;
  warnOnce();
  const root = rootOf(options);
  const localPacks = url ? [] : packs.filter(({ target }) => !target);
  const models = options.check ? [] : await Promise.all(modelNames.map(modelFrom));
  const judge = options.judge && !options.check ? await modelFrom(options.judge) : undefined;
  const workers = [
    ...localPacks.map(({ pack }) => pack.worker),
    ...against.flatMap(({ place }) => (typeof place === "string" ? place : [])),
  ];
  let local: Local | undefined;
  if (workers.length > 0) {
    const { openLocal } = await import("./local.ts");
    local = await openLocal(findConfig(options.config), [...new Set(workers)], localPacks);
  }
  try {
    const suites = packs.map((one) => {
      const target =
        one.target ??
        (url ? remote(url, "TOOLMASK_KEY") : local!.target(one.pack.worker, one.pack.agent));
      return { ...one, target: withHeaders(target, options.header) };
    });
    const rivals = against.map(({ name, place }) => ({
      name,
      target:
        typeof place === "string"
          ? local!.target(place)
          : place && remote(place, `TOOLMASK_KEY_${variable(name)}`),
    }));
    if (options.check) {
      await planEvals(suites, rivals, allowWrites);
      return console.log(
        packs.map(({ file, pack }) => `${file}: ${contents(pack)} fit the tools`).join("\n"),
      );
    }

    const run = digest(
      packs.map(({ file }) => file),
      modelNames,
      against,
      url,
    ).slice(0, 16);
    const { repeats, concurrency, retries, resume = false } = options;
    const journal = fileJournal(join(root, ".toolmask", "evals", `${run}.jsonl`), resume);
    const trials = await runEvals({
      suites,
      rivals,
      models,
      judge,
      allowWrites,
      upstream: upstreamOf(options),
      repeats,
      concurrency,
      retries,
      journal,
      progress: progressLines(),
    });
    const report = summarise(trials, options.threshold);
    console.log(reportText(report));
    save(options.json, () => `${JSON.stringify(report, null, 2)}\n`);
    save(options.junit, () => junit(report));
    process.exitCode = EXIT_CODES[report.status];
  } finally {
    await local?.close();
  }
}
