import { suggestsSecret } from "../bridge/named-secrets.ts";
import { KEY } from "./server.ts";

const CREDENTIAL_HEADERS = ["authorization", "proxy-authorization", "cookie"];
const TOOLMASK_KEY = /\btm_[\w-]{43}/;

interface Given {
  url?: URL;
  header?: Headers;
  write?: boolean;
}

/** Clients' files are often committed. A name that only suggests a secret may still be printed. */
export function refuseCredentials({ url, header, write }: Given): void {
  const isSecret = ([name, value]: [string, string]): boolean =>
    TOOLMASK_KEY.test(value) || (write === true && suggestsSecret(name));
  const [name] =
    [...(header ?? [])].find((one) => CREDENTIAL_HEADERS.includes(one[0]) || isSecret(one)) ?? [];
  const inUrl = url && (url.username || url.password || [...url.searchParams].some(isSecret));
  if (!name && !inUrl) return;
  const where = name ? `The header ${name}` : "The URL";
  throw new Error(
    `${where} would put a credential in a file. The client reads the key from ${KEY}.`,
  );
}
