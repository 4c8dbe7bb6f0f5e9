const PREFIX = /^(\/[\w.~-]+)+$/;

/** Where the Worker is served. A proxy that takes a prefix off the path names it in a header. */
export function baseOf({ url, headers }: Request): string {
  const prefix = headers.get("x-forwarded-prefix") ?? "";
  return new URL(url).origin + (PREFIX.test(prefix) ? prefix : "");
}
