import { exposureFindings } from "../../shared/tooling.ts";
import type { JsonSchema, Tool } from "../../shared/tooling.ts";
import { SECRET_WORDS } from "./secret-words.ts";
import { snake } from "./text.ts";

const SECRET = new RegExp(
  `(^|_)(${SECRET_WORDS}|passcode|(secret|private|access)key|(access|refresh|auth|api)token|session_?key|cookies?|otp|salt|(api|access|private|signing|license|encryption|stream|client|auth)_keys?|(recovery|backup|auth|access|verification)_codes?|connection_string|dsn)(_|$)|(^|_)(tokens|secrets)$`,
);
const PERSONAL =
  /(^|_)(e_?mails?|(tele|cell)?phones?|mobile|fax|(e?mail|ip)?address(es)?|street|ip|dob|birth(day|date)?|iban|passport)\d?(_|$)|(^|_)(mail|tel|msisdn|phonenumber|dateofbirth)$/;
/** These are as sensitive when they are numbers. */
const DIGITS =
  /(^|_)(ssn|pin|cv[cv]|otp|passcode|password|(tele)?phone|msisdn|credit_card|(account|card|routing|id|phone|social_security)_number|tax_id)$/;
/** In an answer about credentials, these are the credential. */
const BARE = /^(key|sha1|hash|value|code|data)$/;
const ABOUT_SECRETS = /(^|_)(keys?|tokens?|secrets?|credentials?|passwords?)$/;
/** With no described fields, these may hold anything that a service was set up with. */
const SETTINGS = /(^|_)(config(uration)?|env(ironment)?|headers)$/;

/** Whether `toolmask check` would object to leaving this argument to the model. */
export function isSensitive(tool: string, path: string, schema: JsonSchema): boolean {
  const argument = { path, schema, forms: [schema], description: "", places: [{ path, schema }] };
  const subject = { name: tool, inputSchema: {} } as Tool;
  return exposureFindings(subject, [argument], []).length > 0;
}

/** It names whose data is reached, which may or may not be the model's choice to make. */
export function namesOwner(name: string): boolean {
  return /^(owner|user(name)?|org(ani[sz]ation)?|account|customer|workspace|guild|team)(_id)?$/.test(
    name,
  );
}

/** Whether a field of an answer looks like a secret or contact details. `around` names what holds it. */
export function isWithheld(
  wire: string,
  { type, form, wrappers }: { type: string; form: JsonSchema; wrappers: string[] },
  around: string[],
): boolean {
  const name = snake(wire);
  if (form.writeOnly || /^(password|email)$/.test(String(form.format))) return true;
  if (type === "boolean" || form.enum) return false;
  if (DIGITS.test(name)) return true;
  if (type === "integer" || type === "number") return false;
  if (/(page|next|continuation|pagination)_token$/.test(name)) return false;
  // The fields of a list of tokens are judged one by one.
  const isList = type === "object" && wrappers.length > 0;
  if ((SECRET.test(name) && !isList) || PERSONAL.test(name)) return true;
  if (type === "object") return false;
  if (SETTINGS.test(name) && (type === "open" || wrappers.includes("map"))) return true;
  return BARE.test(name) && around.some((word) => ABOUT_SECRETS.test(snake(word)));
}
