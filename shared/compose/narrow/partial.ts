import { saysMore } from "../../schema/cursors.ts";
import { isRecord } from "../../schema/json-schema.ts";

const COUNTS = /(?<![\d,.])(\d[\d,]{0,12}) (?:out )?of (?:about )?(\d[\d,]{0,12})/gi;
const GOES_ON =
  /\b(truncated|more (results|items|rows|available)|next (page|cursor)|page \d+ of)\b/i;

/** Those of the lists that are inside no other. */
function listLengths(data: unknown): number[] {
  if (Array.isArray(data)) return [data.length];
  return isRecord(data) ? Object.values(data).flatMap(listLengths) : [];
}

/** What the model must know when a pick has removed the fields that said that a list goes on. */
export function lostPaging(source: unknown, picked: unknown): string | undefined {
  if (!saysMore(source) || saysMore(picked) || listLengths(picked).length === 0) return undefined;
  return "The list is not complete: the service has more.";
}

/**
 * The same for the prose that a pick has removed, of which only a count of the list may leave. Beside
 * `structuredContent` it mostly repeats the data, so there it matters only if it speaks of more.
 */
export function lostRemark(prose: string, picked: unknown, repeats: boolean): string | undefined {
  const lengths = listLengths(picked);
  const [shown, total] =
    [...prose.matchAll(COUNTS)]
      .map((found) => found.slice(1).map((digits) => Number(digits.replaceAll(",", ""))))
      .find(([count]) => lengths.includes(count!)) ?? [];
  if (shown !== undefined)
    return shown < total! ? `The list is not complete: it has ${shown} of ${total}.` : undefined;
  if (GOES_ON.test(prose)) return "The result may not be complete: the service speaks of more.";
  if (repeats || !prose.trim() || lengths.length === 0) return undefined;
  return "The service added a remark that is left out, so the list may not be complete.";
}
