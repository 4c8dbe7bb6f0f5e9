import type { html } from "hono/html";
import { api } from "../shared/registry/api.ts";
import type { RegistryContext } from "../shared/registry/context.ts";
import { Refused } from "../shared/registry/records.ts";
import type { Version } from "../shared/registry/records.ts";
import type { Reply } from "./browser.ts";

export type Html = ReturnType<typeof html>;

/** One request for a page. `form` is its query, or the form that it posts. */
export interface PageRequest {
  context: RegistryContext;
  params: Record<string, string>;
  form: URLSearchParams;
}

export type Answer = Pick<Reply, "go" | "notice"> & { page?: Html; part?: Html };

export type Listed = Version & { state: "ok" | "changed" | "removed"; tokens: number };

/** Pages change things only through the JSON API, so they can do nothing that it refuses. */
export async function ask<Result>(
  context: RegistryContext,
  path: (string | number)[],
  body?: object,
  method = body ? "POST" : "GET",
): Promise<Result> {
  const url = `http://registry/registry/api/${path.map(encodeURIComponent).join("/")}`;
  const request = new Request(url, { method, ...(body && { body: JSON.stringify(body) }) });
  const response = await api.fetch(request, context);
  if (!response.ok) throw new Refused(404, `The registry has no ${path.join("/")}.`);
  return (await response.json()) as Result;
}

export const textIn = (form: URLSearchParams, name: string): string => form.get(name)?.trim() ?? "";

/** A version's name in the registry, which the model never sees. */
export const idOf = (ref: string): string => ref.split("@")[0]!;

const natural = new Intl.Collator("en", { numeric: true });

/** The versions of each name, newest first. */
export function families<One extends { ref: string }>(versions: One[]): Map<string, One[]> {
  const sorted = versions.toSorted(
    (a, b) => natural.compare(idOf(a.ref), idOf(b.ref)) || natural.compare(b.ref, a.ref),
  );
  return Map.groupBy(sorted, ({ ref }) => idOf(ref));
}
