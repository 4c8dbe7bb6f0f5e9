import { Buffer } from "node:buffer";
import * as v from "valibot";
import { fail, MaskError } from "../../mask/errors.ts";
import type { Task } from "../loop.ts";
import type { AgentFile } from "./state.ts";

const MAX_FILES = 40;
const EXCERPT = 1000;
const TEXTUAL = /^text\/|[/+](json|xml)$/;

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
    .map((file) => ({
      ...file,
      name: file.name.slice(0, 200),
      mediaType: file.mediaType.split(";")[0]!.trim().toLowerCase(),
    }))
    .filter(({ mediaType }) => types.includes(mediaType));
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
    mediaType: file.mediaType,
    description: file.description?.slice(0, EXCERPT),
    begins: body(file).text?.slice(0, EXCERPT),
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

function body({ mediaType, text, data }: AgentFile): { text?: string; data?: string } {
  if (text === undefined && data === undefined) return {};
  const bytes = text === undefined ? Buffer.from(data!, "base64") : Buffer.from(text);
  return TEXTUAL.test(mediaType)
    ? { text: new TextDecoder().decode(bytes) }
    : { data: bytes.toString("base64") };
}

/** Gives the accepted files their content, within `maxBytes` in all. */
export async function collect(
  files: readonly AgentFile[],
  maxBytes: number,
  download: ((input: { url: string; maxBytes: number }) => Promise<string>) | undefined,
): Promise<{ files: v.InferInput<typeof File>[]; lost: string[] }> {
  const kept = [];
  const lost = [];
  let room = maxBytes;
  for (const file of files) {
    try {
      const { name, mediaType, url } = file;
      const inline = file.text !== undefined || file.data !== undefined;
      const fetched = !inline && url && (await download?.({ url, maxBytes: room }));
      const { text, data } = body(fetched ? { ...file, data: fetched } : file);
      const size = Buffer.byteLength(
        text ?? data ?? fail("It has no content."),
        data ? "base64" : "utf8",
      );
      if (size > room) fail("It is too large.");
      room -= size;
      kept.push({ name, mediaType, text, data });
    } catch (error) {
      if (!(error instanceof MaskError) || error.kind === "cancelled") throw error;
      lost.push(`The agent's file ${JSON.stringify(file.name)} was left out. ${error.message}`);
    }
  }
  return { files: kept, lost };
}
