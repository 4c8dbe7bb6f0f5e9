import * as v from "valibot";
import { essence, isTextual, toBase64 } from "../../upstreams/agent/content.ts";
import type { Content } from "../../upstreams/agent/content.ts";
import type { AgentFile, Download } from "../../upstreams/agent/state.ts";
import { fail, MaskError } from "../../util/errors.ts";
import type { Task } from "../loop.ts";

const MAX_FILES = 40;
const EXCERPT = 1000;

export const File = v.object({
  name: v.string(),
  mediaType: v.string(),
  /** For text, JSON and XML. */
  text: v.optional(v.string()),
  /** Base64, for all else. */
  data: v.optional(v.string()),
});

export const Verdicts = v.object({
  verdicts: v.array(v.object({ number: v.number(), accept: v.boolean() })),
});

/** Files of other types are dropped before any model reads of them. */
export function candidates(files: readonly AgentFile[], types: readonly string[]): AgentFile[] {
  const fitting = files
    .filter(({ mediaType }) => types.includes(essence(mediaType)))
    .map((file) => ({ ...file, name: file.name.slice(0, 200).toWellFormed() }));
  if (fitting.length > MAX_FILES)
    fail(`The agent returned ${fitting.length} files, and ${MAX_FILES} is the most. Ask for less.`);
  return fitting;
}

export function review(
  asked: object,
  files: readonly AgentFile[],
): Task<v.InferInput<typeof Verdicts>> {
  const shown = files.map((file, index) => ({
    number: index + 1,
    name: file.name,
    mediaType: essence(file.mediaType),
    description: file.description?.slice(0, EXCERPT),
    begins: file.text?.slice(0, EXCERPT),
  }));
  return {
    prompt: JSON.stringify({ ...asked, files: shown }),
    check: ({ verdicts }) =>
      verdicts.length === files.length &&
      shown.every(({ number }) => verdicts.some((verdict) => verdict.number === number))
        ? undefined
        : `Give one verdict for each of the files 1 to ${files.length}.`,
  };
}

/** Text of a type that is not textual goes as base64. */
function inItsForm({ text, data }: Content, mediaType: string): Content {
  if (text === undefined) return { data };
  return isTextual(mediaType) ? { text } : { data: toBase64(new TextEncoder().encode(text)) };
}

function sizeOf({ text, data }: Content): number {
  if (data !== undefined) return Math.floor((data.replace(/==?$/, "").length * 3) / 4);
  return new TextEncoder().encode(text ?? fail("It has no content.")).length;
}

/** Gives the accepted files their content, within `maxBytes` in all. */
export async function collect(
  files: readonly AgentFile[],
  maxBytes: number,
  download: ((input: Download) => Promise<string | Content>) | undefined,
): Promise<{ files: v.InferInput<typeof File>[]; lost: string[] }> {
  const kept = [];
  const lost = [];
  let room = maxBytes;
  for (const file of files) {
    try {
      const { name, mediaType, url, problem } = file;
      if (problem) fail(problem);
      const inline = file.text !== undefined || file.data !== undefined;
      const got =
        (!inline && url && (await download?.({ url, mediaType, maxBytes: room }))) || file;
      const content = inItsForm(typeof got === "string" ? { data: got } : got, mediaType);
      const size = sizeOf(content);
      if (size > room) fail("It is too large.");
      room -= size;
      kept.push({ name, mediaType: essence(mediaType), ...content });
    } catch (error) {
      if (!(error instanceof MaskError) || error.kind === "cancelled") throw error;
      lost.push(`The agent's file ${JSON.stringify(file.name)} was left out. ${error.message}`);
    }
  }
  return { files: kept, lost };
}
