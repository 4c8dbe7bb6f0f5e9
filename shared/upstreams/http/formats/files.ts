import * as v from "valibot";
import type { Content } from "../../../mask/result.ts";

/** A file as plain data, so that a model can write it and a person can approve it. */
export type FileData = {
  name?: string | undefined;
  mimeType?: string | undefined;
  /** Its content, as text or else as base64 in `data`. */
  text?: string | undefined;
  data?: string | undefined;
};

// The types that every model API takes as an image.
const IMAGE = /^image\/(png|jpeg|gif|webp)$/;
const TEXT = /^text\/|[/+](xml|json|yaml)$/;

// A pattern with a group for every four characters would overflow the stack on a large file.
const isBase64 = (data: string): boolean =>
  data.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(data);

function decoded(data: string): Uint8Array<ArrayBuffer> {
  const binary = atob(data);
  return new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
}

/** The schema of a file in a mask's `input` or `output`. */
export function fileData(): v.GenericSchema<FileData> {
  const isName = (name: string): boolean => /^(?!\.\.?$)[^/\\\p{Cc}]{1,255}$/u.test(name);
  const isType = (type: string): boolean => /^[a-z]{1,20}\/[\w.+-]{1,120}$/i.test(type);
  const string = (
    about: string,
    test: (text: string) => boolean,
    problem: string,
  ): v.GenericSchema<string | undefined> =>
    v.optional(v.pipe(v.string(), v.check(test, problem), v.description(about)));
  return v.pipe(
    v.object({
      name: string("File name", isName, "must be a file's name, with no folder"),
      mimeType: string("Such as text/csv", isType, "must be a media type, such as text/csv"),
      text: v.optional(v.pipe(v.string(), v.description("The content, if it is text"))),
      data: string("Or the content in base64", isBase64, "must be base64"),
    }),
    v.check(
      ({ text, data }) => (text === undefined) !== (data === undefined),
      "must have either text or data",
    ),
  );
}

/** The schema of a file in an operation's multipart `form`, or as its whole `body`. */
export function upload(): v.GenericSchema<FileData, File> {
  return v.pipe(
    fileData(),
    v.transform(({ name = "file", mimeType, text, data }) => {
      const type = mimeType ?? (text === undefined ? "application/octet-stream" : "text/plain");
      return new File([text ?? decoded(data!)], name, { type });
    }),
  );
}

/** For `render`: an image or a sound as such, text as text, and any other file as a resource. */
export function showFile({ name = "file", mimeType = "", text, data = "" }: FileData): Content[] {
  const words = text ?? (TEXT.test(mimeType) ? utf8(data) : undefined);
  if (words !== undefined) return [{ type: "text", text: words }];
  if (IMAGE.test(mimeType)) return [{ type: "image", mimeType, data }];
  if (mimeType.startsWith("audio/")) return [{ type: "audio", mimeType, data }];
  const uri = `attachment:${encodeURIComponent(name.toWellFormed())}`;
  return [{ type: "resource", resource: { uri, mimeType: mimeType || undefined, blob: data } }];
}

function utf8(data: string): string | undefined {
  try {
    return new TextDecoder("UTF-8", { fatal: true }).decode(decoded(data));
  } catch {
    return undefined;
  }
}
