import { useRoute } from "preact-iso/router";
import type { ComponentProps, VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Toolset } from "../../../shared/registry/records.ts";
import type { Examined } from "../../../shared/registry/examine.ts";
import type { Catalog } from "../agents/catalog.ts";
import { showOutcome } from "../agents/revisions.tsx";
import { answer, api, ApiError, at } from "../api.ts";
import { useAction, useDraft, useLoad } from "../hooks.ts";
import { href, replaceAddress } from "../navigation.ts";
import { me } from "../session.ts";
import { TextField } from "../ui/field.tsx";
import { count } from "../ui/format.ts";
import { ActionButton, Findings, Heading, Loaded, Needing, Problem, Tokens } from "../ui/parts.tsx";
import { Term } from "../ui/terms.tsx";
import { Conflicts } from "./conflicts.tsx";
import { formOf, toolsetOf, withTool } from "./form.ts";
import type { Form, Merged } from "./form.ts";
import { ToolList } from "./tool-list.tsx";

export interface Start {
  agent: string;
  redo?: string;
  catalog: Catalog;
  head: Merged & { status: "live" | "pending" | "new" };
  initial: Form;
}

const routes = api.agents[":agent"];

function Checks({ report, toolset }: { report: Examined; toolset: Toolset }): VNode {
  const { approval } = me.value!;
  return (
    <>
      <header>
        <h2>{count(toolset.tools.length, "tool")}</h2>
        <Tokens number={report.tokens.reduce((sum, { masked }) => sum + masked, 0)} />
      </header>
      <Findings findings={report.findings} />
      {toolset.callers.length + toolset.scopes.length === 0 && (
        <p class="note warning">Nobody may call it yet. Name a caller or a scope.</p>
      )}
      {report.sensitive && approval !== "never" && (
        <p class="note">
          It has a <Term name="private" />, <Term name="egress" /> or writing tool, so a second
          person must approve.
        </p>
      )}
    </>
  );
}

function leadOf({ base }: Form, head: Start["head"]): string {
  if (base === 0) return "A new agent.";
  const waits = base === head.base && head.status === "pending";
  return `Your changes go on top of revision ${base}${waits ? ", which waits for approval" : ""}.`;
}

export function ToolsetEditor({ agent, redo, catalog, head, initial }: Start): VNode {
  const { use, replace } = useRoute().query;
  const { value: form, set, edited, drop } = useDraft(`toolset:${agent}:${redo ?? ""}`, initial);
  const [chosen, choose] = useState("");
  const action = useAction();
  // The version that a link brings joins the draft, and leaves the address so that it does so once.
  useLayoutEffect(() => {
    if (!use) return;
    set(withTool(form, use, catalog.nameOf, replace));
    replaceAddress(href("/toolset", { agent, redo }));
  }, [use]);

  const toolset = toolsetOf(form);
  const checked = useLoad(
    () => answer(routes.preview.$post({ ...at({ agent }), json: toolset })),
    [toolset],
    200,
  );
  const problems = [checked.error, action.error].flatMap((error) => error?.more.problems ?? []);
  const errorAt = (...path: (string | number)[]): string | undefined =>
    problems.find((one) => path.every((step, depth) => one.path[depth] === step))?.message;
  const text = (
    name: "callers" | "scopes" | "instructions" | "note",
  ): Omit<ComponentProps<typeof TextField>, "label"> => ({
    value: form[name],
    error: errorAt(name),
    onChange: (typed: string) => edit({ ...form, [name]: typed }),
  });
  const edit = (next: Form): void => {
    action.clear();
    set(next);
  };

  const publish = async (): Promise<void> => {
    if (chosen) throw new ApiError(400, `${chosen} is chosen but not added. Press Add first.`);
    if (form.conflicts.length > 0)
      throw new ApiError(409, "Settle the conflicts at the top of the page first.");
    try {
      const json = { toolset, base: form.base, note: form.note.trim() };
      const published = await answer(routes.$post({ ...at({ agent }), json }));
      drop();
      showOutcome(published);
    } catch (error) {
      const { conflicts, merged, head: base } = (error as ApiError).more;
      if (!conflicts) throw error;
      set(formOf({ toolset: merged as Toolset, base: base as number, conflicts }, form.note));
      scrollTo(0, 0);
      throw new ApiError(
        409,
        "Nothing is published yet, since someone else changed the same thing.",
      );
    }
  };

  return (
    <>
      <Heading title={`Toolset of ${agent}`} lead={leadOf(form, head)}>
        {edited && (
          <button onClick={() => confirm("Discard your edits?") && drop()}>Discard my edits</button>
        )}
      </Heading>
      <Conflicts agent={agent} form={form} set={edit} nameOf={catalog.nameOf} />
      <div class="editor">
        <div class="stack">
          <ToolList
            form={form}
            set={edit}
            catalog={catalog}
            before={head.toolset.tools}
            errorAt={errorAt}
            chosen={chosen}
            choose={choose}
          />
          <fieldset>
            <legend>Who may call it</legend>
            <div class="pair">
              <TextField
                type="lines"
                label="Callers"
                {...text("callers")}
                hint={
                  <>
                    A <Term name="caller" /> is a key's name. One a line, or with commas.
                  </>
                }
              />
              <TextField
                type="lines"
                label="Or anyone with a scope"
                {...text("scopes")}
                hint={
                  <>
                    A <Term name="scope" /> is a right that a key holds.
                  </>
                }
              />
            </div>
          </fieldset>
          <fieldset>
            <legend>Guidance</legend>
            <TextField
              type="lines"
              label="Instructions"
              {...text("instructions")}
              hint="What the model should know about the tools as a set, such as which to call first."
            />
          </fieldset>
        </div>
        <div class="card side">
          <div class="stack" aria-live="polite">
            <Loaded from={checked}>
              {(report) => <Checks report={report} toolset={toolset} />}
            </Loaded>
          </div>
          <TextField label="Note" placeholder="Why, for the history" {...text("note")} />
          <Needing right="edit" what="Publishing">
            <ActionButton action={action} kind="primary" does={publish}>
              Publish
            </ActionButton>
          </Needing>
          <Problem error={action.error} />
        </div>
      </div>
    </>
  );
}
