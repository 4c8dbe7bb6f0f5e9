/** FNV-1a, which tells texts apart without waiting. It hides no text that can be guessed. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x1000193);
  return (hash >>> 0).toString(36).padStart(7, "0");
}
