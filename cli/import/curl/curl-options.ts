import { parseArgs } from "node:util";
import type { ParseArgsOptionsConfig } from "node:util";

export type Option = [name: string, value: string];

// Each is a long name, with its letter after a colon.
const WITH_VALUE = `
  url request:X header:H user:u cookie:b user-agent:A referer:e oauth2-bearer url-query
  data:d data-ascii data-raw data-binary data-urlencode json form:F form-string upload-file:T
  output:o output-dir dump-header:D write-out:w cookie-jar:c max-time:m connect-timeout max-redirs
  retry retry-delay retry-max-time limit-rate trace trace-ascii stderr proto cacert capath`;
const FLAGS = `
  get:G head:I insecure:k basic location:L location-trusted compressed silent:s show-error:S
  verbose:v include:i show-headers fail:f fail-with-body globoff:g no-buffer:N progress-bar:#
  no-progress-meter remote-name:O remote-header-name:J create-dirs ipv4:4 ipv6:6 disable:q
  http1.0:0 http1.1 http2 http3 tlsv1:1 tlsv1.2 tlsv1.3 path-as-is no-keepalive ssl-no-revoke
  retry-all-errors retry-connrefused`;

const listed = (names: string, type: "string" | "boolean"): [string, object][] =>
  names
    .trim()
    .split(/\s+/)
    .map((entry) => entry.split(":"))
    .map(([name, short]) => [name!, { type, ...(short && { short }) }]);

const OPTIONS = Object.fromEntries([
  ...listed(WITH_VALUE, "string"),
  ...listed(FLAGS, "boolean"),
]) as ParseArgsOptionsConfig;

/** curl's options in their order, under their long names. A URL counts as the option `url`. */
export function curlOptions(args: string[]): Option[] {
  const { tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  return tokens.flatMap((token): Option[] => {
    if (token.kind === "positional") return [["url", token.value]];
    if (token.kind !== "option") return [];
    // Such as a proxy, a certificate or a signature: a draft without it would be another request.
    if (!Object.hasOwn(OPTIONS, token.name))
      throw new Error(`A draft cannot do what curl's ${token.rawName} does. Remove that option.`);
    if (OPTIONS[token.name]!.type === "string" && token.value === undefined)
      throw new Error(`curl's ${token.rawName} has no value. Paste all of the command.`);
    return [[token.name, token.value ?? ""]];
  });
}
