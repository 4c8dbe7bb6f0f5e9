import type { ComponentChildren, VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Tool } from "../../../shared/mask/tool.ts";
import type { JsonSchema } from "../../../shared/schema/json-schema.ts";
import { Fold, Numeric, Text } from "./controls.tsx";
import { Form } from "./form.ts";
import { Entries, Group, List, Names } from "./lists.tsx";
import { member } from "./slot.ts";
import type { Slot } from "./slot.ts";
import { Members } from "./value.tsx";

// The parts that specs of several kinds have.

export function Section(props: {
  title: string;
  hint?: string;
  children: ComponentChildren;
}): VNode {
  return (
    <fieldset>
      <legend>{props.title}</legend>
      {props.hint && <p class="hint">{props.hint}</p>}
      {props.children}
    </fieldset>
  );
}

export function Words({ spec, inherited }: { spec: Slot; inherited?: Tool }): VNode {
  return (
    <Section title="Words">
      <div class="controls">
        <Text
          slot={member(spec, "name")}
          label="Tool name"
          hint="Lower-case letters, digits and _."
          inherited={inherited?.name}
        />
        <Text slot={member(spec, "title")} label="Title" hint="Optional. Apps show it to people." />
      </div>
      <Text
        slot={member(spec, "description")}
        label="Description"
        hint="The model reads this to decide when to call the tool."
        inherited={inherited?.description}
        lines
      />
    </Section>
  );
}

export function Examples(props: {
  spec: Slot;
  input: object;
  labelOf?: (name: string) => string | undefined;
}): VNode {
  const item = (slot: Slot, label: string): VNode => (
    <Group slot={slot} label={label}>
      <Members slot={slot} schema={props.input as JsonSchema} labelOf={props.labelOf} />
    </Group>
  );
  const slot = member(props.spec, "examples");
  return (
    <Fold summary="Examples" slots={[slot]}>
      <List
        slot={slot}
        label="Example calls"
        hint="Correct arguments, for the model to learn from."
        noun="example"
        blank={{}}
        item={item}
      />
    </Fold>
  );
}

const FAILURES = ["default", "400", "403", "404", "409", "429", "4xx", "5xx", "failed", "timeout"];

export function ErrorPrompts({ spec }: { spec: Slot }): VNode {
  const slot = member(spec, "errors");
  return (
    <Fold summary="Error prompts" slots={[slot]}>
      <Entries
        slot={slot}
        label="What the model is told when a call fails"
        hint="Name a failure by its status (404 is “not found”), by 4xx or 5xx, or as default for all others."
        noun="failure"
        suggestions={FAILURES}
        blank={() => ""}
        item={(own, key) => <Text slot={own} label={`Prompt for ${key}`} lines />}
      />
    </Fold>
  );
}

/** A collection neither asks for approval nor words its own note on a cut. */
export function Safeguards({ spec, collection }: { spec: Slot; collection?: boolean }): VNode {
  const at = (key: string): Slot => member(spec, key);
  const scopes = useContext(Form).base?.scopes ?? [];
  return (
    <>
      <Fold summary="Size of the result" slots={[at("budget"), at("more")]}>
        <Numeric
          slot={at("budget")}
          label="Budget"
          hint="The most tokens in one result. A longer one is cut. A token is about four letters."
        />
        {!collection && (
          <Text
            slot={at("more")}
            label="Advice after a cut"
            hint="Tells the model how to get the rest."
            lines
          />
        )}
      </Fold>
      <Fold summary="Who may call it" slots={[at("scopes"), at("confirm")]}>
        <Names
          slot={at("scopes")}
          label="Scopes"
          hint={`A scope is a permission on a caller's key. A caller needs all of these${scopes.length > 0 ? `, and ${scopes.join(", ")}` : ""}.`}
          noun="scope"
        />
        {!collection && (
          <Text
            slot={at("confirm")}
            label="Question before each call"
            hint="With one, a person must approve every call."
            lines
          />
        )}
      </Fold>
    </>
  );
}
