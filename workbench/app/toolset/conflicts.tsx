import type { VNode } from "preact";
import type { Conflict } from "../../../shared/registry/records.ts";
import { answer, api, at } from "../api.ts";
import { useAction } from "../hooks.ts";
import { ActionButton, Code, Problem } from "../ui/parts.tsx";
import { formOf, withTheirs } from "./form.ts";
import type { Form } from "./form.ts";

interface Props {
  agent: string;
  form: Form;
  set(this: void, form: Form): void;
  nameOf(this: void, ref: string): string;
}

export function Conflicts({ agent, form, set, nameOf }: Props): VNode {
  const action = useAction();
  const settle = (conflict: Conflict, settled: Form): void =>
    set({ ...settled, conflicts: form.conflicts.filter((one) => one !== conflict) });
  const takeTheirs = async (conflict: Conflict): Promise<void> => {
    const { toolset } = await answer(
      api.agents[":agent"][":number"].$get(at({ agent, number: form.base })),
    );
    settle(conflict, withTheirs(form, conflict, formOf({ toolset, base: form.base }), nameOf));
  };
  return (
    <>
      {form.conflicts.map((conflict) => {
        const { path, mine, theirs } = conflict;
        const subject = path[0] === "tools" && path[1] ? `the tool ${path[1]}` : `the ${path[0]}`;
        return (
          <section class="card conflict" aria-label={`Conflict in ${subject}`}>
            <h2>Someone else also changed {subject}</h2>
            <p class="hint">
              Their change is in revision {form.base}. The form below has yours, and all their other
              changes. To keep some of each, edit it there and press Keep mine.
            </p>
            <div class="pair">
              <div class="stack">
                <h3>Theirs</h3>
                <Code value={theirs ?? "(removed)"} />
              </div>
              <div class="stack">
                <h3>Yours</h3>
                <Code value={mine ?? "(removed)"} />
              </div>
            </div>
            <div class="row">
              <ActionButton action={action} does={() => takeTheirs(conflict)}>
                Use theirs
              </ActionButton>
              <button onClick={() => settle(conflict, form)}>Keep mine</button>
            </div>
          </section>
        );
      })}
      <Problem error={action.error} />
    </>
  );
}
