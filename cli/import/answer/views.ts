import { snake } from "../text.ts";
import { isEntity, isId, isLabel } from "./leaves.ts";
import type { Group, Leaf } from "./leaves.ts";
import {
  AMOUNT,
  KEY_TIME,
  KIND,
  NAMES,
  NOISE,
  PAYLOAD,
  PEOPLE_AND_TAGS,
  PROSE,
  REFERENCE,
  STATE,
  WHEN,
} from "./roles.ts";
import { holdsProse, isSingle, isTime } from "./value.ts";

/** The fields that the model may receive, and those of them that it gets unasked. */
export interface View {
  allowed: Leaf[];
  shown: Leaf[];
}

const RECORD = { allowed: 90, shown: 12, shownInList: 8, references: 6, nested: 12 };
const ROW = { allowed: 50, shown: 5, shownOfSeries: 8, references: 3, nested: 6 };

const isOwn = ({ group }: Leaf): boolean => group.level === 0;
const isNoise = ({ name }: Leaf): boolean => NOISE.test(name);
const isHandle = (leaf: Leaf): boolean => isId(leaf) || isLabel(leaf);
const named = (pattern: RegExp) => (leaf: Leaf) => pattern.test(leaf.name);
const groupName = ({ group }: Leaf): string => snake(group.path.at(-1) ?? "");
const byGroup = (leaves: Leaf[]): Leaf[][] => [
  ...Map.groupBy(leaves, ({ group }) => group).values(),
];

/** The one field that says which record another refers to. */
export const isReference = (leaf: Leaf): boolean =>
  !isOwn(leaf) && leaf.path.at(-1) === (leaf.group.label ?? leaf.group.ids[0]);

/** Those of `all` that are in `some`, with what identifies an object before its other fields. */
function inOrder(all: Leaf[], some: Leaf[]): Leaf[] {
  const rank = (leaf: Leaf): number =>
    [isId(leaf), isLabel(leaf), STATE.test(leaf.name), true].indexOf(true);
  return byGroup(all.filter((leaf) => some.includes(leaf))).flatMap((leaves) =>
    leaves.toSorted((a, b) => rank(a) - rank(b)),
  );
}

/** Adds each batch that there is room for. */
function within(most: number, first: Leaf[], batches: Leaf[][]): Leaf[] {
  const kept = new Set(first);
  for (const batch of batches) {
    const added = batch.filter((leaf) => !kept.has(leaf));
    if (kept.size + added.length <= most) for (const leaf of added) kept.add(leaf);
  }
  return [...kept];
}

/** How little a plain field says, of one record or of a row among many. */
function dullness({ name, value, group }: Leaf, inRow: boolean): number {
  if (KIND.test(name) || NAMES.includes(name)) return 0;
  if (value.type === "boolean") return 5;
  if (value.wrappers.includes("map")) return 6;
  if (isTime(value)) return isEntity(group) && (inRow || !KEY_TIME.test(name)) ? 4 : 1;
  return REFERENCE.test(name) ? 3 : 2;
}

/** Fills a view with plain fields. */
function filled(most: number, first: Leaf[], others: Leaf[], inRow: boolean): Leaf[] {
  const batches = others
    .filter((leaf) => !isNoise(leaf) && leaf.value.type !== "open")
    .toSorted((a, b) => dullness(a, inRow) - dullness(b, inRow))
    .map((leaf) => [leaf]);
  const view = within(most, first, batches);
  return view.length > 0 ? view : others.slice(0, most);
}

/** What the records themselves refer to, with people and tags first. */
function references(all: Leaf[]): Leaf[] {
  const found = all.filter((leaf) => leaf.group.level === 1 && isReference(leaf));
  const names = found.map(groupName);
  const rank = (leaf: Leaf): number => Number(!PEOPLE_AND_TAGS.test(groupName(leaf)));
  return found
    .filter((leaf) => !names.includes(`${groupName(leaf)}s`))
    .toSorted((a, b) => rank(a) - rank(b));
}

/** Text that is one step down, as a commit's message is. */
const innerProse = (all: Leaf[]): Leaf[] =>
  all.filter((leaf) => leaf.group.level === 1 && !isEntity(leaf.group) && PROSE.test(leaf.name));

const isInList = ({ chain }: Group): boolean => chain.some((one) => one.wrappers.length > 0);

function essentials(own: Leaf[]): Leaf[] {
  const { group } = own[0]!;
  const known = [STATE, PROSE, AMOUNT, WHEN, PAYLOAD, PEOPLE_AND_TAGS];
  const carried = (leaf: Leaf): boolean => !isEntity(group) && !isSingle(leaf.value);
  const first = own.filter(
    (leaf) => isHandle(leaf) || carried(leaf) || known.some((pattern) => pattern.test(leaf.name)),
  );
  return filled(isInList(group) ? RECORD.shownInList : RECORD.shown, first, own, false);
}

/** For an answer that is read whole. */
export function recordView(all: Leaf[]): View {
  const groups = byGroup(all.filter(isOwn));
  const [core = [], ...others] = groups.map(essentials);
  const extras = [...references(all).slice(0, RECORD.references), ...innerProse(all).slice(0, 2)];
  const chosen = within(RECORD.allowed, [...core, ...(others[0] ?? []), ...extras], others);
  const shown = chosen.length > 0 ? chosen : all.slice(0, RECORD.shown);
  const near = all.filter((leaf) => leaf.group.level === 1 && !isNoise(leaf));
  const far = all.filter((leaf) => leaf.group.level > 1 && !isNoise(leaf));
  const allowed = within(
    RECORD.allowed,
    [...shown, ...(groups[0] ?? [])],
    [
      ...groups,
      ...byGroup(near.filter((leaf) => isId(leaf) || NAMES.includes(leaf.name))),
      // A large record that is only referred to has an operation of its own.
      ...byGroup(near)
        .filter((part) => part.length <= RECORD.nested || !isEntity(part[0]!.group))
        .toSorted((a, b) => a.length - b.length),
      ...byGroup(far.filter((leaf) => isHandle(leaf) || !isEntity(leaf.group))),
    ],
  );
  return { allowed: inOrder(all, allowed), shown: inOrder(all, shown) };
}

/** For the rows of a list, where each shown field is paid for many times. */
export function rowView(all: Leaf[]): View {
  const own = all.filter(isOwn);
  const ids = own
    .filter(isId)
    .toSorted((a, b) => Number(b.name === "id") - Number(a.name === "id"));
  // People and paths use a number, where a record has both.
  const id = ids.find(({ name }) => name === "number" && own.some(isLabel)) ?? ids[0];
  const label = own.find(isLabel);
  const untitled = (leaves: Leaf[]): Leaf[] => (label ? [] : leaves.slice(0, 1));
  const first = [
    ...[id, label].filter((leaf) => leaf !== undefined),
    ...own.filter(named(STATE)).slice(0, 1),
    ...untitled(own.filter(named(KIND))),
    ...own.filter(named(AMOUNT)).slice(0, 3),
    ...[...own, ...references(all)]
      .filter((leaf) => PEOPLE_AND_TAGS.test(isOwn(leaf) ? leaf.name : groupName(leaf)))
      .slice(0, ROW.references),
    ...untitled(own.filter(named(WHEN))),
    ...untitled([...own.filter(named(PROSE)), ...innerProse(all)]),
  ];
  const isSeries = !id && !label;
  const most = isSeries ? ROW.shownOfSeries : ROW.shown;
  const isExtra = ({ name, value }: Leaf): boolean => PROSE.test(name) || value.type === "boolean";
  const spare = own.filter((leaf) => !isId(leaf) && !(id && label && isExtra(leaf)));
  const chosen = filled(!isSeries && first.length >= most - 1 ? 0 : most, first, spare, true);
  const ordered = isSeries ? all.filter((leaf) => chosen.includes(leaf)) : chosen;
  const shown = ordered.length > 0 ? ordered : all.slice(0, most);

  const near = all.filter((leaf) => leaf.group.level === 1 && !isNoise(leaf));
  const parts = byGroup(all.filter((leaf) => !isEntity(leaf.group) && !isNoise(leaf)));
  const allowed = within(
    ROW.allowed,
    [...shown, ...(byGroup(own)[0] ?? [])],
    [
      ...byGroup(own),
      ...byGroup(near.filter(isReference)),
      ...byGroup(near.filter((leaf) => leaf.name === "id" && !isInList(leaf.group))),
      ...parts.filter((part) => part.length <= ROW.nested && part[0]!.group.level < 3),
    ],
  );
  return { allowed: [...new Set([...shown, ...inOrder(all, allowed)])], shown };
}

/** What names the thing that a write made, or nothing if no field does. */
export function madeBy(all: Leaf[]): Leaf[] {
  const own = all.filter((leaf) => isOwn(leaf) && leaf.value.type !== "open");
  const first = own.find(isHandle)?.group;
  const here = own.filter(({ group }) => group === first);
  const found = [here.filter(isId), own.filter(named(REFERENCE)).slice(0, 3), here.filter(isLabel)];
  return found.find((leaves) => leaves.length > 0) ?? [];
}

/** For a write: ids, statuses and links, and on request the other fields that can hold no sentence. */
export function writeView(all: Leaf[]): View {
  const made = madeBy(all);
  const own = all.filter((leaf) => leaf.group.path.length === 0 || leaf.group === made[0]?.group);
  const facts = own.filter((leaf) => !holdsProse(leaf.value) && !isNoise(leaf));
  const first = [...made, ...own.filter((leaf) => isReceipt(leaf) && isSingle(leaf.value))];
  const shown = first.length > 0 ? first : facts.slice(0, RECORD.shown);
  return { allowed: inOrder(all, [...shown, ...facts]), shown: inOrder(all, shown) };
}

/** The service sets these, so no outsider's words are in them. */
export const isReceipt = ({ name }: Leaf): boolean =>
  /^(id|number|sha|status|state|html_url)$/.test(name);
