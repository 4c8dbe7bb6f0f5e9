import { useRoute } from "preact-iso/router";
import type { ComponentChildren, VNode } from "preact";
import { printable } from "../../../shared/util/printable.ts";
import { answer, api } from "../api.ts";
import type { Listed } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { href } from "../navigation.ts";
import { count, matches } from "../ui/format.ts";
import { Badge, Heading, Loaded, Table, ToolLink, Traits } from "../ui/parts.tsx";
import { Search } from "../ui/search.tsx";
import { Term } from "../ui/terms.tsx";
import { families } from "../versions.ts";

const PAGE = 50;
const KINDS = {
  deployed: "base",
  narrow: "variant",
  combine: "combined",
  collection: "collection",
} as const;

function row([latest, ...older]: Listed[]): ComponentChildren[] {
  const { ref, contract, definition, state, tokens } = latest!;
  return [
    <>
      <ToolLink to={ref} /> {older.length > 0 && <span class="hint">and {older.length} older</span>}
      <p class="clamp">{printable(contract.tool.description.slice(0, 300))}</p>
    </>,
    <>
      <Term name={KINDS[definition.kind]} /> {state !== "ok" && <Badge text={state} />}
    </>,
    <Traits contract={contract} />,
    tokens,
  ];
}

function Results({ versions }: { versions: Listed[] }): VNode {
  const { q = "", page: asked } = useRoute().query;
  const wanted = ({ ref, definition, contract: { tool, labels, effect } }: Listed): boolean =>
    matches(q, [ref, tool.name, tool.description, KINDS[definition.kind], effect, ...labels]);
  const found = [...families(versions.filter(wanted)).values()];
  if (found.length === 0)
    return (
      <p class="empty">
        {q
          ? "No tool matches. Try fewer words."
          : "This gateway has no masks yet. Add one to its serve({ masks }), and deploy it."}
      </p>
    );
  const last = Math.ceil(found.length / PAGE);
  const page = Math.min(Math.max(Math.trunc(Number(asked)) || 1, 1), last);
  const link = (to: number, text: string): VNode => (
    <a class="button" href={href("/tools", { q, page: to })}>
      {text}
    </a>
  );
  return (
    <>
      <p class="hint" aria-live="polite">
        {count(found.length, "tool")}
        {last > 1 && `, page ${page} of ${last}`}
      </p>
      <Table
        columns={["Tool", "Kind", "Reach", "Tokens (est.)"]}
        rows={found.slice((page - 1) * PAGE, page * PAGE).map(row)}
      />
      <div class="row">
        {page > 1 && link(page - 1, "Previous")}
        {page < last && link(page + 1, "Next")}
      </div>
    </>
  );
}

export function ToolsPage(): VNode {
  const loading = useLoad(() => answer(api.versions.$get()), []);
  return (
    <Loaded from={loading} page>
      {(versions) => (
        <>
          <Heading
            title="Tools"
            lead={
              <>
                A <Term name="base" /> is deployed code. A <Term name="variant" /> narrows one, and
                needs no deploy.
              </>
            }
          />
          <Search
            path="/tools"
            label="Search tools"
            placeholder="Search by name, description or label"
          />
          <Results versions={versions} />
        </>
      )}
    </Loaded>
  );
}
