const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/;

export const isLoopback = (url: string): boolean => LOOPBACK.test(url);

/**
 * A page on the Worker's own host name is not trusted for that, since DNS rebinding gives any page
 * such an origin. A local page may call a local Worker.
 */
export function originAllowed(
  origin: string,
  url: string,
  listed: readonly string[] = [],
): boolean {
  return listed.includes(origin) || (isLoopback(origin) && isLoopback(url));
}
