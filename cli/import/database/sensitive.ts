import type { CatalogColumn, CatalogTable } from "../../database/catalog.ts";
import { SECRET_WORDS } from "../secret-words.ts";
import { snake } from "../text.ts";

/** Matches any of these as whole words of a name in snake_case. A `_` in one may be absent. */
function anyOf(list: string): RegExp {
  const options = list.trim().split(/\s+/).join("|").replaceAll("_", "_?");
  return new RegExp(`(^|_)(${options})(e?s)?\\d*(_|$)`);
}

const SECRET =
  anyOf(`${SECRET_WORDS} \\w*passw(or)?d\\w* pass pw pass_phrase pass_code \\w*secret(key|code)?
  \\w*salt \\w*hash hashed digest encrypted cipher\\w* \\w*token cookie signature nonce
  t?otp mfa 2fa pin cvv cvc session_(key|data) dsn connection_string (database|webhooks?)_url
  \\w*api_key (priv|signing|licence|encryption|ssh|reset|activation|master)_key
  (client|stream|service|server|app|webhook|hmac|aes|stripe|openai)_key mnemonic seed_phrase
  (recovery|backup|reset|verification|confirmation|security|auth|access|invite|invitation|activation|support)_code
  security_answer`);
const PERSONAL =
  anyOf(`\\w*e_mail\\w* mail \\w*phone\\w* mobile(no|number)? tel fax \\w*addr(ess)? street
  post(al)?_code zip(_code)? \\w*birth\\w* dob born ssn social_security\\w* passport\\w* national_(id|insurance)
  tax_(id|number) drivers?_licen[cs]e iban (account|card|routing|cc|license)_(number|num|no)
  credit_card\\w* bank_account\\w* sort_code salary salaries wage ip lat latitude lng lon longitude
  gender ethnicity religion diagnosis medical`);
const INTERNAL = anyOf("(internal|private|admin|staff)_(note|comment) (fraud|risk)_score");
// JSON, whatever its column's type says.
const FREE_FORM = /(^|_)(json|meta_?data|payload|cfg|config|settings|headers)(_(data|content))?$/;
const MARKED = /\b(pii|phi|sensitive|confidential|secret|do not (expose|share|show))\b/i;
const SECRET_TABLE =
  /(^|_)(sessions?|tokens?|secrets?|credentials?|passwords?|(api|access)_?keys?)$/;
const SETTINGS_TABLE = /(^|_)(settings?|configs?|configurations?|options?|variables?|kv)$/;

/** It is about a sensitive value without being it, as `email_verified` and `input_tokens` are. */
function onlyAbout(name: string, type = ""): boolean {
  if (type === "boolean" || /^(is|has)_|_(count|type|kind|status|verified|enabled)$/.test(name))
    return true;
  if (/^(timestamp|date)$/.test(type) || name.endsWith("_at")) return !/birth|dob|born/.test(name);
  return (
    /^(integer|bigint)$/.test(type) &&
    /tokens(_|$)|(token|session|key|secret|credential|hash)_id$/.test(name)
  );
}

function whyByName(table: string, column: string, type = ""): string | undefined {
  const [tableName, own] = [snake(table), snake(column)];
  // In phones, `number` is a phone number.
  const name = /^(value|val|number|key|code|data|url|line_?\d)$/.test(own)
    ? `${tableName}_${own}`
    : own;
  if (onlyAbout(name, type)) return undefined;
  if (
    SECRET.test(name) ||
    (/(^|_)(val|value|data|content)$/.test(own) && SETTINGS_TABLE.test(tableName))
  )
    return "may hold a secret";
  // An `address_id` leads to an address, but a `tax_id` is the number itself.
  if (PERSONAL.test(name) && !/(address|phone|email)_id$/.test(name))
    return "may hold personal data";
  return INTERNAL.test(name) ? "may be for staff only" : undefined;
}

/** Why a column should stay from a model until its owner says otherwise. */
export function whySensitive(table: CatalogTable, column: CatalogColumn): string | undefined {
  const { name, type, declared, comment } = column;
  if (MARKED.test(comment ?? "")) return "marked sensitive by its comment";
  if (/^(inet|cidr|macaddr)/.test(declared)) return "may hold personal data";
  const key = table.foreignKeys.find(({ columns }) => columns.includes(name));
  // A foreign key holds the values of the column that it leads to.
  const inherited = key && whyByName(key.table, key.references[key.columns.indexOf(name)]!, type);
  // A domain or an enum may say what the column's name does not.
  const byType = onlyAbout(snake(name), type) ? undefined : whyByName("", declared, type);
  const why = inherited ?? whyByName(table.bareName, name, type) ?? byType;
  const free = type === "json" || (type === "text" && FREE_FORM.test(snake(name)));
  return why ?? (free ? "free-form data, which may hold anything" : undefined);
}

export function whySensitiveTable({ bareName, comment }: CatalogTable): string | undefined {
  if (MARKED.test(comment ?? "")) return "marked sensitive by its comment";
  return SECRET_TABLE.test(snake(bareName)) ? "may hold secrets" : undefined;
}
