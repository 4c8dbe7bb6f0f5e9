import { useRoute } from "preact-iso/router";
import type { VNode } from "preact";
import { loadCatalog } from "../agents/catalog.ts";
import { answer, api, at } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { href, replaceAddress } from "../navigation.ts";
import { Changes } from "../ui/changes.tsx";
import { Select } from "../ui/field.tsx";
import { Heading, Loaded, ToolLink } from "../ui/parts.tsx";

export function ComparePage(): VNode {
  const { params, query } = useRoute();
  const ref = params.tool!;
  const other = query.with ?? ref;
  const routes = api.versions[":ref"];
  const loading = useLoad(
    () =>
      Promise.all([
        answer(routes.changes[":other"].$get(at({ ref, other }))),
        answer(routes.diff[":other"].$get(at({ ref, other }))),
        loadCatalog(),
      ]),
    [other],
  );
  return (
    <Loaded from={loading} page>
      {([changes, diff, catalog]) => (
        <>
          <Heading
            title="Compare versions"
            lead={
              <>
                From <ToolLink to={other} /> to <ToolLink to={ref} />.
              </>
            }
          >
            <Select
              label="From"
              value={other}
              options={[...new Set([...catalog.alike(ref), other])]}
              onChange={(chosen) => replaceAddress(href(`/tools/${ref}/compare`, { with: chosen }))}
            />
          </Heading>
          <Changes changes={changes} diff={diff} />
        </>
      )}
    </Loaded>
  );
}
