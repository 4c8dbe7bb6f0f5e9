import { SECRET_WORDS } from "../secret-words.ts";
import { snake } from "../text.ts";

// What may be said of a request's values. Only a setting's value ever reaches a committed file.

const SECRET = new RegExp(
  `(^|_)(${SECRET_WORDS}|pass|appid|appkey|auth|apitoken|signature|sig|session|csrf|xsrf|client_id|app_id|(app|secret|subscription|consumer|wstoken)_key)$`,
);
const CURSOR = /(^|_)(page|paging|pagination|next|continuation|sync|cursor)_?token$/;
const PAGING =
  /^(page(_(num(ber)?|size|token))?|per_page|pagesize|limit|offset|skip|start_at|max_results|cursor|after|starting_after|(next|continuation)_(page_)?(token|cursor))$/;
// These choose the operation or the form of its answer, so the draft's schema holds only for them.
const FIXED =
  /^(format|formatversion|fmt|f|output|alt|wt|(api_)?version|v|jsonrpc|action|method|function|module|op|fields|select|expand|include|embed|stream|pretty|grant_type|response_type)$/;
const SETTING =
  /^(state|status|sort(_by|_order)?|order(_by)?|direction|type|kind|mode|step|interval|range|period|granularity|resolution|units?|lang(uage)?|currency|visibility|model)$/;
const PLACEHOLDER =
  /\{\{?[\w .-]+\}\}?|<[\w .-]+>|^\[[A-Z_ -]+\]$|\$\{?[A-Z][A-Z\d]*_[A-Z\d_]+|^\$\{?[A-Z]+\}?$|\b(YOUR|[Yy]our)[_-]\w|^([A-Z]+_)*(TOKEN|KEY|SECRET|PASSWORD)$|^(x{4,}|X{4,}|\*{3,}|\.{3})$/;

/** Whether it stands for a value that the command does not give, such as `<token>` or `{TOKEN}`. */
export const isPlaceholder = (value: string): boolean => PLACEHOLDER.test(value);

export const looksRandom = (value: string): boolean =>
  value
    .split(/[^A-Za-z\d]/)
    .some((run) => run.length >= 16 && /\d/.test(run) && /[a-z]/i.test(run));

export function isSecretName(name: string): boolean {
  return SECRET.test(snake(name)) && !CURSOR.test(snake(name));
}

/** The values of those shell variables that are named like a secret. */
export function secretValues(variables: Map<string, string>): string[] {
  return [...variables].flatMap(([name, value]) =>
    isSecretName(name) || /key$/i.test(name) ? value : [],
  );
}

/** `known` are values that are secret under any name. */
export function isSecret(name: string, value: unknown, known: string[]): value is string {
  if (typeof value !== "string" || value === "") return false;
  // These two also name a record, as in key=PROJ.
  const isLong = value.length >= 16 && !/\s|^[a-z]+([_.][a-z]+)+$/.test(value);
  if (/^(key|code)$/i.test(name) && (isLong || /key|token/i.test(value))) return true;
  return isSecretName(name) || known.some((secret) => value.includes(secret));
}

/** Some names speak of pages only with a small number, as text in a query or a form. */
export function isPaging(name: string, value: unknown): boolean {
  const isCount = typeof value === "string" && /^\d{1,6}$/.test(value);
  return (
    PAGING.test(snake(name)) ||
    (isCount && /^(start(_index)?|size|count|top|take|pagelen)$/.test(snake(name)))
  );
}

/** Where the numbering of pages or rows starts, if the value shows that it is not the usual place. */
export function firstPage(name: string, value: unknown): number | undefined {
  const start = /^page(_num(ber)?)?$/.test(snake(name))
    ? 0
    : /^start(_index)?$/.test(snake(name))
      ? 1
      : undefined;
  return value === start || value === start?.toString() ? start : undefined;
}

export function requirePlainNames(pairs: [string, unknown][]): void {
  if (pairs.some(([name]) => looksRandom(name) || /.@./.test(name)))
    throw new Error("A parameter's name looks like a key or an address, and names are committed.");
}

/** Whether a value is one of the API's own words, which the draft fixes or takes as the default. */
export function settingKind(name: string, value: unknown): "fixed" | "default" | undefined {
  const isWords = typeof value === "string" && /^[\w.,:*/()+ -]{1,200}$/.test(value);
  const isPlain = isWords
    ? !looksRandom(value) && !isPlaceholder(value)
    : typeof value === "boolean";
  if (!isPlain) return undefined;
  // As in v=2, and not the id of a video.
  if (/^(v|version)$/i.test(name) && !/^v?\d[\d.-]*(beta\d?|preview)?$/.test(String(value)))
    return undefined;
  if (FIXED.test(snake(name))) return "fixed";
  const isFlag = /^(true|false)$/.test(String(value));
  return isFlag || (SETTING.test(snake(name)) && !/\s/.test(String(value))) ? "default" : undefined;
}
