import { diffWordsWithSpace } from "diff";
import { canonical } from "../schema/canonical.ts";
import type { RegistryContext } from "./context.ts";
import { argumentsIn, fieldsIn } from "./fields.ts";
import { isReordered, MAX_EDITS } from "./merge.ts";
import { basesOf, refsOf } from "./records.ts";
import type { Definitions, Entry, Revision, Version } from "./records.ts";
import { findVersion, versionFinder } from "./versions.ts";

export interface Words {
  value: string;
  added: boolean;
  removed: boolean;
}

/** One difference as a reviewer reads it. An empty side means that there is none. */
export interface Change {
  section: string;
  label: string;
  before: string;
  after: string;
  words: Words[];
}

type Fact = [label: string, value: unknown];

export function changedWords(before: string, after: string): Words[] {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return parts.map(({ value, added, removed }) => ({ value, added, removed }));
}

function compared(section: string, before: Fact[], after: Fact[]): Change[] {
  const text = (value: unknown): string =>
    typeof value === "string" ? value : (canonical(value) ?? "");
  const [was, now] = [new Map(before), new Map(after)];
  return [...new Set([...now.keys(), ...was.keys()])].flatMap((label) => {
    const [old, next] = [text(was.get(label)), text(now.get(label))];
    if (old === next) return [];
    return { section, label, before: old, after: next, words: changedWords(old, next) };
  });
}

function factsOf({ ref, contract, definition }: Version, definitions: Definitions): Fact[] {
  const { tool } = contract;
  const fields = fieldsIn(contract);
  const under = new Set(basesOf(definition));
  for (const base of under) for (const next of basesOf(definitions[base]!)) under.add(next);
  const options = Object.entries(definition.kind === "deployed" ? {} : definition.spec);
  const told = ["name", "description", fields.length > 0 && "pick"];
  return [
    ["Version", ref],
    ["Name", tool.name],
    ["Description", tool.description],
    ...argumentsIn(tool).map(({ path, type, required, schema }): Fact => {
      const { description, type: _, ...limits } = schema;
      const rest = Object.keys(limits).length > 0 && canonical(limits);
      const lines = [required ? `${type}, required` : type, description, rest];
      return [`Argument ${path}`, lines.filter(Boolean).join("\n")];
    }),
    ...fields.map(({ path, type }): Fact => [`Returns ${path}`, type]),
    ["Reach", [contract.effect, ...contract.labels].join(", ")],
    ["Needs scopes", contract.scopes.join(", ")],
    ["Asks a person", contract.confirms ? "yes" : ""],
    // Fixed values and error prompts show in no list, but reach the upstream and the model.
    ...options
      .filter(([key]) => !told.includes(key))
      .map(([key, value]): Fact => [`Option ${key}`, value]),
    ...[...under].map((base): Fact => {
      const one = definitions[base]!;
      return [`Built on ${base}`, one.kind === "deployed" ? "deployed code" : one];
    }),
  ];
}

export async function versionChanges(
  context: RegistryContext,
  from: string,
  to: string,
): Promise<Change[]> {
  const [before, after] = [await findVersion(context, from), await findVersion(context, to)];
  const definitions = await context.store.definitions([from, to]);
  const section = `Tool ${after.contract.tool.name}`;
  return compared(section, factsOf(before, definitions), factsOf(after, definitions));
}

export async function revisionChanges(
  context: RegistryContext,
  from: Revision | undefined,
  to: Revision,
): Promise<Change[]> {
  const find = await versionFinder(
    context,
    [from ?? to, to].flatMap((one) => refsOf(one.toolset)),
  );
  const definitions = { ...from?.definitions, ...to.definitions };
  const byName = (revision?: Revision): Map<string, Entry> =>
    new Map(revision?.toolset.tools.map((one) => [find(one.use).contract.tool.name, one]));
  const [was, now] = [byName(from), byName(to)];
  // A name to a line, so that "a, b" does not read like two callers.
  const access = ({ toolset }: Partial<Revision> = {}): Fact[] => [
    ["Callers", toolset?.callers.join("\n")],
    ["Scopes", toolset?.scopes.join("\n")],
  ];
  const instructions = (one?: Revision): Fact[] => [["Instructions", one?.toolset.instructions]];
  const order = (tools: Map<string, Entry>): Fact[] => [["Order", [...tools.keys()].join("\n")]];
  const facts = (ref?: string): Fact[] => (ref ? factsOf(find(ref), definitions) : []);
  const share = ({ split }: Partial<Entry>): Fact[] =>
    split ? [["Share", `${split.percent}% of conversations`]] : [];
  // A tried version is compared with what its conversations had, so that only its news shows.
  const splitFacts = (before: Partial<Entry>, after: Partial<Entry>): [Fact[], Fact[]] =>
    after.split
      ? [
          [...share(before), ...facts(before.split?.use ?? before.use)],
          [...share(after), ...facts(after.split.use)],
        ]
      : [[...share(before), ["Version", before.split?.use]], []];
  const toolChanges = (name: string): Change[] => {
    const [before = {}, after = {}]: (Partial<Entry> | undefined)[] = [
      was.get(name),
      now.get(name),
    ];
    const ofSplit = compared(`Tool ${name}`, ...splitFacts(before, after));
    return [
      ...compared(`Tool ${name}`, facts(before.use), facts(after.use)),
      ...ofSplit.map((one) => ({ ...one, label: `Split: ${one.label}` })),
    ];
  };
  const moved = isReordered([...was.keys()], [...now.keys()]);
  return [
    ...compared("Access", access(from), access(to)),
    ...compared("Instructions", instructions(from), instructions(to)),
    ...(moved ? compared("Order", order(was), order(now)) : []),
    ...[...new Set([...now.keys(), ...was.keys()])].flatMap(toolChanges),
  ];
}
