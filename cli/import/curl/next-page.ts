import LinkHeader from "http-link-header";
import { isRecord } from "../../../shared/tooling.ts";
import { snake } from "../text.ts";
import type { Pair } from "./read-command.ts";
import type { Sample } from "./read-sample.ts";
import { isPaging } from "./values.ts";

function linkIn(value: unknown, path = ""): string | undefined {
  if (typeof value === "string")
    return /(^|_)next(_|$)/.test(snake(path)) && value.includes("?") ? value : undefined;
  if (!isRecord(value) || path.split(" ").length > 3) return undefined;
  return Object.entries(value)
    .map(([key, member]) => linkIn(member, `${path} ${key}`))
    .find(Boolean);
}

/** The paging parameters of an answer's link to its next page. A command for page one seldom has them. */
export function nextPage({ headers, data }: Sample): Pair[] {
  const link = LinkHeader.parse(headers?.get("link") ?? "").rel("next")[0]?.uri ?? linkIn(data);
  const query = URL.parse(link ?? "", "http://link")?.searchParams ?? [];
  // Where page or row 1 comes next, the first is 0.
  return [...query]
    .filter((pair) => isPaging(...pair))
    .map(([name, value]) => [name, value === "1" ? "0" : value]);
}
