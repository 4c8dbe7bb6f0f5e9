import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Conflict, Spec } from "../../../shared/registry/records.ts";
import { printable } from "../../../shared/util/printable.ts";
import { theirWay } from "../their-way.ts";
import { ToolLink } from "../ui/parts.tsx";
import { inSpec, placeOf } from "./problems.ts";
import { withValueAt } from "./slot.ts";
import { asTyped } from "./text.ts";

export interface Clash {
  conflicts: Conflict[];
  /** Both sides' changes, with this editor's at each conflict. */
  merged: Spec;
  head: string;
}

/** Lets the editor choose a side wherever a newer version changed the same thing. */
export function Conflicts(props: { clash: Clash; settle: (definition: Spec) => void }): VNode {
  const { conflicts, merged, head } = props.clash;
  const [sides, setSides] = useState<Record<number, "mine" | "theirs">>({});
  const settle = (): void =>
    props.settle(
      conflicts.reduce(
        (definition, conflict, at) =>
          sides[at] === "theirs"
            ? (withValueAt(definition, conflict.path, theirWay(conflict)) as Spec)
            : definition,
        merged,
      ),
    );
  return (
    <section class="card">
      <h2>Someone changed the same thing</h2>
      <p>
        <ToolLink to={head} /> was saved after the version that you opened. Choose what stays. All
        other changes of you both are kept.
      </p>
      {conflicts.map((conflict, at) => (
        <div class="group" role="radiogroup" aria-label={placeOf(inSpec(conflict.path))}>
          <p class="label">{placeOf(inSpec(conflict.path))}</p>
          {(["theirs", "mine"] as const).map((side) => (
            <label class="tick">
              <input
                type="radio"
                name={`conflict-${at}`}
                checked={sides[at] === side}
                onChange={() => setSides({ ...sides, [at]: side })}
              />
              <span class="words">
                <b>{side === "mine" ? "Yours" : "Theirs"}:</b>{" "}
                {printable(asTyped(conflict[side])) || "not set"}
              </span>
            </label>
          ))}
        </div>
      ))}
      <button type="button" disabled={conflicts.some((_, at) => !sides[at])} onClick={settle}>
        Go on with these
      </button>
    </section>
  );
}
