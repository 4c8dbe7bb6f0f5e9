import { fail } from "toolmask";

// The two limits that keep what a mask writes from reaching outsiders.

export function requirePrivate(repository: { private: boolean }): void {
  if (!repository.private)
    fail("This tool writes only to a private repository, and this one is public. Tell the user.");
}

/** As Markdown, an image would carry its URL to an outside server when someone opens the issue. */
export function fenced(text: string): string {
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}
