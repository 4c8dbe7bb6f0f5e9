import { signal } from "@preact/signals";
import type { SCOPES } from "../../shared/registry/records.ts";

export type Right = keyof typeof SCOPES;

export interface Me {
  caller: string;
  host: boolean;
  rights: Right[];
  approval: "sensitive" | "always" | "never";
  /** The gateway runs under `toolmask dev`. */
  local: boolean;
}

/** Who signed in last. It outlasts an expired key, so that the page behind the sign-in form does. */
export const me = signal<Me | undefined>(undefined);

export const key = signal(sessionStorage.getItem("key"));
key.subscribe((value) =>
  value ? sessionStorage.setItem("key", value) : sessionStorage.removeItem("key"),
);

export const may = (right: Right): boolean => me.value?.rights.includes(right) ?? false;

/** Also drops the tab's unsaved work, which the next person must not see. */
export function signOut(): void {
  sessionStorage.clear();
  location.reload();
}
