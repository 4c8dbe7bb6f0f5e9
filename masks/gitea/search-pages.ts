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
const MAX_OFFERED = 20;

export interface Wanted {
  /** A login. */
  assignee?: string;
  label?: string;
  milestone?: string;
}

const NAMES: Record<keyof Wanted, (issue: Found) => string[]> = {
  assignee: ({ assignees }) => assignees.map(({ login }) => login),
  label: ({ labels }) => labels.map(({ name }) => name),
  milestone: ({ milestone }) => (milestone ? [milestone.title] : []),
};

const folded = (name: string): string => name.trim().normalize().toLowerCase();

/**
 * One page of the issues that have the wanted names. Gitea cannot be asked for them: its default indexer
 * finds nothing for a text with an assignee, and it leaves issues out where a name is used twice.
 */
export async function narrowedPage(
  read: ReadPage,
  wanted: Wanted,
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
  if (more) note(`Only the first ${all.length} issues with the text were read. Use a rarer text.`);
  let kept = all;
  for (const [noun, namesOf] of Object.entries(NAMES)) {
    const name = wanted[noun as keyof Wanted];
    if (!name) continue;
    const hasName = (issue: Found): boolean => namesOf(issue).map(folded).includes(folded(name));
    kept = kept.filter(hasName);
    if (all.length === 0 || all.some(hasName)) continue;
    const seen = [...new Set(all.flatMap(namesOf))].slice(0, MAX_OFFERED);
    const others = seen.length > 0 ? ` Some have ${JSON.stringify(seen)}.` : "";
    note(`No issue with the text has that ${noun}.${others}`);
  }
  const end = page * PAGE;
  return { found: kept.slice(end - PAGE, end), more: kept.length > end, total: kept.length };
}
