import type { Context } from "hono";

/** How many rows of a list the request skips. */
export function offset(c: Context): number {
  const given = Number(c.req.query("offset"));
  return Number.isSafeInteger(given) && given > 0 ? given : 0;
}
