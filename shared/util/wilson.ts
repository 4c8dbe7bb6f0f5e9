/** The normal quantile of a 95% interval. */
export const Z = 1.96;

/** Wilson's 95% interval for a share that was seen among `cases`. */
export function wilson(share: number, cases: number): { low: number; high: number } {
  const centre = (share * cases + Z ** 2 / 2) / (cases + Z ** 2);
  const half = (Z * Math.sqrt(cases * share * (1 - share) + Z ** 2 / 4)) / (cases + Z ** 2);
  return { low: Math.max(0, centre - half), high: Math.min(1, centre + half) };
}
