import type { Scheme } from "../openapi.ts";
import { snake } from "../text.ts";
import type { CurlRequest, Pair } from "./read-command.ts";
import { isPlaceholder, isSecret, looksRandom, secretValues } from "./values.ts";

/** A security scheme, and the values of its secrets in the order in which a draft names them. */
export interface Credential {
  name: string;
  scheme: Scheme;
  values: string[];
}

// Any other header may say who the user is, so its value is kept out of the code.
const PLAIN_HEADER =
  /^(accept|user-agent|origin|prefer|x-requested-with)$|(^|-)(version|beta|format)$/;
const PLAIN_VALUE = /^(true|false|\d{1,2}|json)$/i;

function basic(values: string[]): Credential {
  return { name: "basic", scheme: { type: "http", scheme: "basic" }, values };
}

function apiKey(place: "header" | "query", [name, value]: Pair): Credential {
  const scheme = { type: "apiKey", in: place, name };
  return { name: snake(name).replace(/^x_|_?key$/g, "") || place, scheme, values: [value] };
}

function authorization(value: string): Credential {
  const [, word = "", token = ""] = /^(bearer|basic)\s+(.+)$/i.exec(value) ?? [];
  if (/^bearer$/i.test(word))
    return { name: "bearer", scheme: { type: "http", scheme: "bearer" }, values: [token] };
  const login =
    word && /^([^:\p{C}\uFFFD]+):([^\p{C}\uFFFD]+)$/u.exec(Buffer.from(token, "base64").toString());
  return login ? basic(login.slice(1)) : apiKey("header", ["authorization", value]);
}

/** Parts a request's headers and query into its credentials and the rest. */
export function takeCredentials(request: CurlRequest): {
  credentials: Credential[];
  headers: Pair[];
  query: Pair[];
} {
  const known = secretValues(request.variables);
  const isPlain = ([name, value]: Pair): boolean =>
    // Some APIs ask for a contact address in User-Agent.
    !value.includes("@") &&
    !isSecret(name, value, known) &&
    !looksRandom(value) &&
    !isPlaceholder(value) &&
    (PLAIN_HEADER.test(name) || PLAIN_VALUE.test(value));
  const isKey = ([name, value]: Pair): boolean => isSecret(name, value, known);
  const headers = new Map(request.headers);
  const credentials: Credential[] = [];
  if (request.login && !headers.has("authorization")) {
    const [user, password] = request.login;
    // A secret cannot be empty, and many APIs take their key as the user with no password.
    const header = isPlaceholder(user)
      ? user
      : `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
    credentials.push(
      user && password ? basic([user, password]) : apiKey("header", ["authorization", header]),
    );
  }
  for (const pair of headers) {
    if (pair[0] === "authorization") credentials.push(authorization(pair[1]));
    else if (!isPlain(pair)) credentials.push(apiKey("header", pair));
  }
  credentials.push(...request.query.filter(isKey).map((pair) => apiKey("query", pair)));
  return {
    credentials: credentials.map((one, at) =>
      credentials.findIndex(({ name }) => name === one.name) === at
        ? one
        : { ...one, name: `${one.name}_${at}` },
    ),
    headers: [...headers].filter(isPlain),
    query: request.query.filter((pair) => !isKey(pair)),
  };
}
