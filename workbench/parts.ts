import { html } from "hono/html";
import type { Finding } from "../shared/check/finding.ts";
import { may } from "../shared/registry/context.ts";
import type { RegistryContext } from "../shared/registry/context.ts";
import { SCOPES } from "../shared/registry/records.ts";
import type { Contract } from "../shared/registry/records.ts";
import { printable } from "../shared/util/printable.ts";
import type { Html } from "./view.ts";

export const RESULT = html`<div class="result" aria-live="polite"></div>`;

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const when = (time: string): string => `${time.slice(0, 16).replace("T", " ")} UTC`;

export const badge = (text: string): Html =>
  html`<span class="badge" data-kind="${text}">${text}</span>`;

export const traits = ({ effect, labels }: Contract): Html[] => [effect, ...labels].map(badge);

export const toolLink = (ref: string): Html =>
  html`<a class="ref" href="#/tools/${ref}">${ref}</a>`;

export const tokens = (number: number): Html =>
  html`<span class="tokens">about ${count(number, "token")}</span>`;

export function code(value: unknown): Html {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return html`<pre tabindex="0">${printable(text)}</pre>`;
}

export const folded = (summary: string, body: Html): Html =>
  html`<details>
    <summary>${summary}</summary>
    ${body}
  </details>`;

export function heading(title: string, lead: unknown, actions?: unknown): Html {
  return html`<div class="heading">
    <div>
      <h1 tabindex="-1">${title}</h1>
      <p class="lead">${lead}</p>
    </div>
    <div class="row">${actions}</div>
  </div>`;
}

export function table(columns: string[], rows: unknown[][]): Html {
  return html`<div class="table">
    <table>
      <thead>
        <tr>
          ${columns.map((name) => html`<th scope="col">${name}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr>
              ${row.map((cell, at) => html`<td data-label="${columns[at]}">${cell}</td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
}

export function input(label: string, name: string, value = "", hint = ""): Html {
  return html`<label
    >${label} <input name="${name}" value="${value}" placeholder="${hint}" autocomplete="off"
  /></label>`;
}

export function area(label: string, name: string, value = "", hint = ""): Html {
  return html`<label
    >${label} <textarea name="${name}" placeholder="${hint}">${value}</textarea>
  </label>`;
}

export function tick(label: unknown, name: string, value: string, on: boolean): Html {
  return html`<label class="tick"
    ><input type="checkbox" name="${name}" value="${value}" ${on && "checked"} /><span
      >${label}</span
    ></label
  >`;
}

export function choice(
  label: string,
  name: string,
  options: string[],
  chosen = "",
  none = "",
): Html {
  const option = (value: string): Html =>
    html`<option value="${value}" ${value === chosen && "selected"}>${value || none}</option>`;
  return html`<label
    >${label}
    <select name="${name}">
      ${(none ? ["", ...options] : options).map(option)}
    </select></label
  >`;
}

/** The controls, or why this caller does not get them. */
export function needing(
  context: RegistryContext,
  right: keyof typeof SCOPES,
  what: string,
  controls: Html,
): Html {
  if (may(context, right)) return controls;
  return html`<p class="hint">${what} needs the scope <code>${SCOPES[right]}</code>.</p>`;
}

export function findingList(findings: Finding[]): Html {
  if (findings.length === 0) return html`<p class="note good">The checker finds nothing.</p>`;
  return html`${findings.map(
    ({ level, waived, rule, tool, message, fix }) =>
      html`<p class="note ${waived ? "" : level}">
        <b
          >${waived ? "Waived" : level === "error" ? "Error" : "Warning"}:
          ${rule}${tool && ` in ${tool}`}.</b
        >
        ${message} ${waived ?? fix}
      </p>`,
  )}`;
}
