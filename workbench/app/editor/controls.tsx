import type { ComponentChildren, VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { canonical } from "../../../shared/schema/canonical.ts";
import type { Path } from "../../../shared/schema/field-path.ts";
import { asTyped } from "./text.ts";
import { useProblems } from "./form.ts";
import { isWithin } from "./slot.ts";
import type { Slot } from "./slot.ts";

export interface Labelled {
  slot: Slot;
  label: string;
  /** Says what the term means. */
  hint?: string;
}

/** The errors at a path. With `own`, not those that a control inside it shows. */
export function Problems({ path, own, id }: { path: Path; own?: boolean; id?: string }): VNode {
  const found = useProblems(path).filter((one) => !own || one.path.length === path.length);
  return (
    <div class="problems" id={id}>
      {found.map(({ message }) => (
        <p>{message}</p>
      ))}
    </div>
  );
}

interface Wiring {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

function Framed(props: Labelled & { tick?: boolean; control: (wiring: Wiring) => VNode }): VNode {
  const { slot, label, hint, tick } = props;
  const id = useId();
  const control = props.control({
    id,
    "aria-describedby": `${id}-hint ${id}-problems`,
    "aria-invalid": useProblems(slot.path).length > 0,
  });
  return (
    <div class="control">
      <label for={id} class={tick ? "tick" : undefined}>
        {tick && control}
        {label}
      </label>
      {!tick && control}
      <p class="hint" id={`${id}-hint`}>
        {hint}
      </p>
      <Problems path={slot.path} id={`${id}-problems`} />
    </div>
  );
}

export interface TextProps extends Labelled {
  /** What holds while the place is empty. */
  inherited?: string;
  placeholder?: string;
  suggestions?: readonly string[];
  lines?: boolean;
  numeric?: boolean;
  /** Applies the text once it is finished, where half of it could name something else. */
  whole?: boolean;
  parse?: (text: string) => unknown;
}

export function Text(props: TextProps): VNode {
  const { slot, inherited = "", suggestions, parse = (text) => text } = props;
  const read = (text: string): unknown => (text && text !== inherited ? parse(text) : undefined);
  const stored = canonical([slot.value]);
  // "1." and "1" are one value, so what was typed stays until something else changes the value.
  const [typed, setTyped] = useState<{ text: string; over: string }>();
  const own = slot.value === undefined ? inherited : asTyped(slot.value);
  const value = typed?.over === stored ? typed.text : own;
  const type = (finished: boolean) => (event: { currentTarget: { value: string } }) => {
    const text = event.currentTarget.value;
    const applies = finished || !props.whole;
    setTyped({ text, over: applies ? canonical([read(text)]) : stored });
    if (applies) slot.set(read(text));
  };
  const shared = {
    value,
    placeholder: props.placeholder ?? inherited,
    onInput: type(false),
    onChange: props.whole ? type(true) : undefined,
  };
  const control = (wiring: Wiring): VNode =>
    props.lines || value.includes("\n") ? (
      <textarea {...wiring} {...shared} />
    ) : (
      <>
        <input
          {...wiring}
          {...shared}
          autocomplete="off"
          list={suggestions && `${wiring.id}-list`}
          class={props.numeric ? "numeric" : undefined}
        />
        {suggestions && <Suggestions id={`${wiring.id}-list`} values={suggestions} />}
      </>
    );
  return <Framed {...props} control={control} />;
}

export function Suggestions({ id, values }: { id: string; values: readonly string[] }): VNode {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option value={value} />
      ))}
    </datalist>
  );
}

/** Text that is no number is kept, so that it is refused and not ignored. */
const asNumber = (text: string): unknown =>
  text.trim() && Number.isFinite(Number(text)) ? Number(text) : text;

export const Numeric = (props: TextProps): VNode => <Text {...props} numeric parse={asNumber} />;

export type Option = readonly [value: unknown, words: string];

export const plainOptions = (values: readonly unknown[]): Option[] =>
  values.map((value) => [value, asTyped(value)]);

export function Choice(props: Labelled & { options: readonly Option[]; none?: string }): VNode {
  const { slot, none } = props;
  const offered: Option[] = [...(none ? [[undefined, none] as const] : []), ...props.options];
  const isChosen = ([value]: Option): boolean => canonical([value]) === canonical([slot.value]);
  const options = offered.some(isChosen) ? offered : [...offered, ...plainOptions([slot.value])];
  const control = (wiring: Wiring): VNode => (
    <select
      {...wiring}
      onChange={({ currentTarget }) => slot.set(options[currentTarget.selectedIndex]![0])}
    >
      {options.map((option) => (
        <option selected={isChosen(option)}>{option[1]}</option>
      ))}
    </select>
  );
  return <Framed {...props} control={control} />;
}

/** Ticked, the place holds `on`. */
export function Flag(props: Labelled & { on?: unknown }): VNode {
  const { slot, on = true } = props;
  const control = (wiring: Wiring): VNode => (
    <input
      {...wiring}
      type="checkbox"
      checked={slot.value === on}
      onChange={({ currentTarget }) => slot.set(currentTarget.checked ? on : undefined)}
    />
  );
  return <Framed {...props} tick control={control} />;
}

export function Tick(props: {
  on: boolean;
  set: (on: boolean) => void;
  children: ComponentChildren;
}): VNode {
  return (
    <label class="tick">
      <input
        type="checkbox"
        checked={props.on}
        onChange={({ currentTarget }) => props.set(currentTarget.checked)}
      />
      <span>{props.children}</span>
    </label>
  );
}

export function Ticks<Value>(props: {
  all: readonly Value[];
  ticked: readonly Value[];
  set: (ticked: Value[]) => void;
}): VNode {
  const { all, ticked, set } = props;
  return (
    <div class="ticks">
      {all.map((one) => (
        <Tick
          on={ticked.includes(one)}
          set={(on) => set(on ? [...ticked, one] : ticked.filter((other) => other !== one))}
        >
          <code>{asTyped(one)}</code>
        </Tick>
      ))}
    </div>
  );
}

/** Starts open if one of `slots` is set, and opens for an error in one. */
export function Fold(props: {
  summary: string;
  slots: Pick<Slot, "path" | "value">[];
  children: ComponentChildren;
}): VNode {
  const { summary, slots, children } = props;
  const [open, setOpen] = useState(slots.some(({ value }) => value !== undefined));
  const faulty = useProblems([]).some(({ path }) =>
    slots.some((slot) => isWithin(slot.path, path)),
  );
  return (
    <details open={open || faulty} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {(open || faulty) && <div class="stack">{children}</div>}
    </details>
  );
}
