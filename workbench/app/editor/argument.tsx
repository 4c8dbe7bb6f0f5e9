import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { ArgumentSpec, NarrowSpec } from "../../../shared/compose/narrow/spec.ts";
import { typeOf } from "../../../shared/registry/fields.ts";
import { joinPath, memberEntries } from "../../../shared/schema/field-path.ts";
import { admits, isRecord } from "../../../shared/schema/json-schema.ts";
import type { JsonSchema } from "../../../shared/schema/json-schema.ts";
import { branches } from "../../../shared/schema/walk.ts";
import { asTyped } from "./text.ts";
import {
  argumentAt,
  editsInside,
  filled,
  isShown,
  keyOf,
  revealed,
  withArgument,
} from "./argument-edits.ts";
import { Flag, Fold, Numeric, Problems, Text, Tick } from "./controls.tsx";
import { Form } from "./form.ts";
import { Guards, SYSTEM_HINT, SystemChoice } from "./guards.tsx";
import { List, Several } from "./lists.tsx";
import { member } from "./slot.ts";
import type { Slot } from "./slot.ts";
import { formOf, Value } from "./value.tsx";

export interface Editing {
  spec: NarrowSpec;
  /** The spec as it was opened. */
  loaded: NarrowSpec;
  set: (spec: NarrowSpec) => void;
}

interface Place {
  names: string[];
  schema: JsonSchema;
  root: JsonSchema;
}

const LIMITS = [
  ["minimum", "Lowest", "number"],
  ["maximum", "Highest", "number"],
  ["maxLength", "Most characters", "string"],
  ["maxItems", "Most items", "array"],
] as const;
const RULES = ["default", "required", "enum", "prompt", "guard", ...LIMITS.map(([key]) => key)];

/** Allowed values and guards apply to each item of a list. */
function itemOf({ schema, root }: Place): JsonSchema {
  const form = formOf(schema, root);
  return isRecord(form.items) ? formOf(form.items, root) : form;
}

function Rules({ own, required, ...place }: Place & { own: Slot; required: boolean }): VNode {
  const { schema, root } = place;
  const at = (key: string): Slot => member(own, key);
  const form = formOf(schema, root);
  const item = itemOf(place);
  const limits = LIMITS.filter(
    ([key, , type]) =>
      at(key).value !== undefined || branches(schema, root).some((one) => admits(one, type)),
  );
  const allowed = { slot: at("enum"), label: "Allowed values" };
  return (
    <Fold summary="Default, limits and guards" slots={RULES.map(at)}>
      <div class="controls">
        <Value
          slot={at("default")}
          label="Default"
          hint="Sent when the model leaves it out."
          none={asTyped(form.default) || "None"}
          schema={schema}
          root={root}
        />
        {limits.map(([key, label]) => (
          <Numeric slot={at(key)} label={label} placeholder={asTyped(form[key]) || "No limit"} />
        ))}
      </div>
      {(!required || at("required").value) && (
        <Flag slot={at("required")} label="The model must send it" />
      )}
      {item.enum ? (
        <Several {...allowed} hint="With none ticked, all are allowed." all={item.enum} />
      ) : (
        <List
          {...allowed}
          hint="The model sees this list and must choose from it."
          noun="allowed value"
          blank=""
          item={(slot, label) => <Value slot={slot} label={label} schema={item} root={root} />}
        />
      )}
      <Text
        slot={at("prompt")}
        label="Correction"
        hint="What the model is told when its value is not valid."
        lines
      />
      <Guards slot={at("guard")} schema={item} />
    </Fold>
  );
}

function Argument(props: Editing & Place & { required: boolean }): VNode {
  const { spec, loaded, set, names, schema, root, required } = props;
  const path = joinPath(names);
  const value = argumentAt(spec, path);
  const own: Slot = {
    value,
    path: ["arguments", keyOf(spec, path)],
    set: (next) => set(withArgument(spec, path, next as ArgumentSpec)),
  };
  const filler = (key: "fixed" | "system"): Slot => ({
    ...member(own, key),
    set: (next) => set(filled(spec, path, { [key]: next })),
  });
  const shown = isShown(spec, path);
  const toggle = (on: boolean): void =>
    set(on ? revealed(spec, path, loaded) : filled(spec, path, { fixed: value.default }));
  const inside = editsInside(spec, path).map(([key, edit]) => ({
    path: ["arguments", key],
    value: edit,
  }));
  return (
    <div class="argument" role="group" aria-label={path}>
      <Tick on={shown} set={toggle}>
        <code>{path}</code>{" "}
        <span class="hint">
          {typeOf(schema, root)}
          {required && ", required"}
        </span>
      </Tick>
      {shown ? (
        <div class="stack indented">
          <div class="controls wording">
            <Text slot={member(own, "name")} label="Shown as" inherited={names.at(-1)} />
            <Text
              slot={member(own, "description")}
              label="Help for the model"
              inherited={schema.description}
              lines
            />
          </div>
          <Rules {...props} own={own} />
          {memberEntries(schema, root).length > 0 && (
            <Fold summary={`Arguments inside ${path}`} slots={inside}>
              <Arguments {...props} />
            </Fold>
          )}
          <Problems path={own.path} own />
        </div>
      ) : (
        <div class="stack indented">
          <div class="controls">
            <Value
              slot={filler("fixed")}
              label="Fixed value"
              hint="Sent on every call. The model never sees it."
              none={required && !value.system ? "Required" : "None"}
              schema={schema}
              root={root}
            />
            <SystemChoice slot={filler("system")} label="Or a system value" hint={SYSTEM_HINT} />
          </div>
          <Fold summary="Guards" slots={[member(own, "guard")]}>
            <Guards slot={member(own, "guard")} schema={itemOf(props)} />
          </Fold>
          <Problems path={own.path} own />
        </div>
      )}
    </div>
  );
}

/** The members of the object at `names`, which is the whole input if that is empty. */
export function Arguments(props: Editing & Place): VNode {
  const { names, schema, root } = props;
  const asking = useContext(Form).base?.fieldsArgument;
  const members = [...Map.groupBy(memberEntries(schema, root), ([name]) => name)].filter(
    ([name]) => names.length > 0 || name !== asking,
  );
  const { required = [] } = itemOf(props);
  if (members.length === 0) return <p class="hint">It takes none.</p>;
  return (
    <>
      {members.map(([name, forms]) => (
        <Argument
          {...props}
          key={name}
          names={[...names, name]}
          schema={forms.length === 1 ? forms[0]![1] : { anyOf: forms.map(([, form]) => form) }}
          required={required.includes(name)}
        />
      ))}
    </>
  );
}
