import {
  isSecretName,
  namedSecrets,
  namedValues,
  suggestsSecret,
} from "../../bridge/named-secrets.ts";

// Such as a word, a version, or "s3" and "python3".
const WORD =
  /^(\p{Lu}?\p{Ll}{1,20}(\p{Lu}\p{Ll}{2,20}){0,3}|\p{Lu}{1,20}|\p{Lo}+)?\d{0,5}$|^\p{L}\d\p{L}$/u;
const PATH = /^(~|\.{1,2}|[a-z]:)?[\\/]/i;
const SETTING = /^(true|false|yes|no|on|off|none)$/i;
// Results must be able to show an id, however random it looks.
const ID_NAME = /(^|[_-])(ids?|ref|uuid)$/i;

const pieces = (text: string): string[] => text.normalize().split(/[\s/\\@:.,=_~+*?&-]+/);

/** Long, and no word, as a key is. */
const isRandom = (text: string): boolean =>
  /[\da-f]{8}(-[\da-f]{4}){3}-/i.test(text) ||
  pieces(text).some((piece) => piece.length >= 12 && !WORD.test(piece));

/** Whether a value is a credential, going by its look and by the name of its variable, flag or header. */
export function looksSecret(name: string, value: string): boolean {
  if (value === "" || SETTING.test(value)) return false;
  if (/:\/\/[^/\s]+@|^(Bearer|Basic|Token) /i.test(value) || namedSecrets(value).length > 0)
    return true;
  // A path is no secret, even that of a key, and results must be able to show it.
  if (PATH.test(value) && !isSecretName(name)) return false;
  if (PATH.test(value) && pieces(value).every((piece) => WORD.test(piece)) && /.[\\/]/.test(value))
    return false;
  return isSecretName(name) || (isRandom(value) && !ID_NAME.test(name));
}

/** Whether its name casts doubt on a value. A path or a URL only says where a secret is, or is sent. */
const isInDoubt = ([name, value]: [string, string]): boolean =>
  suggestsSecret(name) && !SETTING.test(value) && !PATH.test(value) && !/^https?:\/\//.test(value);

/** Whether a value is plainly no secret, and so may be committed. What is neither stays in .dev.vars. */
export function looksPlain(name: string, value: string): boolean {
  if (value === "" || SETTING.test(value)) return true;
  if (looksSecret(name, value) || isRandom(value)) return false;
  if (isInDoubt([name, value]) || namedValues(value).some(isInDoubt)) return false;
  // A lone word may be a password, after -p or with a digit in it.
  const isLone = pieces(value).length === 1;
  if (isLone && (/^-[pk]$/i.test(name) || /\p{L}.*\d|\d.*\p{L}/u.test(value))) return false;
  // As in user:password.
  if (/^[^\s:/]{2,}:(?!\d+$|latest$)[^\s/]+$/.test(value)) return false;
  return pieces(value).every((piece) => WORD.test(piece));
}
