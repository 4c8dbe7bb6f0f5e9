import { useRoute } from "preact-iso/router";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Toolset } from "../../../shared/registry/records.ts";
import type { ToolUsage } from "../../../shared/usage/types.ts";
import { useAction, useLoad } from "../hooks.ts";
import { href } from "../navigation.ts";
import { may } from "../session.ts";
import { Select } from "../ui/field.tsx";
import { when } from "../ui/format.ts";
import { ActionButton, Loaded, Needing, Problem } from "../ui/parts.tsx";
import { Term } from "../ui/terms.tsx";
import { loadReport, versionOf } from "../usage/report.ts";
import { Sides } from "../usage/sides.tsx";
import type { Catalog } from "./catalog.ts";
import { changeTool, isLive } from "./revisions.tsx";
import type { ListedRevision } from "./revisions.tsx";

interface Props {
  use: string;
  split: NonNullable<Toolset["tools"][number]["split"]>;
  history: ListedRevision[];
  catalog: Catalog;
}

/** Since when these two versions have run side by side. Earlier calls would favour one of them. */
function startOf({ use, split, history }: Props): string {
  const wereLive = history.filter(({ live_at }) => live_at);
  const before = wereLive.findIndex(
    ({ toolset }) => !toolset.tools.some((one) => one.use === use && one.split?.use === split.use),
  );
  return wereLive.at(before < 0 ? -1 : before - 1)!.live_at!;
}

export function Split(props: Props): VNode {
  const { use, split, history, catalog } = props;
  const { agent, number } = history.find(isLive)!;
  const [tool, since] = [catalog.nameOf(use), startOf(props)];
  const report = useLoad(() => loadReport({ agent, tool, since }), [since]);
  const action = useAction();
  const end = (how: "promote" | "stop", note: string) => () =>
    changeTool(agent, number, { action: how, use, note });
  return (
    <section class="card" aria-label={`Split of ${tool}`}>
      <header>
        <h2>
          <Term name="split">Split</Term> of <span class="name">{tool}</span>
        </h2>
        <span class="hint">
          Since {when(since)}.{" "}
          <a href={href(`/tools/${split.use}/compare`, { with: use })}>See what differs</a>
        </span>
      </header>
      <Loaded from={report}>
        {({ tools }) => {
          const usage = (ref: string): ToolUsage | undefined =>
            tools.find(({ version }) => version === versionOf(ref, tool));
          return (
            <Sides
              current={{ ref: use, share: 100 - split.percent, usage: usage(use) }}
              tried={{ ref: split.use, share: split.percent, usage: usage(split.use) }}
            />
          );
        }}
      </Loaded>
      <Needing right="edit" what="Ending a split">
        <div class="row centred">
          <ActionButton
            action={action}
            kind="primary"
            does={end("promote", `Promote ${split.use}`)}
          >
            Promote
          </ActionButton>
          <ActionButton action={action} does={end("stop", `Stop trying ${split.use}`)}>
            Stop
          </ActionButton>
          <p class="hint">
            Promote gives everyone the new version. Stop gives everyone the current one.
          </p>
        </div>
      </Needing>
      <Problem error={action.error} />
    </section>
  );
}

export function StartSplit({
  live,
  catalog,
}: {
  live: ListedRevision;
  catalog: Catalog;
}): VNode | null {
  const [chosen, setChosen] = useState(useRoute().query.try);
  const action = useAction();
  const offered = live.toolset.tools.flatMap(({ use, split }) =>
    split ? [] : catalog.alike(use).filter((ref) => ref !== use),
  );
  const use = offered.find((ref) => ref === chosen) ?? offered[0];
  if (!use || !may("edit")) return null;
  const start = (): Promise<void> =>
    changeTool(live.agent, live.number, {
      action: "try",
      use,
      percent: 10,
      note: `Try ${use} on 10%`,
    });
  return (
    <section class="card">
      <h2>Try another version</h2>
      <p class="hint">
        A <Term name="split" /> gives it to a tenth of the conversations, and shows here how each
        side fares.
      </p>
      <div class="row">
        <Select label="Version to try" value={use} onChange={setChosen} options={offered} />
        <ActionButton action={action} does={start}>
          Try this on 10%
        </ActionButton>
      </div>
      <Problem error={action.error} />
    </section>
  );
}
