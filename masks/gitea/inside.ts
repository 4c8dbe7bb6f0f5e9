import { fail } from "toolmask";

// The two limits that keep what a mask writes from reaching outsiders.

export function requirePrivate(repository: { private: boolean }): void {
  if (!repository.private)
    fail("This tool writes only to a private repository, and this one is public. Tell the user.");
}

// What Gitea's Markdown acts on. An image or a link would carry its URL to an outside server.
const ACTIVE = [
  /\][(:]|\[\[/, // A link or an image
  /\/\/|www\./i, // A bare URL, as any common Markdown parser finds one
  /<[^\s\d=]/, // HTML
  /mermaid/i, // A diagram, which can hold images
  /@\S/, // A mention or an email address
  /[^\s(][#!]\d/, // An issue of another repository
  /&#?\w+;|\\[^\w\s]/, // An escape, which could spell any of these
];

/** The text as given, or as a code block if Gitea would act on any of it. */
export function inert(text: string, note: (prompt: string) => void): string {
  if (!ACTIVE.some((pattern) => pattern.test(text))) return text;
  note("The text is posted as a code block, so that it links to nothing and mentions nobody.");
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}
