import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { CombineSpec, StepSpec } from "../../../shared/compose/combine/spec.ts";
import { fieldPaths, withParents } from "../../../shared/compose/fields/field-paths.ts";
import { isRecord } from "../../../shared/schema/json-schema.ts";
import type { JsonSchema } from "../../../shared/schema/json-schema.ts";
import { Choice, Flag, Fold, plainOptions, Text, Tick } from "./controls.tsx";
import { Form } from "./form.ts";
import { Entries, Group, List } from "./lists.tsx";
import { Examples, Safeguards, Section, Words } from "./sections.tsx";
import { member, optional } from "./slot.ts";
import type { Slot } from "./slot.ts";
import { Value } from "./value.tsx";

const pathsIn = (schema: object = {}): string[] => withParents(fieldPaths(schema as JsonSchema));

function Wire(props: { slot: Slot; name: string; sources: string[]; input?: JsonSchema }): VNode {
  const { slot, name, sources, input } = props;
  const isWired = isRecord(slot.value) && "from" in slot.value;
  const kind: Slot = {
    path: [...slot.path, "kind"],
    value: isWired,
    set: (wired) => slot.set(wired ? { from: `input.${name}` } : { value: "" }),
  };
  const kept = (key: string): Slot => {
    const own = member(slot, key);
    return { ...own, set: (next) => own.set(next === undefined ? "" : next) };
  };
  return (
    <Group slot={slot} label={name}>
      <div class="controls">
        <Choice
          slot={kind}
          label="Comes from"
          options={[
            [true, "The model or a step"],
            [false, "A fixed value"],
          ]}
        />
        {isWired ? (
          <Text slot={kept("from")} label="Source" suggestions={sources} />
        ) : (
          <Value
            slot={kept("value")}
            label="Fixed value"
            schema={input?.properties?.[name]}
            root={input}
          />
        )}
      </div>
      {isWired && <Flag slot={member(slot, "unique")} label="Drop repeats from a list" />}
    </Group>
  );
}

function Step({ slot, label, sources }: { slot: Slot; label: string; sources: string[] }): VNode {
  const { tools } = useContext(Form);
  const at = (key: string): Slot => member(slot, key);
  const used = tools?.get((slot.value as StepSpec).mask);
  const input = used?.tool.inputSchema as JsonSchema | undefined;
  const skip = (key: string): Slot => member(optional(at("skipIf")), key);
  return (
    <Group slot={slot} label={label}>
      <div class="controls">
        <Text slot={at("name")} label="Step name" hint="Its result stands under this name." />
        <Text slot={at("mask")} label="Calls" suggestions={[...(tools?.keys() ?? [])]} />
      </div>
      <Entries
        slot={at("arguments")}
        label="Its arguments"
        hint="input.city is the model's argument city. first.id is the field id from the step named first."
        noun="argument"
        suggestions={pathsIn(input)}
        blank={(name) => ({ from: `input.${name}` })}
        item={(own, name) => <Wire slot={own} name={name} sources={sources} input={input} />}
      />
      <Fold
        summary="Failure, merging and skipping"
        slots={["optional", "hide", "merge", "skipIf"].map(at)}
      >
        <Flag slot={at("optional")} label="Go on if it fails" />
        <Flag slot={at("hide")} label="Keep its result from the model" />
        <Text
          slot={at("merge")}
          label="List to merge"
          hint="This list in its result joins those of other steps, as results."
          suggestions={pathsIn(used?.output)}
        />
        <div class="controls">
          <Text slot={skip("from")} label="Skip it if" suggestions={sources} />
          <Value slot={skip("equals")} label="Equals" />
        </div>
      </Fold>
    </Group>
  );
}

function Input({ slot, name }: { slot: Slot; name: string }): VNode {
  const at = (key: string): Slot => member(slot, key);
  const schema = { type: member<string>(slot, "type").value };
  return (
    <Group slot={slot} label={name}>
      <Text slot={at("description")} label="Help for the model" lines />
      <div class="controls">
        <Choice
          slot={at("type")}
          label="Type"
          none="As its steps need"
          options={plainOptions(["string", "number", "integer", "boolean"])}
        />
        <Value slot={at("default")} label="Default" schema={schema} />
      </div>
      <Flag slot={at("required")} label="The model must send it" />
      <List
        slot={at("enum")}
        label="Allowed values"
        noun="allowed value"
        blank=""
        item={(own, label) => <Value slot={own} label={label} schema={schema} />}
      />
    </Group>
  );
}

export function CombineForm({ spec, shown }: { spec: Slot; shown: object }): VNode {
  const { tools } = useContext(Form);
  const at = (key: string): Slot => member(spec, key);
  const { steps = [], unique } = spec.value as Partial<CombineSpec>;
  const inputs = Object.keys((shown as JsonSchema).properties ?? {});
  const sourcesOf = ({ path }: Slot): string[] => [
    ...inputs.map((name) => `input.${name}`),
    ...steps
      .slice(0, Number(path.at(-1)))
      .flatMap(({ name, mask }) =>
        pathsIn(tools?.get(mask)?.output).map((one) => `${name}.${one}`),
      ),
  ];
  const sameBy: Slot = {
    ...at("unique"),
    value: unique === true ? undefined : unique,
    set: (next) => at("unique").set(next ?? true),
  };
  return (
    <>
      <Words spec={spec} />
      <Section title="Steps">
        <List
          slot={at("steps")}
          label="The tools that one call runs"
          noun="step"
          blank={{ name: `step_${steps.length + 1}` }}
          item={(slot, label) => <Step slot={slot} label={label} sources={sourcesOf(slot)} />}
        />
        <Flag
          slot={at("parallel")}
          label="Run the steps at once"
          hint="It is faster, but no step can use another's result."
        />
        <Tick on={Boolean(unique)} set={(on) => at("unique").set(on || undefined)}>
          Drop repeats from merged lists
        </Tick>
        {unique && <Text slot={sameBy} label="Compare items by" placeholder="All their fields" />}
      </Section>
      <Section title="Arguments that the model sets">
        <Entries
          slot={at("input")}
          label="Words and limits"
          hint="The arguments follow from the steps. Add one here to say more about it."
          noun="argument"
          suggestions={inputs}
          blank={() => ({})}
          item={(slot, name) => <Input slot={slot} name={name} />}
        />
      </Section>
      <Section title="More">
        <Examples spec={spec} input={shown} />
        <Safeguards spec={spec} />
      </Section>
    </>
  );
}
