import type { VNode } from "preact";
import { useRoute } from "preact-iso/router";
import { useState } from "preact/hooks";
import type { Revision } from "../../../shared/registry/records.ts";
import { basesOf, refsOf } from "../../../shared/registry/records.ts";
import { answer, api } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { go, href } from "../navigation.ts";
import { TextField } from "../ui/field.tsx";
import { when } from "../ui/format.ts";
import {
  Badge,
  Code,
  Folded,
  Heading,
  Loaded,
  Table,
  Tokens,
  ToolLink,
  Traits,
} from "../ui/parts.tsx";
import { Term } from "../ui/terms.tsx";
import { ToolCard } from "../ui/tool-card.tsx";
import { idOf } from "../versions.ts";
import { loadWithBase } from "./load.ts";
import type { Opened } from "./load.ts";
import { TryCall } from "./try-call.tsx";

/** What stands under a version: its base, the third party's tools, or else its operations. */
function RawSide({ version, base }: Opened): VNode {
  const { contract, definition, raw, operations } = version;
  if (base) {
    const title = (
      <>
        <Term name="base">Base</Term> <ToolLink to={base.ref} />
      </>
    );
    const size = <Tokens number={base.tokens} />;
    return <ToolCard title={title} described={base.contract} size={size} kept={contract} />;
  }
  if (raw.length > 0)
    return (
      <div class="stack">
        {raw.map((one) => (
          <ToolCard
            title="Raw"
            described={one}
            size={<Tokens number={one.tokens} />}
            kept={contract}
          />
        ))}
      </div>
    );
  return (
    <section class="card">
      <h2>Raw</h2>
      <p class="hint">There is no raw tool definition to compare. It calls:</p>
      <ul class="plain">
        {basesOf(definition).map((ref) => (
          <li>
            <ToolLink to={ref} />
          </li>
        ))}
        {operations.map(({ name, effect }) => (
          <li>
            <code>{name}</code> <Badge text={effect} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Agents({ tool }: { tool: string }): VNode {
  const agents = useLoad(() => answer(api.agents.$get()), []);
  const [typed, setTyped] = useState("");
  const [error, setError] = useState<string>();
  const give = (event: Event): void => {
    event.preventDefault();
    if (typed.trim()) go(href("/toolset", { use: tool, agent: typed.trim() }));
    else setError("Choose an agent, or name a new one.");
  };
  const users = (all: Revision[]): VNode => {
    const live = all.filter(({ live_at }) => live_at);
    const have = live.filter(({ toolset }) => refsOf(toolset).includes(tool));
    const others = live.filter(
      (one) => !have.includes(one) && one.toolset.tools.some(({ use }) => idOf(use) === idOf(tool)),
    );
    return (
      <>
        <p class="row">
          {have.length === 0 && "None yet."}
          {have.map(({ agent }) => (
            <a href={`#/agents/${agent}`}>{agent}</a>
          ))}
        </p>
        {others.map(({ agent }) => (
          <p>
            {agent} has another version.{" "}
            <a href={href(`/agents/${agent}`, { try: tool })}>Try this on 10%</a>
          </p>
        ))}
      </>
    );
  };
  return (
    <section class="card">
      <h2>Agents that have it</h2>
      <Loaded from={agents}>{users}</Loaded>
      <form class="row" onSubmit={give}>
        <TextField
          label="Agent"
          placeholder="Existing or new"
          suggestions={[...new Set(agents.value?.map(({ agent }) => agent))]}
          value={typed}
          onChange={setTyped}
          error={typed ? undefined : error}
        />
        <button>Give it this tool</button>
      </form>
    </section>
  );
}

function Versions({ version: { ref, definition, family } }: Opened): VNode {
  const row = (one: (typeof family)[number]): (VNode | string)[] => [
    <ToolLink to={one.ref} />,
    `${one.author}, ${when(one.created_at)}`,
    one.ref === ref ? (
      "This one"
    ) : (
      <a href={href(`/tools/${ref}/compare`, { with: one.ref })}>Compare</a>
    ),
  ];
  return (
    <section class="card">
      <h2>Versions</h2>
      <Table columns={["Version", "Saved", "Changes"]} rows={family.map(row)} />
      {definition.kind !== "deployed" && (
        <Folded summary="Spec">
          <Code value={definition} />
        </Folded>
      )}
    </section>
  );
}

function Tool(opened: Opened): VNode {
  const { ref, contract, definition, state, author, created_at, tokens, broken, headers } =
    opened.version;
  const edit = (make?: string): string => href(`/tools/${ref}/edit`, { make });
  const lead = (
    <>
      <Traits contract={contract} /> By {author}, {when(created_at)}
    </>
  );
  return (
    <>
      <Heading title={ref} lead={lead}>
        <a class="button" href={href("/usage", { tool: contract.tool.name })}>
          Usage
        </a>
        <a class="button" href={href("/graph", { node: `mask:${ref}` })}>
          Who is affected?
        </a>
        <a class="button primary" href={edit()}>
          {definition.kind === "deployed" ? "Make a variant" : "Edit as a new version"}
        </a>
      </Heading>
      {state === "changed" && (
        <p class="note warning">
          Its deployed code no longer matches this record. Raise its version in the code.
        </p>
      )}
      <div class="pair">
        <RawSide {...opened} />
        <ToolCard title="Masked" described={contract} size={<Tokens number={tokens} />} />
      </div>
      <p class="hint">
        These tokens are for the name, description and arguments. Try a call to add the result's.
      </p>
      <section class="card">
        <h2>Try a call</h2>
        {broken ? (
          <p class="note error">{broken}</p>
        ) : (
          <TryCall tool={ref} name={idOf(ref)} contract={contract} headers={headers} />
        )}
      </section>
      <div class="pair">
        <Agents tool={ref} />
        <Versions {...opened} />
      </div>
      <section class="card">
        <h2>Build on it</h2>
        <ul class="plain">
          <li>
            <a href={edit("narrow")}>Narrow it</a> to a separate <Term name="variant" />.
          </li>
          <li>
            <a href={edit("collection")}>Let the model query its list</a>, as a{" "}
            <Term name="collection" />.
          </li>
          <li>
            <a href={edit("combine")}>Join it with other tools</a> in one <Term name="combined" />{" "}
            tool.
          </li>
        </ul>
      </section>
    </>
  );
}

export function ToolPage(): VNode {
  const { tool } = useRoute().params as { tool: string };
  return (
    <Loaded page from={useLoad(() => loadWithBase(tool), [tool])}>
      {(opened) => <Tool key={opened.version.ref} {...opened} />}
    </Loaded>
  );
}
