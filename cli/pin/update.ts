import type { Difference, LockedTool } from "../../shared/tooling.ts";
import { differences } from "../../shared/tooling.ts";
import type { LockFile } from "./lock-file.ts";
import { holdBack } from "./new-arguments.ts";
import type { Offer } from "./offer.ts";

export interface Choices {
  accept?: string[];
  acceptAll?: boolean;
  tool?: string[];
}

export interface Change {
  /** None for the server as a whole. */
  tool?: string;
  text: string;
  breaking: boolean;
  values?: Pick<Difference, "before" | "after">;
}

/** The next lock file, and how it and the offer differ from the last. A first pin takes all. */
export function updateLock(
  old: LockFile | undefined,
  offer: Offer,
  { accept = [], acceptAll = !old, tool: chosen }: Choices = {},
): { lock: LockFile; changes: Change[] } {
  const offered = (name: string): boolean => offer.tools.has(name);
  const missing = chosen?.find((name) => !offered(name));
  if (missing !== undefined) {
    throw new Error(`It has no tool "${missing}". It has: ${[...offer.tools.keys()].join(", ")}.`);
  }
  const listed = chosen ?? old?.only;
  const only = listed && [...new Set([...listed, ...accept.filter(offered)])];
  const pinned = new Map(Object.entries(old?.tools ?? {}));
  const tools = new Map<string, LockedTool>();
  const pending: string[] = [];
  const changes: Change[] = [];
  const unused = new Set(accept);
  const accepts = (name: string): boolean => {
    unused.delete(name);
    return acceptAll || accept.includes(name);
  };

  for (const tool of new Set([...pinned.keys(), ...offer.tools.keys()])) {
    const [before, after] = [pinned.get(tool), offer.tools.get(tool)];
    const note = (text: string, breaking = false): void =>
      void changes.push({ tool, text, breaking });
    const noteNew = (name: string, what: string, accepted: boolean, required = false): void => {
      if (accepted) return note(`${what}, accepted`, required);
      pending.push(name);
      // A required argument fails every call for as long as it is held back.
      if (required || !old?.pending?.includes(name)) note(`${what}, not accepted`, required);
    };
    // No object can hold this name by assignment, and no mask could have it.
    if (tool === "__proto__") continue;
    if (!after || (only && !only.includes(tool))) {
      if (before) note(after ? "no longer pinned" : "removed", true);
    } else if (!before) {
      const accepted = accepts(tool) || Boolean(chosen);
      if (accepted) tools.set(tool, after);
      noteNew(tool, "new tool", accepted);
    } else {
      const { schema, added } = holdBack(before.inputSchema, after.inputSchema, (path) =>
        accepts(`${tool}.${path}`),
      );
      for (const { path, required, accepted } of added) {
        const what = `new ${required ? "required " : ""}argument ${path}`;
        noteNew(`${tool}.${path}`, what, accepted, required);
      }
      const next = { ...after, inputSchema: schema };
      const changed = differences(before, next);
      tools.set(tool, changed.length > 0 ? next : before);
      for (const { path, breaking, ...values } of changed)
        changes.push({ tool, text: path.join("."), breaking, values });
    }
  }
  for (const name of unused) {
    const waiting = pending.length > 0 ? ` Waiting: ${pending.join(", ")}.` : "";
    throw new Error(`"${name}" is no new tool or argument.${waiting}`);
  }
  const sessions = offer.sessions ?? old?.sessions ?? false;
  if (old && sessions !== (old.sessions ?? false)) {
    changes.push({
      text: `${sessions ? "now has" : "no longer has"} sessions`,
      breaking: sessions,
    });
  }
  const lock: LockFile = {
    format: 1,
    ...(sessions && { sessions }),
    ...((offer.resources ? offer.resources.length > 0 : old?.resources) && { resources: true }),
    ...(only && { only }),
    ...(pending.length > 0 && { pending }),
    tools: Object.fromEntries(tools),
  };
  return { lock, changes };
}
