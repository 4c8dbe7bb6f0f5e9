// Both checks refuse whatever two parsers might read differently, since the upstream has its own.

const AMBIGUOUS_PATH = /[\p{Cc}\\]|%(2e|2f|5c|25|00)|(^|\/)[\s"']*\.\./iu;
const NOT_RELATIVE = /^[\s"']*([/~$]|[a-z][a-z\d+.-]*:)/i;

/**
 * Whether a path names `folder` or something in it. An absolute folder takes absolute paths and a
 * relative one relative paths, as the upstream's working folder is unknown. It cannot see links.
 */
export function isInside(path: string, folder: string): boolean {
  const plain = path.normalize("NFKC");
  if (!path || !folder || AMBIGUOUS_PATH.test(plain)) return false;
  if (NOT_RELATIVE.test(plain) !== NOT_RELATIVE.test(folder)) return false;
  const parts = (text: string): string[] =>
    text.split("/").filter((part, index) => part !== "." && (part !== "" || index === 0));
  const steps = parts(path);
  return parts(folder).every((part, index) => part === steps[index]);
}

export function isOnOrigin(url: string, allowed: string): boolean {
  const origin = URL.parse(allowed)?.origin ?? "";
  if (!/^https?:/.test(origin) || /[\p{Cc}\\]/u.test(url)) return false;
  const rest = url.slice(origin.length);
  const start = url.slice(0, origin.length).replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return start === origin && /^([/?#]|$)/.test(rest);
}
