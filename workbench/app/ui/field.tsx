import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";

interface Labelled {
  label: ComponentChildren;
  /** Says what the field means. */
  hint?: ComponentChildren;
  error?: string;
}

interface Edited<Value> extends Labelled {
  value: Value;
  onChange(this: void, value: Value): void;
}

interface ControlProps {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

/** A label, a control, and under it the control's hint and error. */
export function Field({
  label,
  hint,
  error,
  children,
}: Labelled & { children: (props: ControlProps) => VNode }): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-about`, "aria-invalid": Boolean(error) })}
      <div id={`${id}-about`} class="about" aria-live="polite">
        {error && <p class="problem">{error}</p>}
        {hint && <p class="hint">{hint}</p>}
      </div>
    </div>
  );
}

interface TextProps extends Edited<string> {
  placeholder?: string;
  /** "lines" is a box that grows with its text. */
  type?: "text" | "lines" | "number" | "search" | "password";
  /** Values to offer while the person types. */
  suggestions?: string[];
}

export function TextField(props: TextProps): VNode {
  const { value, onChange, placeholder, type = "text", suggestions } = props;
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }): void =>
    onChange(currentTarget.value);
  const own = { value, onInput, placeholder, autocomplete: "off" };
  return (
    <Field label={props.label} hint={props.hint} error={props.error}>
      {(control) =>
        type === "lines" ? (
          <textarea {...control} {...own} />
        ) : (
          <>
            <input
              {...control}
              {...own}
              type={type as "text"}
              list={(suggestions && `${control.id}-list`) as undefined}
            />
            {suggestions && (
              <datalist id={`${control.id}-list`}>
                {suggestions.map((one) => (
                  <option value={one} />
                ))}
              </datalist>
            )}
          </>
        )
      }
    </Field>
  );
}

type Option = string | [value: string, text: string];

export function Select({
  value,
  onChange,
  options,
  ...rest
}: Edited<string> & { options: Option[] }): VNode {
  return (
    <Field {...rest}>
      {(control) => (
        <select
          {...control}
          value={value}
          onChange={({ currentTarget }) => onChange(currentTarget.value)}
        >
          {options
            .map((one) => (typeof one === "string" ? [one, one] : one))
            .map(([one, text]) => (
              <option value={one}>{text}</option>
            ))}
        </select>
      )}
    </Field>
  );
}

export function Tick({ label, value, onChange }: Omit<Edited<boolean>, "hint" | "error">): VNode {
  return (
    <label class="tick">
      <input
        type="checkbox"
        checked={value}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />
      <span>{label}</span>
    </label>
  );
}
