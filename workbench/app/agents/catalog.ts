import { answer, api } from "../api.ts";
import type { Listed } from "../api.ts";
import { families } from "../versions.ts";

export interface Catalog {
  /** The newest version of each name in the registry. */
  latest: Listed[];
  has(this: void, ref: string): boolean;
  find(this: void, ref: string): Listed;
  /** The name that the model sees. */
  nameOf(this: void, ref: string): string;
  /** The versions that the model knows by the same name as this one, which is among them. */
  alike(this: void, ref: string): string[];
}

export async function loadCatalog(): Promise<Catalog> {
  const grouped = [...families(await answer(api.versions.$get())).values()];
  const byRef = new Map(grouped.flat().map((one) => [one.ref, one]));
  const nameOf = (ref: string): string => byRef.get(ref)?.contract.tool.name ?? ref;
  const byName = Map.groupBy(byRef.keys(), nameOf);
  return {
    latest: grouped.map(([newest]) => newest!),
    has: (ref) => byRef.has(ref),
    find: (ref) => byRef.get(ref)!,
    nameOf,
    alike: (ref) => byName.get(nameOf(ref)) ?? [ref],
  };
}
