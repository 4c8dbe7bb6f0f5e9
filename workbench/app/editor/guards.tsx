import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { JsonSchema } from "../../../shared/schema/json-schema.ts";
import { isRecord } from "../../../shared/schema/json-schema.ts";
import { Choice, Fold, plainOptions, Problems, Text } from "./controls.tsx";
import type { Labelled } from "./controls.tsx";
import { Form } from "./form.ts";
import { List } from "./lists.tsx";
import { asList, member, optional } from "./slot.ts";
import type { Slot } from "./slot.ts";
import { Value } from "./value.tsx";

export const SYSTEM_HINT = "A system value comes from the caller's key or app, never the model.";
export const GUARD_HINT =
  "A guard checks the value on every call and refuses one that breaks its rule. The model does not see it beforehand.";

/** Nothing, where the base has no system values. */
export function SystemChoice(props: Labelled): VNode | null {
  const names = useContext(Form).base?.system ?? [];
  if (names.length === 0 && props.slot.value === undefined) return null;
  return <Choice {...props} none="None" options={plainOptions(names)} />;
}

function TextOrSystem(props: Labelled & { placeholder: string }): VNode {
  const { slot, label } = props;
  return (
    <div class="controls">
      {!isRecord(slot.value) && <Text {...props} />}
      <SystemChoice slot={member(optional(slot), "system")} label={`${label}, by system value`} />
    </div>
  );
}

export function Guard({ slot, schema }: { slot: Slot; schema?: JsonSchema }): VNode {
  const at = (key: string): Slot => member(slot, key);
  return (
    <>
      <List
        slot={at("oneOf")}
        label="Is one of"
        noun="value"
        blank=""
        item={(own, label) => <Value slot={own} label={label} schema={schema} />}
      />
      <div class="controls">
        <Text
          slot={at("pattern")}
          label="Matches"
          hint="A regular expression for the whole value, such as [0-9]+."
        />
        <Text
          slot={at("without")}
          label="Does not contain"
          hint="A word or regular expression, in any letter case."
        />
      </div>
      <SystemChoice
        slot={member(optional(at("equals")), "system")}
        label="Equals the system value"
        hint={SYSTEM_HINT}
      />
      <Fold summary="For a file path or a web address" slots={[at("inside"), at("origins")]}>
        <TextOrSystem slot={at("inside")} label="Inside the folder" placeholder="/docs" />
        <List
          slot={at("origins")}
          label="On one of these sites"
          noun="site"
          blank=""
          item={(own, label) => (
            <TextOrSystem slot={own} label={label} placeholder="https://example.com" />
          )}
        />
      </Fold>
      <Text
        slot={at("prompt")}
        label="Refusal"
        placeholder="By default, the model is told what is allowed"
        lines
      />
    </>
  );
}

export function Guards({ slot, schema }: { slot: Slot; schema?: JsonSchema }): VNode {
  // A lone guard has no number in the path of its errors.
  const item = (own: Slot): VNode => {
    const isListed = Array.isArray(slot.value);
    return (
      <>
        <Guard slot={isListed ? own : { ...own, path: slot.path }} schema={schema} />
        {isListed && <Problems path={own.path} own />}
      </>
    );
  };
  return (
    <List
      slot={asList(slot)}
      label="Guards"
      hint={GUARD_HINT}
      noun="guard"
      blank={{}}
      item={item}
    />
  );
}
