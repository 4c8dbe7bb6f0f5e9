import type { VNode } from "preact";
import { useRoute } from "preact-iso/router";
import { useRef } from "preact/hooks";
import type { Draft as Stored } from "../../../shared/registry/edit-spec.ts";
import { canonical } from "../../../shared/schema/canonical.ts";
import { answer, api, ApiError } from "../api.ts";
import { useAction, useDraft, useLoad } from "../hooks.ts";
import { go, href } from "../navigation.ts";
import {
  ActionButton,
  Findings,
  Heading,
  Loaded,
  Needing,
  Tokens,
  ToolLink,
} from "../ui/parts.tsx";
import { Term } from "../ui/terms.tsx";
import { ToolCard } from "../ui/tool-card.tsx";
import { idOf } from "../versions.ts";
import { Conflicts } from "./conflicts.tsx";
import type { Clash } from "./conflicts.tsx";
import { Fold, Text } from "./controls.tsx";
import { firstDraft, fromForm, toForm } from "./draft.ts";
import type { Draft } from "./draft.ts";
import { Form } from "./form.ts";
import type { Problem } from "./form.ts";
import { loadWithBase } from "./load.ts";
import type { Opened } from "./load.ts";
import { findingProblems, placeOf, problemsOf, withoutCode } from "./problems.ts";
import { member } from "./slot.ts";
import { SpecForm } from "./spec-form.tsx";
import { TryCall } from "./try-call.tsx";

type Previewed = Omit<Stored, "pack">;

const PAUSE_MS = 250;
const KINDS = { narrow: "variant", collection: "collection", combine: "combined" } as const;

async function send(draft: Draft, to: "preview" | "save"): Promise<Previewed> {
  const definition = fromForm(draft.definition);
  if (definition.kind === "narrow" && definition.spec.pick?.length === 0) {
    const message = "Tick at least one field for it to return.";
    throw new ApiError(422, message, { problems: [{ path: ["pick"], message }] });
  }
  const route = to === "save" ? api.versions : api.versions.preview;
  return answer<Previewed>(route.$post({ json: { ...draft, definition } }));
}

const ProblemList = ({ problems }: { problems: Problem[] }): VNode => (
  <>
    {problems.map(({ path, message }) => (
      <p class="note error">
        {path.length > 0 && <b>{placeOf(path)}: </b>}
        {message}
      </p>
    ))}
  </>
);

function Editor({
  version,
  base: under,
  make,
  agent,
}: Opened & { make?: string; agent?: string }): VNode {
  const first = firstDraft(version, make);
  const { kind } = first.definition;
  const base = first.from && under ? under : version;
  const draft = useDraft(`spec:${version.ref}:${first.from ? "edit" : kind}`, first);
  const { definition } = draft.value;
  const saving = useAction();
  const savedAs = useRef("");
  const now = canonical(draft.value);
  const preview = useLoad(() => send(draft.value, "preview"), [now], PAUSE_MS);
  // The last good preview stays while a mistake is mended.
  const good = useRef<Previewed | undefined>(undefined);
  const shown = (good.current = preview.value ?? good.current);

  const saveError = savedAs.current === now ? saving.error : undefined;
  const error = saveError ?? preview.error;
  const clash = error?.more.conflicts ? (error.more as unknown as Clash) : undefined;
  const refused = clash ? [] : problemsOf(error);
  const problems = [...refused, ...findingProblems(preview.value?.findings ?? [], definition)];

  const save = async (): Promise<void> => {
    savedAs.current = now;
    if (now === canonical(first) && (first.from || kind === "narrow"))
      throw new ApiError(422, "Nothing has changed, so there is no new version to save.");
    const { ref, warnings, mergedWith } = await send(draft.value, "save");
    draft.drop();
    const said = [
      `Saved ${ref}.`,
      mergedWith && `It also has the changes of ${mergedWith}.`,
      ...warnings,
      agent ? `Publish to give it to ${agent}.` : "No agent has it yet.",
    ];
    go(
      agent ? href("/toolset", { agent, use: ref, replace: version.ref }) : `#/tools/${ref}`,
      said.filter(Boolean).join(" "),
    );
  };

  const whole = { value: draft.value, path: [], set: (next: unknown) => draft.set(next as Draft) };
  const [id, number] = [member(whole, "id"), member(whole, "version")];
  const lead = (
    <>
      A <Term name={KINDS[kind]}>{kind === "combine" ? "combined tool" : KINDS[kind]}</Term>
      {kind !== "combine" && (
        <>
          {" "}
          of <ToolLink to={base.ref} />
        </>
      )}
      . No agent changes until its <Term name="toolset" /> gets the new version.
    </>
  );
  const made = kind === "combine" ? "Combine" : `Make a ${KINDS[kind]} of`;
  return (
    <>
      <Heading title={`${first.from ? "Edit" : made} ${version.ref}`} lead={lead}>
        {draft.edited && (
          <button type="button" onClick={() => confirm("Discard your changes?") && draft.drop()}>
            Discard changes
          </button>
        )}
      </Heading>
      <div class="editor">
        <div class="stack">
          <SpecForm
            definition={definition}
            loaded={first.definition}
            set={(next) => draft.set({ ...draft.value, definition: next })}
            base={base.contract}
            shown={shown?.contract.tool.inputSchema ?? {}}
            problems={problems}
          />
        </div>
        <div class="stack side outcome">
          {clash && (
            <Conflicts
              key={canonical(clash.conflicts)}
              clash={clash}
              settle={(next) =>
                draft.set({ ...draft.value, definition: toForm(next), from: clash.head })
              }
            />
          )}
          <section class="card" aria-label="Save">
            <div class="stack" aria-live="polite">
              <ProblemList problems={refused} />
              {preview.value && !clash && <Verdict preview={preview.value} />}
            </div>
            <Form.Provider value={{ problems }}>
              <Fold summary="Choose the version yourself" slots={[id, number]}>
                <div class="controls">
                  {!first.from && (
                    <Text
                      slot={id}
                      label="Registry name"
                      hint="The model never sees it."
                      placeholder={shown && idOf(shown.ref)}
                    />
                  )}
                  <Text slot={number} label="Number" placeholder={shown?.ref.split("@")[1]} />
                </div>
              </Fold>
            </Form.Provider>
            <Needing right="edit" what="Saving">
              <ActionButton action={saving} does={save} kind="primary">
                Save version
              </ActionButton>
            </Needing>
          </section>
          {shown && (
            <ToolCard
              title={preview.error ? "The last valid draft" : "What the model sees"}
              described={shown.contract}
              size={
                <>
                  <Tokens number={shown.tokens} />
                  {kind !== "combine" && <span class="hint">, from {base.tokens}</span>}
                </>
              }
            />
          )}
        </div>
      </div>
      {shown && (
        <section class="card">
          <h2>Try this draft</h2>
          <TryCall
            tool={fromForm(definition)}
            name={idOf(version.ref)}
            contract={shown.contract}
            headers={shown.headers}
          />
        </section>
      )}
    </>
  );
}

function Verdict({
  preview: { ref, findings, warnings, mergedWith },
}: {
  preview: Previewed;
}): VNode {
  return (
    <>
      <Findings findings={findings.map(withoutCode)} />
      {warnings.map((warning) => (
        <p class="note warning">{warning}</p>
      ))}
      {mergedWith && (
        <p class="note">
          <ToolLink to={mergedWith} /> is newer than the version that you opened. Its changes are
          kept beside yours.
        </p>
      )}
      <p class="hint">
        It will be saved as <b class="ref">{ref}</b>.
      </p>
    </>
  );
}

export function EditPage(): VNode {
  const { params, query } = useRoute();
  const { make, agent } = query;
  return (
    <Loaded page from={useLoad(() => loadWithBase(params.tool!), [params.tool])}>
      {(opened) => (
        <Editor key={`${opened.version.ref} ${make}`} {...opened} make={make} agent={agent} />
      )}
    </Loaded>
  );
}
