import type { VNode } from "preact";
import type { Entry } from "../../../shared/registry/records.ts";
import type { Catalog } from "../agents/catalog.ts";
import { notice } from "../navigation.ts";
import { Select, TextField, Tick } from "../ui/field.tsx";
import { Traits } from "../ui/parts.tsx";
import { withTool } from "./form.ts";
import type { Form } from "./form.ts";

interface Props {
  form: Form;
  set(this: void, form: Form): void;
  catalog: Catalog;
  /** The tools before this edit. */
  before: Entry[];
  errorAt(this: void, ...path: (string | number)[]): string | undefined;
}

function ToolRow({ form, set, catalog, before, errorAt, at }: Props & { at: number }): VNode {
  const { tools } = form;
  const entry = tools[at]!;
  const { use, split, off } = entry;
  const name = catalog.nameOf(use);
  const alike = catalog.alike(use);
  const was = before.find((one) => catalog.nameOf(one.use) === name)?.use;
  // The registry counts only the ticked tools.
  const sent = tools.slice(0, at).filter((one) => !one.off).length;
  const change = (changes: Partial<Form["tools"][number]>): void =>
    set({ ...form, tools: tools.with(at, { ...entry, ...changes }) });
  const move = (to: number, way: string, arrow: string): VNode => (
    <button
      aria-label={`Move ${name} ${way}`}
      aria-disabled={!tools[to]}
      onClick={() =>
        tools[to] && set({ ...form, tools: tools.with(at, tools[to]).with(to, entry) })
      }
    >
      {arrow}
    </button>
  );
  return (
    <div class="entry" role="group" aria-label={name}>
      <div class="row centred">
        <Tick
          label={<span class="name">{name}</span>}
          value={!off}
          onChange={(on) => change({ off: !on })}
        />
        <span class="grow">
          {catalog.has(use) && <Traits contract={catalog.find(use).contract} />}
        </span>
        {tools.length > 1 && (
          <span class="row small">
            {move(at - 1, "up", "↑")}
            {move(at + 1, "down", "↓")}
          </span>
        )}
      </div>
      {!off && (
        <div class="row controls">
          <Select
            label="Version"
            value={use}
            options={alike}
            error={errorAt("tools", sent, "use")}
            onChange={(ref) =>
              change({ use: ref, ...(ref === split?.use && { split: undefined }) })
            }
          />
          {alike.length > 1 && (
            <Select
              label="Split with"
              value={split?.use ?? ""}
              error={errorAt("tools", sent, "split", "use")}
              options={[["", "no split"], ...alike.filter((ref) => ref !== use)]}
              onChange={(ref) =>
                change({ split: ref ? { percent: 10, ...split, use: ref } : undefined })
              }
            />
          )}
          {split && (
            <TextField
              label="Its share, %"
              type="number"
              value={String(split.percent || "")}
              error={
                errorAt("tools", sent, "split", "percent") && "Use a whole number from 1 to 99."
              }
              onChange={(typed) => change({ split: { ...split, percent: Number(typed) } })}
            />
          )}
          {!split && was && was !== use && (
            <button onClick={() => change({ use: was, split: { use, percent: 10 } })}>
              Try this on 10%
            </button>
          )}
        </div>
      )}
    </div>
  );
}

export function ToolList(
  props: Props & { chosen: string; choose(this: void, ref: string): void },
): VNode {
  const { form, set, catalog, chosen, choose } = props;
  const add = (): void => {
    if (!chosen) return;
    set(withTool(form, chosen, catalog.nameOf));
    choose("");
    notice.value = `Added ${chosen}. It is not published yet.`;
  };
  return (
    <fieldset>
      <legend>Tools</legend>
      {form.tools.map(({ use }, at) => (
        <ToolRow {...props} key={catalog.nameOf(use)} at={at} />
      ))}
      <div class="inline">
        <Select
          label="Tool to add"
          value={chosen}
          onChange={choose}
          options={[["", "Choose a tool"], ...catalog.latest.map(({ ref }) => ref)]}
        />
        <button onClick={add} aria-disabled={!chosen}>
          Add
        </button>
      </div>
    </fieldset>
  );
}
