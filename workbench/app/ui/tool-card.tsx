import type { ComponentChildren, VNode } from "preact";
import { printable } from "../../../shared/util/printable.ts";
import { argumentsIn, fieldsIn } from "../../../shared/registry/fields.ts";
import { Code, Folded } from "./parts.tsx";

export interface Described {
  tool: { name: string; description?: string; inputSchema: object };
  output?: object;
}

interface Props {
  title: ComponentChildren;
  described: Described;
  size: ComponentChildren;
  /** The fields that are not in this one are struck out. */
  kept?: Described;
}

/** One tool's definition. */
export function ToolCard({ title, described, size, kept }: Props): VNode {
  const { tool } = described;
  const all = argumentsIn(tool);
  const fields = fieldsIn(described);
  const left = kept?.output && new Set(fieldsIn(kept).map(({ path }) => path));
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        <span>{size}</span>
      </header>
      <div>
        <p class="name">{tool.name}</p>
        <p class="words">{printable(tool.description ?? "")}</p>
      </div>
      <h3>Arguments</h3>
      {all.length === 0 ? (
        <p class="hint">None.</p>
      ) : (
        <ul class="plain">
          {all.map(({ path, type, required, schema }) => (
            <li>
              <code>{path}</code>{" "}
              <span class="hint">
                {type}
                {required && ", required"}
              </span>
              <p class="words">{printable(schema.description ?? "")}</p>
            </li>
          ))}
        </ul>
      )}
      <h3>Returns</h3>
      {fields.length === 0 ? (
        <p class="hint">No declared fields.</p>
      ) : (
        <ul class="chips">
          {fields.map(({ path }) => (
            <li>{left?.has(path) === false ? <del>{path}</del> : path}</li>
          ))}
        </ul>
      )}
      <Folded summary="JSON">
        <Code value={tool} />
      </Folded>
    </section>
  );
}
