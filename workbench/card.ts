import { html } from "hono/html";
import { printable } from "../shared/util/printable.ts";
import { argumentsIn, fieldsIn } from "./fields.ts";
import type { Field } from "./fields.ts";
import { code, folded } from "./parts.ts";
import type { Html } from "./view.ts";

export interface Described {
  tool: { name: string; description?: string; inputSchema: object };
  output?: object;
}

/** One tool's definition. With `kept`, the fields that are not in it are struck out. */
export function toolCard(title: unknown, described: Described, size: Html, kept?: Described): Html {
  const { tool } = described;
  const all = argumentsIn(tool);
  const fields = fieldsIn(described);
  const left = kept?.output && new Set(fieldsIn(kept).map(({ path }) => path));
  const field = ({ path }: Field): Html =>
    left?.has(path) === false ? html`<li><del>${path}</del></li>` : html`<li>${path}</li>`;
  const argument = ({ path, type, required, schema }: Field): Html =>
    html`<li>
      <code>${path}</code> <span class="hint">${type}${required && ", required"}</span>
      <p class="words">${printable(schema.description ?? "")}</p>
    </li>`;
  return html`<section class="card">
    <header>
      <h2>${title}</h2>
      <span>${size}</span>
    </header>
    <div>
      <p class="name">${tool.name}</p>
      <p class="words">${printable(tool.description ?? "")}</p>
    </div>
    <h3>Arguments</h3>
    ${
      all.length > 0
        ? html`<ul class="plain">
            ${all.map(argument)}
          </ul>`
        : html`<p class="hint">None.</p>`
    }
    <h3>Returns</h3>
    ${
      fields.length > 0
        ? html`<ul class="chips">
            ${fields.map(field)}
          </ul>`
        : html`<p class="hint">No declared fields.</p>`
    }
    ${folded("JSON", code(tool))}
  </section>`;
}
