import type { VNode } from "preact";
import { fieldPaths, withParents } from "../../../shared/compose/fields/field-paths.ts";
import type { NarrowSpec } from "../../../shared/compose/narrow/spec.ts";
import type { Contract } from "../../../shared/registry/records.ts";
import { joinPath } from "../../../shared/schema/field-path.ts";
import type { JsonSchema } from "../../../shared/schema/json-schema.ts";
import { argumentAt, isShown } from "./argument-edits.ts";
import { Arguments } from "./argument.tsx";
import type { Editing } from "./argument.tsx";
import { Flag, Fold, Problems, Text, Ticks } from "./controls.tsx";
import {
  fieldRows,
  isOnRequest,
  isPicked,
  reshaped,
  returned,
  withOnRequest,
  withPicked,
} from "./field-edits.ts";
import { Entries, Group, Names, Several } from "./lists.tsx";
import { ErrorPrompts, Examples, Safeguards, Section, Words } from "./sections.tsx";
import { changed, member } from "./slot.ts";
import type { Slot } from "./slot.ts";
import { Value } from "./value.tsx";

type Props = Editing & { base: Contract };

const slotOf = (spec: NarrowSpec, set: Editing["set"]): Slot => ({
  value: spec,
  path: [],
  set: (next) => set(next as NarrowSpec),
});

function Fields({ base, spec, loaded, set }: Props): VNode {
  // The base's schema says nothing of what its text holds.
  const declared = spec.from ? [] : fieldPaths((base.output ?? {}) as JsonSchema);
  const rows = fieldRows(declared, declared.length > 0 ? loaded : spec);
  const ticked = rows.filter((path) => isPicked(spec, path));
  const pick = (paths: string[]): void => set(withPicked(rows, spec, paths, loaded));
  const shape = slotOf(spec, (next) => set(reshaped(rows, spec, next)));
  const at = (key: string): Slot => member(shape, key);
  const all = returned(rows, spec);
  const hold = (held: string[]): void =>
    set(
      held.length > 0 || base.fieldsArgument
        ? withOnRequest(rows, spec, held)
        : changed(spec, { show: undefined }),
    );
  return (
    <Section title="Fields that it returns">
      {declared.length > 0 ? (
        <>
          <div class="row small">
            <button type="button" onClick={() => pick(rows)}>
              Tick all
            </button>
            <button type="button" onClick={() => pick([])}>
              Tick none
            </button>
          </div>
          <div role="group" aria-label="Returned fields">
            <Ticks all={rows} ticked={ticked} set={pick} />
          </div>
          <Problems path={["pick"]} />
        </>
      ) : (
        <Names
          slot={at("pick")}
          label="Fields to keep"
          hint="The base declares none, so try a call and name them, such as items.title. End one with ? if it may be absent. With none, all is returned."
          noun="field"
        />
      )}
      <Fold summary="Fields on request" slots={[at("show")]}>
        <Group
          slot={at("show")}
          label="Sent only on request"
          hint={`A ticked field is left out until the model asks for it, which saves tokens.${base.fieldsArgument && !spec.show ? " Until you tick one, the base's choice holds." : ""}`}
        >
          <Ticks all={all} ticked={all.filter((path) => isOnRequest(spec, path))} set={hold} />
        </Group>
      </Fold>
      <Fold summary="Renamed and added fields" slots={[at("rename"), at("constants")]}>
        <Entries
          slot={at("rename")}
          label="Renamed fields"
          hint="Renaming customer.name to buyer also moves it out of customer."
          noun="field to rename"
          suggestions={withParents(ticked)}
          blank={(key) => key}
          item={(slot, key) => <Text slot={slot} label={`New name of ${key}`} whole />}
        />
        <Entries
          slot={at("constants")}
          label="Added fields"
          hint="Each has the same value in every result, such as a unit."
          noun="field name"
          blank={() => ""}
          item={(slot, key) => <Value slot={slot} label={`Value of ${key}`} />}
        />
      </Fold>
    </Section>
  );
}

function ResultFormat({ spec }: { spec: Slot }): VNode {
  const at = (key: string): Slot => member(spec, key);
  return (
    <Fold
      summary="Format of the result"
      slots={["structured", "from", "sections", "content", "keep"].map(at)}
    >
      <Flag
        slot={at("structured")}
        on={false}
        label="Send text only"
        hint="Leaves out the second copy of the result that programs read."
      />
      <p class="hint">The rest are for a tool from another party's server.</p>
      <Flag
        slot={at("from")}
        on="text"
        label="Take fields from the text"
        hint="For a tool whose text holds more than it declares."
      />
      <Names
        slot={at("sections")}
        label="Sections to keep"
        hint="Headings in a Markdown result. End one with ? if it may be absent."
        noun="heading"
      />
      <Several
        slot={at("content")}
        label="Kinds of content to keep"
        hint="With none ticked, no kind is singled out."
        all={["text", "image", "audio", "resource", "resource_link"]}
      />
      <Several
        slot={at("keep")}
        label="Extras to pass on"
        hint="Apps read these, and the model does not."
        all={["_meta", "icons"]}
      />
    </Fold>
  );
}

export function NarrowForm(props: Props): VNode {
  const { base, spec, set } = props;
  const slot = slotOf(spec, set);
  const root = base.tool.inputSchema as JsonSchema;
  const labelOf = (name: string): string | undefined =>
    isShown(spec, joinPath([name])) ? (argumentAt(spec, joinPath([name])).name ?? name) : undefined;
  return (
    <>
      <Words spec={slot} inherited={base.tool} />
      <Section
        title="Arguments that the model sets"
        hint="Untick one to hide it from the model or to fix its value."
      >
        <Arguments {...props} names={[]} schema={root} root={root} />
      </Section>
      <Fields {...props} />
      <Section title="More">
        <Examples spec={slot} input={root} labelOf={labelOf} />
        <ErrorPrompts spec={slot} />
        <Safeguards spec={slot} />
        <ResultFormat spec={slot} />
      </Section>
    </>
  );
}
