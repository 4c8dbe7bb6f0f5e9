import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Finding } from "../../../shared/check/finding.ts";
import type { Contract } from "../../../shared/registry/records.ts";
import { printable } from "../../../shared/util/printable.ts";
import type { Action, Loading } from "../hooks.ts";
import { may } from "../session.ts";
import type { Right } from "../session.ts";
import { count } from "./format.ts";
import { isTerm, Term } from "./terms.tsx";

interface Parent {
  children?: ComponentChildren;
}

/** A page's title, which also names the tab and takes the focus. Its children are the page's actions. */
export function Heading({
  title,
  lead,
  children,
}: Parent & { title: string; lead?: ComponentChildren }): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${title} · toolmask`;
    if (document.activeElement?.closest("main") === null) heading.current!.focus();
  }, [title]);
  return (
    <div class="heading">
      <div>
        <h1 tabIndex={-1} ref={heading}>
          {title}
        </h1>
        <p class="lead">{lead}</p>
      </div>
      <div class="row">{children}</div>
    </div>
  );
}

export const Problem = ({ error }: { error?: { message: string } }): VNode | null =>
  error ? (
    <p class="note error" role="alert">
      {error.message}
    </p>
  ) : null;

/** Shows what was loaded, or why it was not. With `page`, it stands for a whole page. */
export function Loaded<Value>({
  from,
  page,
  children,
}: {
  from: Loading<Value>;
  page?: boolean;
  children: (value: Value) => ComponentChildren;
}): VNode {
  const { value, error, reload } = from;
  if (!error)
    return value === undefined ? <p class="hint loading">Loading…</p> : <>{children(value)}</>;
  if (!page) return <Problem error={error} />;
  return (
    <Heading title={error.status === 404 ? "Not found" : "That did not work"} lead={error.message}>
      {error.status !== 404 && <button onClick={reload}>Try again</button>}
    </Heading>
  );
}

/** A button that runs `does` through `action`. It is in no form, so Enter in a field never presses it. */
export function ActionButton({
  action,
  does,
  kind,
  children,
}: Parent & { action: Action; does: () => Promise<unknown>; kind?: "primary" | "danger" }): VNode {
  return (
    <button type="button" class={kind} aria-disabled={action.busy} onClick={() => action.run(does)}>
      {children}
    </button>
  );
}

/** The controls, or why this caller does not get them. */
export const Needing = ({
  right,
  what,
  children,
}: Parent & { right: Right; what: string }): VNode =>
  may(right) ? (
    <>{children}</>
  ) : (
    <p class="hint">
      {what} needs the scope <code>registry:{right}</code>.
    </p>
  );

export const Badge = ({ text }: { text: string }): VNode => (
  <span class="badge" data-kind={text}>
    {isTerm(text) ? <Term name={text} /> : text}
  </span>
);

export const Traits = ({ contract: { effect, labels } }: { contract: Contract }): VNode => (
  <>
    {[effect, ...labels].map((text) => (
      <Badge text={text} />
    ))}
  </>
);

export const ToolLink = ({ to }: { to: string }): VNode => (
  <a class="ref" href={`#/tools/${to}`}>
    {to}
  </a>
);

export const Tokens = ({ number }: { number: number }): VNode => (
  <span class="tokens">
    about <Term name="token">{count(number, "token")}</Term>
  </span>
);

export const Code = ({ value }: { value: unknown }): VNode => (
  <pre tabIndex={0}>
    {printable(typeof value === "string" ? value : JSON.stringify(value, null, 2))}
  </pre>
);

export const Folded = ({ summary, children }: Parent & { summary: string }): VNode => (
  <details>
    <summary>{summary}</summary>
    {children}
  </details>
);

/** On a phone, each row becomes a block with its columns' names. */
export function Table({
  columns,
  rows,
}: {
  columns: string[];
  rows: ComponentChildren[][];
}): VNode {
  const head = (name: string): ComponentChildren => {
    const term = name.toLowerCase();
    return isTerm(term) ? <Term name={term}>{name}</Term> : name;
  };
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map((name) => (
              <th scope="col">{head(name)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell, at) => (
                <td data-label={columns[at]}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Findings({ findings }: { findings: Finding[] }): VNode {
  if (findings.length === 0) return <p class="note good">The checker finds nothing.</p>;
  return (
    <>
      {findings.map(({ level, waived, rule, tool, message, fix }) => (
        <p class={`note ${waived ? "" : level}`}>
          <b>
            {waived ? "Waived" : level === "error" ? "Error" : "Warning"}
            {tool && ` in ${tool}`}:
          </b>{" "}
          {message} {waived ?? fix} <span class="hint">Rule: {rule}</span>
        </p>
      ))}
    </>
  );
}
