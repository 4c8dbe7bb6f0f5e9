/** Whether a media type is one JSON value, such as `application/json` or `application/ld+json`. */
export function isJsonType(type: string): boolean {
  return /^[^;]*[/+]json\s*(;|$)/i.test(type);
}
