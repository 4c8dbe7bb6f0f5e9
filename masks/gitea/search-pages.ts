import { pages } from "./upstream.ts";
import type { Found } from "./upstream.ts";

export interface SearchPage {
  found: Found[];
  more: boolean;
  total: number;
}

export type ReadPage = (page: number, limit: number) => Promise<SearchPage>;

// Each issue may cost a request for its comments, and a free Worker has 50.
export const PAGE = 20;
const MAX_SCANNED_PAGES = 20;

/** One page of a person's issues. With its default indexer, Gitea finds nothing for both a text and an assignee. */
export async function assignedPage(
  read: ReadPage,
  assignee: string | number,
  page: number,
  note: (prompt: string) => void,
): Promise<SearchPage> {
  const all: Found[] = [];
  let more = true;
  for (let at = 1; more && at <= MAX_SCANNED_PAGES; at++) {
    const next = await read(at, pages.size["query.limit"]);
    all.push(...next.found);
    more = next.more;
  }
  if (more) note(`Only the first ${all.length} issues with the text were read. Narrow the search.`);
  const own = all.filter(({ assignees }) => assignees.some(({ login }) => login === assignee));
  const end = page * PAGE;
  return { found: own.slice(end - PAGE, end), more: own.length > end, total: own.length };
}
