import { invalid, MaskError } from "../../../util/errors.ts";
import { isJsonType } from "../../../util/media-type.ts";
import { readBody } from "../../../util/read-text.ts";
import { redactText } from "../../../util/redact.ts";
import type { ResponseFormat } from "../options.ts";
import { textReader } from "../response.ts";
import { isPage, refusing, Unreadable } from "./document.ts";

// A model API refuses a whole request for one image whose type is not that of its bytes.
const SIGNATURES: [type: string, start: RegExp][] = [
  ["image/png", /^\x89PNG\r\n/],
  ["image/jpeg", /^\xFF\xD8\xFF/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF[^]{4}WEBP/],
  ["application/pdf", /^\s*%PDF-/],
];
const ANY_BYTES = "application/octet-stream";
const PIECE = 8192;

/** For `response`: a file of one of these media types, such as "image/*". Default: any type. */
export function bytes(...types: string[]): ResponseFormat<{ mimeType: string; data: string }> {
  const wrong = types.find((type) => !/^([a-z]+|\*)\/([\w.+-]+|\*)$/.test(type));
  if (wrong !== undefined) invalid("bytes", `"${wrong}" is no media type, such as "image/*".`);
  const takes = (type: string): boolean =>
    types.length === 0 ||
    types.some((one) => [type, type.replace(/\/.*/, "/*"), "*/*", ANY_BYTES].includes(one));
  return {
    kind: "format",
    accept: [...types, types.length > 0 ? "*/*;q=0.1" : "*/*"].join(", "),
    decode: binaryText,
    reader(name, options) {
      const requireSuccess = textReader(name, options);
      return refusing(name, options, (answer, call) => {
        const { text, headers } = answer;
        const mimeType = typeOf(text, headers.get("content-type") ?? "");
        if (isJsonType(mimeType)) requireSuccess(answer, call);
        if ((mimeType === "text/html" || isPage(text)) && !types.includes("text/html"))
          throw new Unreadable("a page in place of a file, perhaps a login page");
        // Object stores give no better type to a file that was stored without one.
        const mayBeAny = mimeType === ANY_BYTES && !SIGNATURES.some(([type]) => takes(type));
        if (!takes(mimeType) && !mayBeAny)
          throw new Unreadable(`${mimeType} in place of ${types.join(" or ")}`);
        if (redactText(text, call.secrets) !== text) {
          const prompt = "The file holds a secret, so it cannot be shown. Tell the user.";
          throw new MaskError("response", { detail: `${name} sent a secret in a file.` }, prompt);
        }
        return { mimeType, data: btoa(text) };
      });
    },
  };
}

/** A character for each byte, which can be searched as text and is what `btoa` takes. */
async function binaryText(response: Response, maxBytes: number): Promise<string | undefined> {
  const body = await readBody(response, maxBytes);
  if (!body) return undefined;
  const pieces: string[] = [];
  for (let at = 0; at < body.length; at += PIECE)
    pieces.push(Reflect.apply(String.fromCharCode, null, body.subarray(at, at + PIECE)));
  return pieces.join("");
}

export function typeOf(content: string, header: string): string {
  const shown = SIGNATURES.find(([, start]) => start.test(content.slice(0, 1024)))?.[0];
  const declared = /^[a-z]+\/[\w.+-]+/.exec(header.toLowerCase())?.[0] ?? ANY_BYTES;
  const isFalse = SIGNATURES.some(([type]) => type === declared);
  return shown ?? (isFalse || declared.endsWith("/octet-stream") ? ANY_BYTES : declared);
}
