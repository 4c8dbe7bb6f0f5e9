import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Failure } from "../../../shared/usage/types.ts";
import { printable } from "../../../shared/util/printable.ts";
import { answer, api, at, withQuery } from "../api.ts";
import { useAction, useDraft } from "../hooks.ts";
import { notice } from "../navigation.ts";
import { TextField } from "../ui/field.tsx";
import { when } from "../ui/format.ts";
import { ActionButton, Code, Folded, Needing, Problem, Table } from "../ui/parts.tsx";
import { refOf } from "./report.ts";

const MAX_FAILURES = 20;

function EvalCase({ failure, since }: { failure: Failure; since?: string }): VNode {
  const { id, agent, tool, version } = failure;
  const user = useDraft(`case:${id}`, "");
  const [made, setMade] = useState<{ name: string }>();
  const action = useAction();
  const adding = useAction();
  const make = async (): Promise<void> => {
    const request = api.usage.failures[":id"].case.$post(
      {
        ...at({ id }),
        json: { user: user.value },
      },
      withQuery({ since }),
    );
    setMade(((await answer(request)) as { case: { name: string } }).case);
  };
  const add = async (): Promise<void> => {
    const request = { ...at({ ref: refOf(tool, version) }), json: { agent, case: made! } };
    const { ref } = await answer(api.versions[":ref"].cases.$post(request));
    notice.value = `The case is in the eval pack of ${ref}.`;
  };
  const edit = (typed: string): void => {
    user.set(typed);
    setMade(undefined);
  };
  return (
    <Folded summary="Make an eval case">
      <div class="stack">
        <TextField
          label="What had the person asked?"
          hint="An eval case asks a model this again, and checks its call."
          value={user.value}
          onChange={edit}
          error={action.error?.message}
        />
        <div>
          <ActionButton action={action} does={make}>
            Show the case
          </ActionButton>
        </div>
        {made && (
          <>
            <Code value={made} />
            <Needing right="edit" what="Adding it">
              <div>
                <ActionButton action={adding} kind="primary" does={add}>
                  Add it to the eval pack
                </ActionButton>
              </div>
              <p class="hint">It stays there for good, and all who read the registry can see it.</p>
            </Needing>
            <Problem error={adding.error} />
          </>
        )}
      </div>
    </Folded>
  );
}

export function Failures({ failures, since }: { failures: Failure[]; since?: string }): VNode {
  const rows = failures.slice(0, MAX_FAILURES).map((one) => [
    <>
      <span class="name">{one.tool}</span>
      <p class="hint">{refOf(one.tool, one.version)}</p>
      <p class="hint">
        {one.agent}, {when(one.at)}
      </p>
    </>,
    <>
      {one.invalid.map(({ path, rule }) => (
        <p>
          <code>{printable(path)}</code>{" "}
          {rule === "required" ? (
            "was missing"
          ) : (
            <>
              broke the rule <code>{rule}</code>
            </>
          )}
          .
        </p>
      ))}
      {one.unknownArguments.map((name) => (
        <p>
          There is no argument <code>{printable(name)}</code>.
        </p>
      ))}
      {one.arguments && <Code value={one.arguments} />}
    </>,
    <EvalCase key={one.id} failure={one} since={since} />,
  ]);
  return (
    <section class="stack">
      <h2>Latest wrong calls</h2>
      <Table columns={["Tool", "What was wrong", "Test for it"]} rows={rows} />
    </section>
  );
}
