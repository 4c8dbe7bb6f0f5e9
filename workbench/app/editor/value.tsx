import type { VNode } from "preact";
import { isRecord } from "../../../shared/schema/json-schema.ts";
import type { JsonSchema } from "../../../shared/schema/json-schema.ts";
import { branches } from "../../../shared/schema/walk.ts";
import { parseJson } from "../../../shared/util/json.ts";
import { Choice, Numeric, plainOptions, Text } from "./controls.tsx";
import type { Labelled } from "./controls.tsx";
import { Group, List, Several } from "./lists.tsx";
import { member, optional } from "./slot.ts";
import type { Slot } from "./slot.ts";

// A recursive schema has no end, so deeper values are typed as JSON.
const MAX_DEPTH = 3;

/** The one form that a value takes beside null, or a schema of anything. */
export function formOf(schema: JsonSchema, root: JsonSchema): JsonSchema {
  const forms = branches(schema, root).filter(({ type }) => type !== "null");
  if (forms.length !== 1) return {};
  const types = [forms[0]!.type ?? []].flat().filter((type) => type !== "null");
  return { ...forms[0], type: types.length === 1 ? types[0] : undefined };
}

function jsonOrText(text: string): unknown {
  const value = parseJson(text);
  return value === undefined ? text : value;
}

export interface ValueProps extends Labelled {
  schema?: JsonSchema;
  root?: JsonSchema;
  /** What an empty control means. */
  none?: string;
  depth?: number;
}

/** The control that fits a value's schema. */
export function Value(props: ValueProps): VNode {
  const { slot, schema = {}, root = schema, none, depth = 0 } = props;
  const { type, enum: values, items, properties } = formOf(schema, root);
  const { value } = slot;
  if (values) return <Choice {...props} none={none ?? "Not set"} options={plainOptions(values)} />;
  if (type === "boolean") return <Choice {...props} none={none ?? "Not set"} options={YES_OR_NO} />;
  if (type === "string") return <Text {...props} placeholder={none} lines />;
  if (type === "number" || type === "integer") return <Numeric {...props} placeholder={none} />;
  if (depth < MAX_DEPTH && isRecord(items) && (value === undefined || Array.isArray(value))) {
    const form = formOf(items, root);
    if (form.enum) return <Several {...props} all={form.enum} />;
    const item = (own: Slot, label: string): VNode => (
      <Value slot={own} label={label} schema={items} root={root} depth={depth + 1} />
    );
    return <List {...props} noun="item" blank={form.properties ? {} : ""} item={item} />;
  }
  if (depth < MAX_DEPTH && properties && (value === undefined || isRecord(value)))
    return (
      <Group {...props}>
        <Members slot={optional(slot)} schema={schema} root={root} depth={depth + 1} />
      </Group>
    );
  const isJson = type === "object" || type === "array";
  return <Text {...props} placeholder={isJson ? "As JSON" : none} lines parse={jsonOrText} />;
}

const YES_OR_NO = [
  [true, "Yes"],
  [false, "No"],
] as const;

/** A control for each member of an object, and for any other that the value has. */
export function Members(props: {
  slot: Slot;
  schema: JsonSchema;
  root?: JsonSchema;
  depth?: number;
  /** A member's label. Without one, it gets no control. */
  labelOf?: (name: string) => string | undefined;
}): VNode {
  const { slot, schema, root = schema, depth, labelOf = (name) => name } = props;
  const { properties = {}, required } = formOf(schema, root);
  const names = new Set([...Object.keys(properties), ...Object.keys(slot.value ?? {})]);
  return (
    <div class="controls">
      {[...names].filter(labelOf).map((name) => (
        <Value
          key={name}
          slot={member(slot, name)}
          label={labelOf(name)!}
          hint={properties[name]?.description}
          none={required?.includes(name) ? "Required" : "Optional"}
          schema={properties[name]}
          root={root}
          depth={depth}
        />
      ))}
    </div>
  );
}
