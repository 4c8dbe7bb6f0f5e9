import { isRecord } from "../../../shared/tooling.ts";
import { singular, snake } from "../text.ts";
import { isPlaceholder, isSecretName, looksRandom } from "./values.ts";

export interface PathParameter {
  name: string;
  value: string;
  isSecret: boolean;
}

// What follows one of these is somebody's name, whatever it looks like.
const OWNERS =
  /^(users?|orgs?|organi[sz]ations|repos|people|members|accounts|profiles|customers|teams|workspaces|tenants|namespaces|authors|u)$/i;
const NO_PLURAL = /(ss|us|is|ics|series|news|apis|services|ws|cms|sms|dns|graphs|stats|settings)$/i;
const ACTION =
  /^(me|self|my|current|search|query|list|count|all|latest|new|create|update|delete|batch|bulk|export|import|upload|download|lookup|info|status|summary|config|completions|public|@me)$/i;
const VERSION = /^(v\d+[\w.]*|\d\.\d+|20\d\d-\d\d(-\d\d)?|oauth2|s3|ec2|k8s)$/i;
const NAMING = /^(id|key|name|login|username|slug|handle|title|symbol|code|email)$/i;

/** The names and ids that an answer gives of itself. */
function namesIn(value: unknown, depth = 0): string[] {
  if (depth > 4) return [];
  if (Array.isArray(value)) return namesIn(value[0], depth + 1);
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, member]) =>
    typeof member === "string" && NAMING.test(key)
      ? member.toLowerCase()
      : namesIn(member, depth + 1),
  );
}

function decoded(text: string): string {
  return new URLSearchParams(`v=${text.replace(/[+&]/g, encodeURIComponent)}`).get("v")!;
}

/**
 * The path with a parameter in place of each id or name. `{name=value}` marks one that is not
 * recognised, and `{=word}` a word that is taken for one.
 */
export function pathTemplate(
  path: string,
  answer: unknown,
  secrets: string[],
): { template: string; parameters: PathParameter[] } {
  const names = new Set(namesIn(answer));
  const segments = path.split("/");
  // No model could know the ids in a webhook's address, so they count as parts of its secret.
  const isHook = /\b(web)?hooks?\b|^\/services\/T\w+\/B\w+\//i.test(path) && looksRandom(path);
  const parameters: PathParameter[] = [];
  const written: string[] = [];

  for (const [at, segment] of segments.entries()) {
    const [, stem = "", ending = ""] =
      /^(.*?)(\.(?:json|xml|csv|png|jpe?g|pdf|svg|rss|atom|txt)|(?<=.):[a-z]\w+)?$/s.exec(segment)!;
    const [, mark, given] = /^\{(\w*)=(.*)\}$/.exec(stem) ?? [];
    const value = decoded(given ?? stem);
    const before = written.at(-1) ?? "";
    const placeholder = /^:(\w+)$/.exec(stem)?.[1] ?? (isPlaceholder(value) ? value : undefined);
    const isSecret =
      secrets.some((secret) => decoded(segment).includes(secret)) ||
      /^bot(\d+:|[{<])/.test(segment) ||
      (placeholder
        ? isSecretName(placeholder)
        : isHook && /\d/.test(value) && !VERSION.test(value));
    const isWord = /^[a-z][a-z_.-]*$/i.test(value);
    const isVersion = VERSION.test(value) || (/^\d$/.test(value) && /^(api|)$/.test(before));
    const isRepo = segments[at - 2] === "repos" && before.startsWith("{");
    const isItem = /^[a-z_-]+s$/i.test(before) && !NO_PLURAL.test(before) && !value.endsWith("s");
    const isName =
      isRepo ||
      (!ACTION.test(value) && (OWNERS.test(before) || isItem || names.has(value.toLowerCase())));
    if (
      mark === "" ||
      !(mark ?? placeholder ?? (isSecret || (value && !isVersion && (!isWord || isName))))
    ) {
      written.push((given ?? stem) + ending);
      continue;
    }
    const noun =
      /^[a-z]/i.test(before) && !VERSION.test(before) && before !== "api"
        ? singular(snake(before))
        : "";
    const guess = isRepo
      ? "repo"
      : before === "repos"
        ? "owner"
        : isWord
          ? noun || "name"
          : snake(`${noun} id`);
    let name = isSecret
      ? "path_secret"
      : mark || snake(placeholder ?? "").replace(/^your_/, "") || guess;
    if (parameters.some((one) => one.name === name)) name += `_${parameters.length + 1}`;
    // A colon in a secret starts no verb.
    const whole = isSecret && given === undefined;
    parameters.push({ name, value: whole ? decoded(segment) : value, isSecret });
    written.push(`{${name}}${whole ? "" : ending}`);
  }
  return { template: written.join("/"), parameters };
}

/** The path that curl would ask for, or `undefined` if a value is missing. */
export function filledPath(path: string): string | undefined {
  const filled = path.replace(/\{\w*=([^}]*)\}/g, "$1");
  const isOpen = filled.split("/").some((part) => /^:\w+$/.test(part) || isPlaceholder(part));
  return isOpen ? undefined : filled;
}
