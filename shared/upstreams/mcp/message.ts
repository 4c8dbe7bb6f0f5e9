import { holdsRounded, mayRound, parseExact, parseJson } from "../../util/json.ts";

interface Result {
  structuredContent?: unknown;
  /** That of a finished task. */
  result?: Result;
}

/**
 * Parses JSON-RPC text, with each long integer of a `structuredContent` as a string of its digits.
 * Numbers elsewhere stay numbers, since a schema's `maximum` must be one.
 */
export function parseMessage(text: string, parse = parseJson): unknown {
  const message = parse(text);
  const results = resultsOf(message);
  const doubtful = results.some((result) => holdsRounded(result?.structuredContent));
  if (!doubtful || !mayRound(text)) return message;
  for (const [index, exact] of resultsOf(parseExact(text)).entries())
    if (exact?.structuredContent) results[index]!.structuredContent = exact.structuredContent;
  return message;
}

function resultsOf(message: unknown): (Result | undefined)[] {
  const messages = [message].flat() as ({ result?: Result } | null)[];
  return messages.map((one) => one?.result?.result ?? one?.result);
}
