import { MaskError } from "../../util/errors.ts";
import { readBody, readText } from "../../util/read-text.ts";

/**
 * The text of a body that is only searched for a failure, or `undefined` past `maxBytes`. Bytes
 * that are no text are replaced, since such a body may be a file or a proxy's page.
 */
export async function roughText(response: Response, maxBytes: number): Promise<string | undefined> {
  const bytes = await readBody(response, maxBytes);
  if (!bytes?.length) return bytes && "";
  const headers = { "content-type": response.headers.get("content-type") ?? "" };
  return readText(new Response(bytes, { headers }), maxBytes).catch((error: unknown) => {
    if (!(error instanceof MaskError)) throw error;
    return new TextDecoder().decode(bytes);
  });
}

/** The text of an answer outside 2xx, whose status matters more than a body that cannot be read. */
export async function failureText(response: Response, maxBytes: number): Promise<string> {
  return (await roughText(response, maxBytes).catch(() => "")) ?? "";
}
