import { MaskError } from "../../util/errors.ts";

/** Keeps the Markdown sections with these headings, and those under them. `*` ends a prefix. */
export function pickSections(text: string, headings: readonly string[]): string {
  const title = (heading: string): string => heading.replace(/\?$/, "").trim().toLowerCase();
  const wanted = headings.map(title);
  const fits = (name: string, found: string): boolean =>
    name.endsWith("*") ? found.startsWith(name.slice(0, -1)) : found === name;
  const missing = new Set(headings.filter((heading) => !heading.endsWith("?")).map(title));
  let fence: string | undefined;
  let keptLevel = 0;
  const lines = text.split(/\r?\n/).filter((line) => {
    const [, marks, info] = /^ {0,3}(`{3,}(?!`)(?=[^`]*$)|~{3,})(.*)$/s.exec(line) ?? [];
    if (fence) fence = marks?.startsWith(fence) && !info!.trim() ? undefined : fence;
    else if (marks) fence = marks;
    else {
      const [, hashes, heading] = /^ {0,3}(#{1,6})[ \t](.*)$/s.exec(line) ?? [];
      if (hashes && hashes.length <= keptLevel) keptLevel = 0;
      for (const name of hashes ? wanted.filter((one) => fits(one, title(heading!))) : []) {
        keptLevel ||= hashes!.length;
        missing.delete(name);
      }
    }
    return keptLevel > 0;
  });
  if (missing.size === 0) return lines.join("\n").trimEnd();
  throw new MaskError("response", {
    detail: `The result has no section: ${[...missing].join(", ")}.`,
  });
}
