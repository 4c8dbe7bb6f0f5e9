import type { VNode } from "preact";
import type { Change } from "../../../shared/registry/changes.ts";
import type { Difference } from "../../../shared/schema/diff.ts";
import { printable } from "../../../shared/util/printable.ts";
import { Folded, Table } from "./parts.tsx";

const NONE = <span class="hint">none</span>;

function Side({ change, side }: { change: Change; side: "before" | "after" }): VNode {
  if (!change[side]) return NONE;
  const words = change.words.filter(({ added, removed }) => !(side === "after" ? removed : added));
  return (
    <span class="words">
      {words.map(({ value, added, removed }) => {
        const text = printable(value);
        return added ? <ins>{text}</ins> : removed ? <del>{text}</del> : text;
      })}
    </span>
  );
}

/** Under the readable tables stands the registry's own diff, which leaves nothing out. */
export function Changes({ changes, diff }: { changes: Change[]; diff: Difference[] }): VNode {
  if (changes.length + diff.length === 0) return <p class="empty">Nothing differs.</p>;
  const columns = ["What", "Before", "After"];
  const exactly = (value: unknown): VNode =>
    value === undefined ? NONE : <code>{printable(JSON.stringify(value))}</code>;
  return (
    <>
      {[...Map.groupBy(changes, ({ section }) => section)].map(([section, rows]) => (
        <section class="stack changes" aria-label={section}>
          <h2>
            {section.startsWith("Tool ") ? (
              <>
                The tool <span class="name">{section.slice("Tool ".length)}</span>
              </>
            ) : (
              section
            )}
          </h2>
          <Table
            columns={columns}
            rows={rows.map((one) => [
              printable(one.label),
              <Side change={one} side="before" />,
              <Side change={one} side="after" />,
            ])}
          />
        </section>
      ))}
      {diff.length > 0 && (
        <Folded summary="Every difference, exactly">
          <div class="changes">
            <Table
              columns={columns}
              rows={diff.map(({ path, before, after }) => [
                printable(path.join(" › ")),
                exactly(before),
                exactly(after),
              ])}
            />
          </div>
        </Folded>
      )}
    </>
  );
}
