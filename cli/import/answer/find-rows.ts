import { isCursor, isPagingField } from "../../../shared/tooling.ts";
import { singular, snake } from "../text.ts";
import { PAYLOAD } from "./roles.ts";
import { isRows, isSingle } from "./value.ts";
import type { Value } from "./value.ts";

const MAX_DEPTH = 3;
/** These speak of the answer or of its pages, and not of what was asked for. */
const ENVELOPE =
  /^(ok|success|status|code|message|errors?|warnings|object|kind|type|etag|api_version|request_id|took|timed_out|shards|max_score|query|start|end|offset|limit|size|truncated|incomplete_results|is_last|more|has_\w+|(\w+_)?(count|total|ur[il]|href)|total_\w+|(next|prev(ious)?|first|last|self|start|max|odata)(_\w+)?)$/;

/** The list that an answer exists to carry. */
export interface Rows {
  path: string[];
  value: Value;
  /** The values beside it and around it, by their paths. */
  beside: [path: string[], value: Value][];
  /** Those of them that are data too, which a collection would leave out. */
  others: string[];
}

const isEnvelope = (name: string): boolean =>
  ENVELOPE.test(snake(name)) || isPagingField(name) || isCursor(name, "any", true);

function mainMember(members: [string, Value][], topic: string[]): [string, Value] | undefined {
  const data = members.filter(([name, one]) => isRows(one) || !isEnvelope(name));
  const lists = data.filter(
    ([name, one]) => isRows(one) && !/^_?(links|errors|warnings)$/.test(name),
  );
  const nouns = topic.map(singular);
  const isAsked = (name: string): boolean => nouns.includes(singular(snake(name).split("_")[0]!));
  return (
    lists.find(([name]) => PAYLOAD.test(snake(name))) ??
    (lists.length === 1 ? lists[0] : lists.find(([name]) => isAsked(name))) ??
    (data.length === 1 && data[0]![1].type === "object" ? data[0] : undefined)
  );
}

function around(path: string[], [name, value]: [string, Value]): Rows["beside"] {
  const here = [...path, name];
  if (isSingle(value)) return [[here, value]];
  if (value.wrappers.length > 0 || !isEnvelope(name) || here.length > MAX_DEPTH) return [];
  return [...value.members()].flatMap((member) => around(here, member));
}

export function findRows(value: Value, topic: string[], path: string[] = []): Rows | undefined {
  if (isRows(value)) return { path, value, beside: [], others: [] };
  if (value.type !== "object" || value.wrappers.length > 0 || path.length >= MAX_DEPTH)
    return undefined;
  const members = [...value.members()];
  // It is one record, whatever lists it holds.
  if (["id", "state"].some((name) => value.members().has(name))) return undefined;
  const main = mainMember(members, topic);
  const rows = main && findRows(main[1], topic, [...path, main[0]]);
  if (!rows) return undefined;
  const rest = members.filter((member) => member !== main);
  const others = rest.map(([name]) => name).filter((name) => !isEnvelope(name));
  return {
    ...rows,
    beside: [...rows.beside, ...rest.flatMap((member) => around(path, member))],
    others: [...others, ...rows.others],
  };
}
