import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { resultText } from "../../../shared/mask/result.ts";
import type { Contract, Spec } from "../../../shared/registry/records.ts";
import type { Tried } from "../../../shared/registry/trial.ts";
import { canonical } from "../../../shared/schema/canonical.ts";
import type { JsonSchema } from "../../../shared/schema/json-schema.ts";
import { answer, api } from "../api.ts";
import { useAction, useDraft } from "../hooks.ts";
import { me } from "../session.ts";
import { TextField } from "../ui/field.tsx";
import { count } from "../ui/format.ts";
import { ActionButton, Code, Needing, Problem, Tokens } from "../ui/parts.tsx";
import { Form } from "./form.ts";
import { laidOut, MAX_SHOWN } from "./text.ts";
import { Members } from "./value.tsx";

const CONVERSATION = "x-conversation-id";

function Answer(props: { title: string; texts: string[]; tokens: number }): VNode {
  const { title, texts, tokens } = props;
  return (
    <div class="stack">
      <header>
        <h3>{title}</h3>
        <Tokens number={tokens} />
      </header>
      <Code value={texts.map(laidOut).join("\n")} />
      {texts.some((text) => text.length > MAX_SHOWN) && (
        <p class="hint">Cut to {count(MAX_SHOWN, "character")}.</p>
      )}
    </div>
  );
}

function Outcome({ tried }: { tried: Tried }): VNode {
  const { result, tokens, definitionTokens, raw, rawTokens } = tried;
  if (result.isError) return <p class="note error">{resultText(result)}</p>;
  const others = result.content.filter(({ type }) => type !== "text").map(({ type }) => type);
  return (
    <>
      <div class="pair">
        {raw?.length ? <Answer title="Raw response" texts={raw} tokens={rawTokens ?? 0} /> : null}
        <Answer title="What the model gets" texts={[resultText(result)]} tokens={tokens} />
      </div>
      {others.length > 0 && <p class="hint">Also: {others.join(", ")}.</p>}
      <p class="note">
        This call costs the model about <b>{count(definitionTokens + tokens, "token")}</b>:{" "}
        {definitionTokens} for the definition and {tokens} for the result.
      </p>
    </>
  );
}

interface Props {
  /** A stored version, or a draft. */
  tool: string | Spec;
  /** Values are remembered under this name. */
  name: string;
  contract: Contract;
  /** The system headers that this caller may set. */
  headers: string[];
}

function TryForm({ tool, name, contract, headers }: Props): VNode {
  const typed = useDraft<Record<string, unknown>>(`try:${name}`, {});
  const system = useDraft<Record<string, string>>("system-values", {});
  const [conversation, setConversation] = useState(`try-${Date.now().toString(36)}`);
  const [last, setLast] = useState<{ tried: Tried; tool: string }>();
  const [asking, setAsking] = useState(false);
  const action = useAction();
  const schema = contract.tool.inputSchema as JsonSchema;
  // A remembered value may be for an argument that the draft has since lost.
  const given = Object.fromEntries(
    Object.entries(typed.value).filter(([key]) => Object.hasOwn(schema.properties ?? {}, key)),
  );
  const valueOf = (header: string): string =>
    header === CONVERSATION ? conversation : (system.value[header] ?? "");

  const call = async (write: boolean): Promise<void> => {
    setLast(undefined);
    setAsking(contract.effect === "write" && !write);
    if (contract.effect === "write" && !write) return;
    const sent = headers.map((header) => [header, valueOf(header).trim()] as const);
    const odd = sent.find(([, value]) => /[^ -~]/.test(value));
    if (odd) throw new Error(`The header ${odd[0]} can hold only plain ASCII letters and signs.`);
    const tried = await answer(
      api.try.$post(
        { json: { tool, arguments: given, write } },
        { headers: Object.fromEntries(sent.filter(([, value]) => value)) },
      ),
    );
    setLast({ tried, tool: canonical(tool) });
  };

  return (
    <Form.Provider value={{ problems: [] }}>
      <Members
        slot={{ value: given, path: [], set: (next) => typed.set(next as typeof given) }}
        schema={schema}
      />
      {headers.length > 0 && (
        <div class="controls">
          {headers.map((header) =>
            header === CONVERSATION ? (
              <TextField
                label="Conversation"
                hint="Calls under one name share what they have seen."
                value={conversation}
                onChange={setConversation}
              />
            ) : (
              <TextField
                label={`Header ${header}`}
                hint="A system value: the agent's app sets it, not the model."
                value={valueOf(header)}
                onChange={(value) => system.set({ ...system.value, [header]: value })}
              />
            ),
          )}
        </div>
      )}
      <div class="row centred">
        <ActionButton action={action} does={() => call(false)}>
          Call
        </ActionButton>
        <p class="hint">It runs for real, as {me.value?.caller}.</p>
      </div>
      <div class="result" aria-live="polite">
        {asking && (
          <>
            <p class="note warning">
              {contract.tool.name} changes real data. Run it with the values above?
            </p>
            <ActionButton action={action} does={() => call(true)} kind="danger">
              Yes, run it
            </ActionButton>
          </>
        )}
        <Problem error={action.error} />
        {last && last.tool !== canonical(tool) && (
          <p class="hint">This answer is from before your last change.</p>
        )}
        {last && <Outcome tried={last.tried} />}
      </div>
    </Form.Provider>
  );
}

export const TryCall = (props: Props): VNode => (
  <Needing right="try" what="A call">
    <TryForm {...props} />
  </Needing>
);
