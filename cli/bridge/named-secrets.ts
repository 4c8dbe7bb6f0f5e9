const SECRET_NAME =
  /(key|secret|token|pass(word|wd|phrase)?|pwd|credentials?|authorization|cookie|signature|bearer|jwt|dsn|connection_?string|(^|_)(auth|pat|pw|sig))s?(_?\d+|_value|_header)?$/i;
// These name or count something, and results must be able to show them.
const NO_SECRET =
  /(project|space|issue|team|sort|partition|primary|public)s?_?keys?$|max_?tokens$/i;
// A name, then "=", ":" or, after a flag, a space. The look-ahead lets a value hold a further name.
const NAMED =
  /(?<![\w-])(?=([\w-]+)(?:["']?\s*[=:]\s*|(?<=--[\w-]+)\s+)["']?(?:(?:Bearer|Basic|Token) )?([^\s"';&]+))/gi;
const MAX_NAME_PARTS = 20;

export function isSecretName(given: string): boolean {
  const name = given.replaceAll("-", "_");
  return SECRET_NAME.test(name) && !NO_SECRET.test(name);
}

/** Also true of DB_PASSWORD_PROD and AUTH_MODE: enough to keep a value out of git, not out of results. */
export function suggestsSecret(name: string): boolean {
  const parts = name.split(/[-_.]|(?<=[a-z])(?=[A-Z])/, MAX_NAME_PARTS);
  return isSecretName(name) || parts.some((_, at) => isSecretName(parts.slice(0, at).join("_")));
}

/** The names and values inside an argument such as `--token=abc` or `Authorization: Bearer abc`. */
export function namedValues(text: string): [name: string, value: string][] {
  return [...text.matchAll(NAMED)].map(([, name, value]) => [name!, value!]);
}

export function namedSecrets(text: string): string[] {
  return namedValues(text).flatMap(([name, value]) => (isSecretName(name) ? value : []));
}
