import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Failure } from "../../../shared/usage/types.ts";
import { printable } from "../../../shared/util/printable.ts";
import { answer, api, at, withQuery } from "../api.ts";
import { useAction, useDraft } from "../hooks.ts";
import { TextField } from "../ui/field.tsx";
import { when } from "../ui/format.ts";
import { ActionButton, Code, Folded, Table } from "../ui/parts.tsx";

const MAX_FAILURES = 20;

function EvalCase({ id, since }: { id: string; since?: string }): VNode {
  const user = useDraft(`case:${id}`, "");
  const [made, setMade] = useState<unknown>();
  const action = useAction();
  const make = async (): Promise<void> => {
    const request = api.usage.failures[":id"].case.$post(
      {
        ...at({ id }),
        json: { user: user.value },
      },
      withQuery({ since }),
    );
    setMade(((await answer(request)) as { case: unknown }).case);
  };
  return (
    <Folded summary="Make an eval case">
      <div class="stack">
        <TextField
          label="What had the person asked?"
          hint="An eval case asks a model this again, and checks its call."
          value={user.value}
          onChange={user.set}
          error={action.error?.message}
        />
        <div>
          <ActionButton action={action} does={make}>
            Show the case
          </ActionButton>
        </div>
        {made !== undefined && <Code value={made} />}
      </div>
    </Folded>
  );
}

export function Failures({ failures, since }: { failures: Failure[]; since?: string }): VNode {
  const rows = failures.slice(0, MAX_FAILURES).map((one) => [
    <>
      <span class="name">{one.tool}</span>
      <p class="hint">
        {one.agent}, {when(one.at)}
      </p>
    </>,
    <>
      {one.invalid.map(({ path, rule }) => (
        <p>
          <code>{printable(path)}</code> broke the rule <code>{rule}</code>.
        </p>
      ))}
      {one.unknownArguments.map((name) => (
        <p>
          There is no argument <code>{printable(name)}</code>.
        </p>
      ))}
      {one.arguments && <Code value={one.arguments} />}
    </>,
    <EvalCase key={one.id} id={one.id} since={since} />,
  ]);
  return (
    <section class="stack">
      <h2>Latest wrong calls</h2>
      <Table columns={["Tool", "What was wrong", "Test for it"]} rows={rows} />
    </section>
  );
}
