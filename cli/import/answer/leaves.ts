import { joinPath } from "../../../shared/tooling.ts";
import { isWithheld } from "../sensitive.ts";
import { singular, snake } from "../text.ts";
import { ID, NAMES, PAYLOAD, PEOPLE_AND_TAGS, REFERENCE } from "./roles.ts";
import { isRows, isSingle } from "./value.ts";
import type { Value } from "./value.ts";

const MAX_DEPTH = 6;
const MAX_OBJECTS = 200;

/** An object in an answer. */
export interface Group {
  path: string[];
  /** The values on the way to it, after the answer itself. */
  chain: Value[];
  value: Value;
  /** 0 for what the answer is about, 1 for what that holds or refers to, and so on. */
  level: number;
  /** Its fields that identify it. */
  ids: string[];
  /** The field that people call it by. */
  label?: string;
}

/** An innermost field. */
export interface Leaf {
  path: string[];
  /** Its own name in snake_case. */
  name: string;
  value: Value;
  group: Group;
}

export interface Leaves {
  all: Leaf[];
  /** The dotted paths of those that look sensitive, which are not in `all`. */
  withheld: string[];
}

export const isId = ({ group, path }: Leaf): boolean => group.ids.includes(path.at(-1)!);
export const isLabel = ({ group, path }: Leaf): boolean => group.label === path.at(-1);
export const isEntity = ({ ids, label }: Group): boolean => ids.length > 0 || label !== undefined;

function groupOf(
  path: string[],
  chain: Value[],
  value: Value,
  level: number,
  topic: string[],
): Group {
  const names = [...value.members()]
    .filter(([name, one]) => isSingle(one) && !isWithheld(name, one, [...topic, ...path]))
    .map(([name]) => name);
  const nouns = [...topic, snake(path.at(-1) ?? "")].map(singular);
  const plain = names.filter((name) => ID.test(snake(name)));
  const ofNoun = (name: string): boolean =>
    REFERENCE.test(snake(name)) && nouns.includes(snake(name).replace(REFERENCE, ""));
  const labels = NAMES.flatMap((label) => names.filter((name) => snake(name) === label));
  const ids = plain.length > 0 ? plain : names.filter(ofNoun);
  return { path, chain, value, level, ids, label: labels[0] };
}

/** Whether a member is what its parent exists to carry, as a series is beside its symbol. */
function isCarried(parent: Group, name: string, topic: string[]): boolean {
  if (parent.level > 0) return false;
  const members = parent.value.members();
  const isRow = parent.value.wrappers.length > 0;
  const isTag = PEOPLE_AND_TAGS.test(snake(name));
  if (!isEntity(parent)) return !(isRow && isTag && [...members.values()].some(isSingle));
  if (PAYLOAD.test(snake(name))) return true;
  const lists = [...members.values()].filter(isRows);
  if (isRow || isTag || parent.path.length > 0 || !lists.includes(members.get(name)!)) return false;
  return (lists.length === 1 && members.size <= 6) || snake(name) === topic.at(-1);
}

/** The fields of an answer, shallowest first. `topic` has the words of the operation's path. */
export function leavesOf(root: Value, topic: string[]): Leaves {
  const found: Leaves = { all: [], withheld: [] };
  const groups = [groupOf([], [], root, 0, topic)];
  // The loop also visits the groups that it adds.
  for (const group of groups) {
    const members = group.value.members();
    for (const [name, value] of members) {
      const path = [...group.path, name];
      // A webhook's URL holds its token.
      const holdsToken = name === "url" && members.has("token");
      if (holdsToken || isWithheld(name, value, [...topic, ...group.path])) {
        if (group.level < 2) found.withheld.push(joinPath(path));
      } else if (value.type !== "object") {
        found.all.push({ path, name: snake(name), value, group });
      } else if (path.length < MAX_DEPTH && groups.length < MAX_OBJECTS) {
        const level = isCarried(group, name, topic) ? 0 : group.level + 1;
        if (level > 3 || repeats(group, name)) continue;
        groups.push(groupOf(path, [...group.chain, value], value, level, topic));
      }
    }
  }
  return found;
}

/** A schema that holds itself, as a folder has a parent, is followed once. */
const repeats = ({ path }: Group, name: string): boolean =>
  path.includes(name) && !PAYLOAD.test(name);
