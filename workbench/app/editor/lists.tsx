import type { ComponentChildren, VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { Problems, Suggestions, Text, Ticks } from "./controls.tsx";
import type { Labelled } from "./controls.tsx";
import { member, optional } from "./slot.ts";
import type { Slot } from "./slot.ts";

export function Group(props: Labelled & { children: ComponentChildren }): VNode {
  const { slot, label, hint, children } = props;
  return (
    <div class="group" role="group" aria-label={label}>
      <div>
        <p class="label">{label}</p>
        <p class="hint">{hint}</p>
      </div>
      {children}
      <Problems path={slot.path} own />
    </div>
  );
}

function Item(props: { name: string; remove: () => void; children: ComponentChildren }): VNode {
  return (
    <div class="item">
      <div class="stack">{props.children}</div>
      <button type="button" aria-label={`Remove ${props.name}`} onClick={props.remove}>
        Remove
      </button>
    </div>
  );
}

interface ListProps extends Labelled {
  noun: string;
  /** A new item, and one that was emptied. */
  blank: unknown;
  item: (slot: Slot, label: string) => ComponentChildren;
}

export function List(props: ListProps): VNode {
  const { noun, blank } = props;
  const { value, path, set } = optional(props.slot);
  const items: unknown[] = Array.isArray(value) ? value : [];
  const slotAt = (at: number): Slot => ({
    value: items[at],
    path: [...path, at],
    set: (next) => set(items.with(at, next === undefined ? blank : next)),
  });
  return (
    <Group {...props}>
      {items.map((_, at) => (
        <Item name={`${noun} ${at + 1}`} remove={() => set(items.toSpliced(at, 1))}>
          {props.item(slotAt(at), `${noun[0]!.toUpperCase()}${noun.slice(1)} ${at + 1}`)}
        </Item>
      ))}
      <button type="button" onClick={() => set([...items, blank])}>
        Add {noun}
      </button>
    </Group>
  );
}

export function Names(props: Labelled & { noun: string; suggestions?: string[] }): VNode {
  const item = (slot: Slot, label: string): VNode => (
    <Text slot={slot} label={label} suggestions={props.suggestions} />
  );
  return <List {...props} blank="" item={item} />;
}

/** Some of `all`. Values that the spec has beside them are offered too. */
export function Several(props: Labelled & { all: readonly unknown[] }): VNode {
  const { value, set } = optional(props.slot);
  const ticked: unknown[] = Array.isArray(value) ? value : [];
  return (
    <Group {...props}>
      <Ticks all={[...new Set([...props.all, ...ticked])]} ticked={ticked} set={set} />
    </Group>
  );
}

interface EntriesProps extends Labelled {
  noun: string;
  suggestions?: readonly string[];
  blank: (key: string) => unknown;
  item: (slot: Slot, key: string) => ComponentChildren;
}

/** Values under names that the editor chooses. */
export function Entries(props: EntriesProps): VNode {
  const { noun, blank, suggestions = [] } = props;
  const slot = optional(props.slot);
  const keys = Object.keys(slot.value ?? {});
  const [typed, setTyped] = useState("");
  const id = useId();
  const name = typed.trim();
  const taken = keys.includes(name);
  const add = (): void => {
    if (!name || taken) return;
    member(slot, name).set(blank(name));
    setTyped("");
  };
  return (
    <Group {...props}>
      {keys.map((key) => {
        const own = member(slot, key);
        const set = (next: unknown): void => own.set(next === undefined ? blank(key) : next);
        return (
          <Item key={key} name={`${noun} ${key}`} remove={() => own.set(undefined)}>
            {props.item({ ...own, set }, key)}
          </Item>
        );
      })}
      <div class="adder">
        <input
          aria-label={`New ${noun}`}
          placeholder={`Choose or type the ${noun}`}
          autocomplete="off"
          list={id}
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          onKeyDown={({ key }) => key === "Enter" && add()}
        />
        <Suggestions id={id} values={suggestions.filter((one) => !keys.includes(one))} />
        <button type="button" disabled={!name || taken} onClick={add}>
          {taken ? "Already there" : `Add ${noun}`}
        </button>
      </div>
    </Group>
  );
}
