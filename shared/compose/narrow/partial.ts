import { saysMore } from "../../schema/cursors.ts";
import { isRecord } from "../../schema/json-schema.ts";

const COUNTS = /(?<![\d,.])(\d[\d,]{0,12}) (?:out )?of (?:about )?(\d[\d,]{0,12})/i;
const GOES_ON = /\b(truncated|more (results|items|rows|available)|next (page|cursor))\b/i;

function holdsList(data: unknown): boolean {
  return Array.isArray(data) || (isRecord(data) && Object.values(data).some(holdsList));
}

/** What the model must know when a pick has removed the fields that said that a list goes on. */
export function lostPaging(source: unknown, picked: unknown): string | undefined {
  if (!saysMore(source) || saysMore(picked) || !holdsList(picked)) return undefined;
  return "The list is not complete: the service has more.";
}

/**
 * The same for the prose that a pick has removed, of which only counts may leave. Beside
 * `structuredContent` it mostly repeats the data, so there it counts only if it speaks of more.
 */
export function lostRemark(prose: string, picked: unknown, repeats: boolean): string | undefined {
  const [shown, total] = (COUNTS.exec(prose) ?? [])
    .slice(1)
    .map((one) => Number(one.replaceAll(",", "")));
  if (shown! < total!) return `The result is not complete: the service says ${shown} of ${total}.`;
  if (GOES_ON.test(prose)) return "The result may not be complete: the service speaks of more.";
  if (repeats || shown !== undefined || !prose.trim() || !holdsList(picked)) return undefined;
  return "The service added a remark that is left out, so the list may not be complete.";
}
