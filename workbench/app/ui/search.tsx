import { useRoute } from "preact-iso/router";
import type { VNode } from "preact";
import { href, replaceAddress } from "../navigation.ts";

/** A list's search box. What is typed stands in the address as `q`, so that Back returns to it. */
export function Search({
  path,
  label,
  placeholder,
}: {
  path: string;
  label: string;
  placeholder: string;
}): VNode {
  const { page: _, ...query } = useRoute().query;
  return (
    <search>
      <input
        type="search"
        aria-label={label}
        placeholder={placeholder}
        autocomplete="off"
        value={query.q ?? ""}
        onInput={({ currentTarget }) =>
          replaceAddress(href(path, { ...query, q: currentTarget.value }))
        }
      />
    </search>
  );
}
