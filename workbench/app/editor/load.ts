import type { VersionDetails } from "../../../shared/registry/version-details.ts";
import { answer, api, at } from "../api.ts";
import type { Listed } from "../api.ts";

export type Detailed = Listed & VersionDetails;

export interface Opened {
  version: Detailed;
  base?: Detailed;
}

const load = (ref: string): Promise<Detailed> => answer(api.versions[":ref"].$get(at({ ref })));

export async function loadWithBase(ref: string): Promise<Opened> {
  const version = await load(ref);
  const { definition } = version;
  return { version, base: "base" in definition ? await load(definition.base) : undefined };
}
