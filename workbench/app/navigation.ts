import { signal } from "@preact/signals";

// Pages are told apart by the fragment, so that the app's relative addresses hold under any prefix.
function current(): string {
  const given = location.hash.replace(/^#\/?/, "") || "agents";
  try {
    decodeURIComponent(given);
  } catch {
    // The router would throw at it.
    return "/malformed";
  }
  return `/${given}`;
}

export const address = signal(current());
/** Counts the changes after which a page must load again, even at the same address. */
export const visit = signal(0);
/** What the status line announces. */
export const notice = signal("");

addEventListener("hashchange", () => {
  notice.value = "";
  address.value = current();
});
// What was announced is out of date once the person edits something.
addEventListener("input", () => (notice.value = ""));

type Query = Record<string, string | number | undefined>;

/** A query with its question mark, or nothing if no value is given. */
export function searchOf(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : "";
}

/** The link to a page, such as `href("/toolset", { agent })`. */
export const href = (path: string, query: Query = {}): string => `#${path}${searchOf(query)}`;

export function go(link: string, said = ""): void {
  history.pushState(null, "", link);
  address.value = current();
  visit.value++;
  notice.value = said;
}

/** Changes the address with no new step for Back, as a search does while it is typed. */
export function replaceAddress(link: string): void {
  history.replaceState(null, "", link);
  address.value = current();
}
