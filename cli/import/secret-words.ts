/**
 * Words that name a secret anywhere, as alternatives of a pattern. Each source adds its own:
 * `hash` is a secret in a table, but a commit in an API's answer.
 */
export const SECRET_WORDS = `token secret password passwd pwd passphrase credential credentials
  authorization jwt sessionid session_id apikey api_key access_key private_key license_key auth_key`
  .split(/\s+/)
  .join("|");
