import { isRecord, parseMessage } from "../../shared/tooling.ts";

export interface Params {
  [name: string]: unknown;
  _meta?: { progressToken?: unknown };
}

export interface Answer {
  result?: unknown;
  error?: { code: number; message: string };
}

export interface Message extends Answer {
  id?: unknown;
  method?: string;
  params?: Params;
}

const MAX_MESSAGE_MIB = 64;
const MAX_STARTS = 32;

/** The lines of a server's stdout. Only a line feed ends one, since JSON may hold U+2028. */
export function lineReader(onLine: (line: string) => void): (text: string) => void {
  let rest = "";
  return (text) => {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    for (const line of lines) onLine(line);
    if (rest.length <= MAX_MESSAGE_MIB * 2 ** 20) return;
    rest = "";
    throw new Error(`It is over ${MAX_MESSAGE_MIB} MiB.`);
  };
}

/** The message that a line ends in. Text printed with no line end, or a progress bar, may lead it. */
export function messageIn(line: string): Message | undefined {
  const text = line.slice(line.trimEnd().lastIndexOf("\r") + 1);
  for (const { index } of text.matchAll(/\{\s*"/g).take(MAX_STARTS)) {
    try {
      // With no limit on values: the Worker refuses that one answer, and the server lives on.
      const message = parseMessage(text.slice(index), JSON.parse);
      if (isRecord(message) && message.jsonrpc === "2.0") return message;
    } catch {
      // This brace belongs to the text before the message.
    }
  }
  return undefined;
}
