import { relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { quote } from "shlex";
import type { Project } from "../project/config.ts";
import { settingsOf, workersUsing } from "./find-upstreams.ts";
import type { Found } from "./find-upstreams.ts";
import { readLock, writeLock } from "./lock-file.ts";
import { liveOffer, savedOffer } from "./offer.ts";
import { leftOut, oneLine, report, usageOf } from "./report.ts";
import { updateLock } from "./update.ts";
import type { Choices } from "./update.ts";

export interface PinOptions extends Choices {
  check?: boolean;
  from?: string;
  header?: Headers;
  worker?: string;
}

/** Pins or checks one upstream, and prints the outcome. False if a check found drift. */
export async function pinUpstream(
  project: Project,
  { upstream, lockPath }: Found,
  options: PinOptions,
): Promise<boolean> {
  const { name } = upstream.options;
  const file = relative(project.root, lockPath);
  const old = await readLock(lockPath);
  if (!old && options.check)
    throw new Error(`${file} is missing. Run: toolmask pin ${quote(name)}`);
  const users = await workersUsing(project, lockPath);
  const vars = settingsOf(project, users, options.worker);
  const offer = options.from
    ? savedOffer(options.from)
    : await liveOffer(project.root, upstream, vars, options.header);
  // A lock with no tools is a placeholder, and has nothing to compare with.
  const last = old && (Object.keys(old.tools).length > 0 || old.pending) ? old : undefined;
  const { lock, changes } = updateLock(last, offer, options);

  const drifted = changes.length > 0;
  const lines = last && drifted ? report(changes, await usageOf(project, users, name)) : [];
  const count = `${Object.keys(lock.tools).length} of ${offer.tools.size} tools`;
  let outcome = drifted ? `has drifted from ${file}` : `matches ${file}`;
  if (!options.check && !isDeepStrictEqual(lock, old)) {
    writeLock(lockPath, lock);
    outcome = `pinned in ${file} (${count})`;
  }
  if (lock.pending) {
    lines.push(
      oneLine(`  Not served until accepted: ${lock.pending.join(", ")}`),
      `  To serve one: toolmask pin ${quote(name)} --accept <name>`,
    );
  }
  lines.push(...leftOut(offer));
  console.log([`${name} ${outcome}`, ...lines].join("\n"));
  return !(options.check && drifted);
}
