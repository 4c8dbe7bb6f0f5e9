import type { VNode } from "preact";
import { fieldPaths, withParents } from "../../../shared/compose/fields/field-paths.ts";
import type { Contract } from "../../../shared/registry/records.ts";
import { schemasAt, splitPath } from "../../../shared/schema/field-path.ts";
import { isRecord } from "../../../shared/schema/json-schema.ts";
import type { JsonSchema } from "../../../shared/schema/json-schema.ts";
import { Choice, Flag, Fold, Numeric, plainOptions, Text } from "./controls.tsx";
import type { Labelled } from "./controls.tsx";
import { Guard, GUARD_HINT, SYSTEM_HINT, SystemChoice } from "./guards.tsx";
import { Entries, Group, List, Names, Several } from "./lists.tsx";
import { ErrorPrompts, Examples, Safeguards, Section, Words } from "./sections.tsx";
import { asList, member, optional } from "./slot.ts";
import type { Slot } from "./slot.ts";
import { Value } from "./value.tsx";

const TYPES = "text integer real boolean date timestamp uuid bigint decimal(2) json text[]";
const TESTS = [
  ["eq", "is"],
  ["ne", "is not"],
  ["gt", "is over"],
  ["gte", "is at least"],
  ["lt", "is under"],
  ["lte", "is at most"],
  ["contains", "contains"],
  ["starts_with", "starts with"],
] as const;
const ALL_TESTS = [
  ...TESTS,
  ["in", "is one of"],
  ["during", "is during"],
  ["is_null", "is empty"],
  ["not_null", "is not empty"],
] as const;
const PAGING = [
  ["page", "Page number"],
  ["offset", "Rows to skip"],
  ["cursor", "Cursor from the page before"],
  ["link", "Link header"],
] as const;

interface Part {
  slot: Slot;
  /** The base's input. */
  input: JsonSchema;
}

const schemaAt = (input: JsonSchema, path: string): JsonSchema | undefined =>
  schemasAt(input, splitPath(path))[0]?.schema;

function Sent({ input, ...props }: Labelled & Part): VNode {
  return (
    <Entries
      {...props}
      noun="argument"
      suggestions={fieldPaths(input)}
      blank={() => ""}
      item={(slot, key) => (
        <Value slot={slot} label={key} schema={schemaAt(input, key)} root={input} />
      )}
    />
  );
}

function Column({ slot, name, input, paths }: Part & { name: string; paths: string[] }): VNode {
  // A type alone is the short form of a column.
  const column: Slot = {
    ...slot,
    value: isRecord(slot.value) ? slot.value : { type: slot.value },
    set: (next) =>
      slot.set(isRecord(next) && Object.keys(next).join() === "type" ? next.type : next),
  };
  const at = (key: string): Slot => member(column, key);
  const sort = (key: string): Slot => member(optional(at("sort")), key);
  return (
    <Group slot={slot} label={name}>
      <div class="controls">
        <Text slot={at("type")} label="Type" placeholder="text" suggestions={TYPES.split(" ")} />
        <Text slot={at("from")} label="Field in a row" placeholder={name} suggestions={paths} />
        <Text slot={at("description")} label="Help for the model" lines />
      </div>
      <Fold summary="Let the base filter and sort" slots={["filter", "epoch", "sort"].map(at)}>
        <p class="hint">
          Name the base's argument for each test that it can do, to read fewer rows.
        </p>
        <div class="controls">
          {TESTS.map(([test, words]) => (
            <Text
              slot={member(optional(at("filter")), test)}
              label={`${name} ${words}`}
              suggestions={fieldPaths(input)}
            />
          ))}
          <Choice
            slot={at("epoch")}
            label="Send times as"
            none="Dates"
            options={[
              ["seconds", "Seconds since 1970"],
              ["milliseconds", "Milliseconds since 1970"],
            ]}
          />
        </div>
        <Sent slot={sort("ascending")} label="To sort upwards, send" input={input} />
        <Sent slot={sort("descending")} label="To sort downwards, send" input={input} />
      </Fold>
    </Group>
  );
}

function SourceArgument({ slot, name, input }: Part & { name: string }): VNode {
  const at = (key: string): Slot => member(slot, key);
  const typed = { schema: schemaAt(input, name), root: input };
  const rules = ["type", "enum", "maxLength", "required", "default", "all", "guard"];
  return (
    <Group slot={slot} label={name} hint="Give it a name for the model, or else a value.">
      <div class="controls">
        <Text slot={at("name")} label="Shown as" />
        <Value slot={at("fixed")} label="Fixed value" {...typed} />
        <SystemChoice slot={at("system")} label="System value" hint={SYSTEM_HINT} />
      </div>
      <Text slot={at("description")} label="Help for the model" lines />
      <Fold summary="Default, limits and guard" slots={rules.map(at)}>
        <div class="controls">
          <Choice
            slot={at("type")}
            label="Type"
            none="Default (string)"
            options={plainOptions(["string", "integer", "number", "boolean", "strings"])}
          />
          <Numeric slot={at("maxLength")} label="Most characters" />
          <Value slot={at("default")} label="Default" {...typed} />
          <Value
            slot={at("all")}
            label="Value for all rows"
            hint="Replaces the default when a query uses the column of this name."
            {...typed}
          />
        </div>
        <Flag slot={at("required")} label="The model must send it" />
        <Names slot={at("enum")} label="Allowed values" noun="allowed value" />
        <Group slot={at("guard")} label="Guard" hint={GUARD_HINT}>
          <Guard slot={optional(at("guard"))} />
        </Group>
      </Fold>
    </Group>
  );
}

function Pages({ slot, input, paths }: Part & { paths: string[] }): VNode {
  const at = (key: string): Slot => member(slot, key);
  const by: Slot = { ...at("by"), set: (next) => (next ? at("by") : slot).set(next) };
  const fields = [
    ["next", "Field with the next cursor or link"],
    ["nextInLastRow", "Or its field in the last row"],
    ["more", "Field that says more pages follow"],
    ["isLast", "Field that marks the last page"],
    ["total", "Field with the number of all rows"],
  ] as const;
  return (
    <Group slot={slot} label="Pages" hint="How the base is asked for more rows.">
      <Choice slot={by} label="Pages go by" none="Nothing: one result has all" options={PAGING} />
      {slot.value !== undefined && (
        <>
          <div class="controls">
            <Text slot={at("argument")} label="Page argument" suggestions={fieldPaths(input)} />
            <Numeric slot={at("first")} label="Number of the first page" />
            {fields.map(([key, label]) => (
              <Text slot={at(key)} label={label} suggestions={paths} />
            ))}
          </div>
          <Sent slot={at("size")} label="For the largest pages, send" input={input} />
        </>
      )}
    </Group>
  );
}

export function CollectionForm(props: { spec: Slot; base: Contract; shown: object }): VNode {
  const { spec, base } = props;
  const at = (key: string): Slot => member(spec, key);
  const input = base.tool.inputSchema as JsonSchema;
  const paths = fieldPaths((base.output ?? {}) as JsonSchema);
  const rows = member<string>(spec, "rows").value;
  const inRow = paths.flatMap((path) => {
    const list = `${rows ?? splitPath(path)[0]}.`;
    return path.startsWith(list) ? path.slice(list.length) : [];
  });
  const columns = Object.keys(at("columns").value ?? {});
  const limit = (group: string, key: string): Slot => member(optional(at(group)), key);
  const filter = (slot: Slot): VNode => (
    <div class="controls">
      <Choice slot={member(slot, "column")} label="Column" options={plainOptions(columns)} />
      <Choice slot={member(slot, "op")} label="Test" options={ALL_TESTS} />
      <Value slot={member(slot, "value")} label="Value" hint='Write several as ["a", "b"].' />
    </div>
  );
  return (
    <>
      <Words spec={spec} />
      <Section title="Columns">
        <Entries
          slot={at("columns")}
          label="What the model can see, filter, sort and group by"
          noun="column"
          suggestions={inRow}
          blank={() => "text"}
          item={(slot, name) => <Column slot={slot} name={name} input={input} paths={inRow} />}
        />
        <Fold summary="Columns on request, and the key" slots={[at("show"), at("key")]}>
          <Several
            slot={at("show")}
            label="Sent unasked"
            hint="The model can ask for the others. With none ticked, all are sent."
            all={columns}
          />
          <Several
            slot={asList(at("key"))}
            label="Key"
            hint="The columns that identify a row, so that it counts once."
            all={columns}
          />
        </Fold>
      </Section>
      <Section title="Where the rows come from">
        <Text
          slot={at("rows")}
          label="List in the base's result"
          placeholder="Its only list"
          suggestions={withParents(paths)}
        />
        <Entries
          slot={at("arguments")}
          label="The base's arguments"
          noun="argument"
          suggestions={fieldPaths(input)}
          blank={() => ({})}
          item={(slot, name) => <SourceArgument slot={slot} name={name} input={input} />}
        />
        <Pages slot={at("pages")} input={input} paths={paths} />
        <List
          slot={at("where")}
          label="Filters that always hold"
          noun="filter"
          blank={{ column: columns[0], op: "eq" }}
          item={filter}
        />
      </Section>
      <Section title="More">
        <Fold summary="Limits" slots={[at("limit"), at("limits")]}>
          <div class="controls">
            <Numeric slot={limit("limit", "default")} label="Rows in an answer" placeholder="20" />
            <Numeric slot={limit("limit", "max")} label="Most rows on request" placeholder="100" />
            <Numeric slot={limit("limits", "rows")} label="Most rows read" />
            <Numeric slot={limit("limits", "pages")} label="Most pages read" />
            <Numeric slot={limit("limits", "bytes")} label="Most bytes read" />
            <Numeric slot={limit("limits", "ms")} label="Most milliseconds" />
          </div>
        </Fold>
        <Examples spec={spec} input={props.shown} />
        <ErrorPrompts spec={spec} />
        <Safeguards spec={spec} collection />
      </Section>
    </>
  );
}
