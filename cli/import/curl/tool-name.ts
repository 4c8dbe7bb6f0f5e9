import { singular, snake, words } from "../text.ts";
import type { Graphql } from "./graphql.ts";

const VERBS: Record<string, string> = { POST: "create", PUT: "update", PATCH: "update" };
const VERB = /^(get|list|search|create|add|update|set|delete|send|post|upload)_/;

/** Such as list_issues for GET /repos/{owner}/{repo}/issues. */
export function routeName(method: string, template: string): string {
  const segments = template.replace(/\.\w+$/, "").split("/");
  const last = snake(
    segments.findLast((one) => /^[a-z]/i.test(one) && !/^(api|v\d\w*)$/.test(one)) ?? "data",
  );
  if (VERB.test(last)) return last;
  if (/^(search|query)$/.test(last)) return `run_${last}`;
  if (method === "GET" && !template.endsWith("}"))
    return `${singular(last) === last ? "get" : "list"}_${last}`;
  if (method === "POST" && template.endsWith("_id}")) return `update_${singular(last)}`;
  return `${VERBS[method] ?? method.toLowerCase()}_${singular(last)}`;
}

export function graphqlName({ name, isRead }: Graphql): string {
  return isRead && words(name).length === 1 ? `get_${snake(name)}` : snake(name);
}
