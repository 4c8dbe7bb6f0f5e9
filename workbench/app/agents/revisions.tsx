import type { VNode } from "preact";
import type { Standing } from "../../../shared/registry/agents.ts";
import type { Past, Toolset } from "../../../shared/registry/records.ts";
import type { Published } from "../../../shared/registry/toolsets.ts";
import { answer, api, at } from "../api.ts";
import { go } from "../navigation.ts";
import { when } from "../ui/format.ts";

export type ListedRevision = Past & Standing;

export const historyOf = (agent: string): Promise<ListedRevision[]> =>
  answer(api.agents[":agent"].$get(at({ agent })));

export const isLive = ({ status }: ListedRevision): boolean => status === "live";

export const admitted = ({ callers, scopes }: Toolset): string =>
  [...callers, ...scopes.map((scope) => `anyone with the scope ${scope}`)].join(", ") || "nobody";

/** Goes where the registry has put a change, and says what became of it. */
export function showOutcome({
  agent,
  number,
  status,
  mergedWith,
  overtakes = [],
}: Published): void {
  const state = status === "pending" ? "waits for a second person's approval" : `is ${status}`;
  const said = [
    `Revision ${number} ${state}.`,
    status === "live" && `${agent} gets it within 10 seconds.`,
    mergedWith && `It also has the changes of revision ${mergedWith}.`,
    ...overtakes.map((one) => `Revision ${one} is now stale, and must be redone.`),
  ];
  go(
    status === "live" ? `#/agents/${agent}` : `#/agents/${agent}/${number}`,
    said.filter(Boolean).join(" "),
  );
}

export interface ToolChange {
  action: "use" | "try" | "promote" | "stop";
  use: string;
  percent?: number;
  note: string;
}

/** Publishes a change to one tool of an agent, as it stood in revision `base`. */
export async function changeTool(agent: string, base: number, change: ToolChange): Promise<void> {
  showOutcome(
    await answer(api.agents[":agent"].tools.$post({ ...at({ agent }), json: { ...change, base } })),
  );
}

export const Waiting = ({ revisions }: { revisions: ListedRevision[] }): VNode => (
  <>
    {revisions
      .filter(({ status }) => status === "pending")
      .map(({ agent, number, author, note }) => (
        <p class="note warning">
          <a href={`#/agents/${agent}/${number}`}>
            Review revision {number} of {agent}
          </a>
          , proposed by {author}
          {note ? `: ${note}` : "."}
        </p>
      ))}
  </>
);

export const rejection = ({ rejected_by, rejected_at, reason }: ListedRevision): string =>
  `${rejected_by} rejected it${rejected_at ? ` on ${when(rejected_at)}` : ""}${reason ? `: ${reason}` : "."}`;
