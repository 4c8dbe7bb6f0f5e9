import { useRoute } from "preact-iso/router";
import type { VNode } from "preact";
import type { Review as Compared } from "../../../shared/registry/agents.ts";
import { answer, api, at, withQuery } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { href, replaceAddress } from "../navigation.ts";
import { Changes } from "../ui/changes.tsx";
import { Select } from "../ui/field.tsx";
import { when } from "../ui/format.ts";
import { Badge, Heading, Loaded } from "../ui/parts.tsx";
import { Approval, RollBack } from "./decision.tsx";
import { historyOf, isLive, rejection } from "./revisions.tsx";
import type { ListedRevision } from "./revisions.tsx";

interface Review {
  revision: Compared;
  history: ListedRevision[];
  live: number;
}

async function loadReview(agent: string, number: string, chosen?: string): Promise<Review> {
  const history = await historyOf(agent);
  const live = history.find(isLive)?.number ?? 0;
  const replaced = history.some(
    (one) => String(one.number) === number && one.status === "replaced",
  );
  const from = chosen ?? (replaced ? String(live) : undefined);
  const revision = await answer(
    api.agents[":agent"][":number"].$get(at({ agent, number }), withQuery({ from })),
  );
  return { revision, history, live };
}

function Decision({ revision, live }: Review): VNode | null {
  const { agent, number, status, from } = revision;
  if (status !== "pending" && status !== "replaced") return null;
  // A decision is made beside the changes that it would bring, and no others.
  if (from !== live)
    return (
      <p class="note">
        <a href={`#/agents/${agent}/${number}`}>Compare with the live toolset</a> to act on it.
      </p>
    );
  return status === "pending" ? (
    <Approval revision={revision} />
  ) : (
    <RollBack revision={revision} live={live} />
  );
}

function Revision(review: Review): VNode {
  const { revision, history, live } = review;
  const { agent, number, status, author, approver, note, from, includes } = revision;
  const others = history.filter((one) => one.number !== number).map((one) => String(one.number));
  const lead = (
    <>
      <Badge text={status} /> By {author}, {when(revision.created_at)}
      {approver && `; approved by ${approver}`}. <a href={`#/agents/${agent}`}>All of {agent}</a>
    </>
  );
  return (
    <>
      <Heading title={`${agent}, revision ${number}`} lead={lead}>
        <Select
          label="Compare with revision"
          value={String(from)}
          options={[["0", "none"], ...others]}
          onChange={(other) => replaceAddress(href(`/agents/${agent}/${number}`, { from: other }))}
        />
      </Heading>
      {(status === "stale" || status === "rejected") && (
        <div class="card">
          <p>{status === "stale" ? "Another change went live first." : rejection(revision)}</p>
          <p class="hint">This edit is kept.</p>
          <a class="button primary" href={href("/toolset", { agent, redo: number })}>
            Redo it on the live toolset
          </a>
        </div>
      )}
      {note && <p class="note">{note}</p>}
      {includes.length > 0 && (
        <p class="note warning">
          It builds on revision {includes.join(" and ")}, which also waits. The changes below
          include that, and go live together.
        </p>
      )}
      {from > 0 && (
        <p class="hint">
          Before is revision {from}
          {from === live && ", which is live"}. After is this one.
        </p>
      )}
      <Changes changes={revision.changes} diff={revision.diff} />
      <Decision {...review} />
    </>
  );
}

export function RevisionPage(): VNode {
  const { params, query } = useRoute();
  const loading = useLoad(
    () => loadReview(params.agent!, params.number!, query.from),
    [query.from],
  );
  return (
    <Loaded from={loading} page>
      {(review) => <Revision {...review} />}
    </Loaded>
  );
}
