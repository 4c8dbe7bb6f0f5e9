import type { VNode } from "preact";
import type { Suggestion } from "../../../shared/usage/types.ts";
import { printable } from "../../../shared/util/printable.ts";
import { answer, api, at, withQuery } from "../api.ts";
import { useAction } from "../hooks.ts";
import { go, href } from "../navigation.ts";
import { may } from "../session.ts";
import { ActionButton, Code, Folded, Problem } from "../ui/parts.tsx";
import { refOf } from "./report.ts";

function SuggestionCard({ suggestion, since }: { suggestion: Suggestion; since?: string }): VNode {
  const { id, kind, agent, tool, version, title, evidence, spec, draft } = suggestion;
  const action = useAction();
  const apply = async (): Promise<void> => {
    const { ref, warnings } = (await answer(
      api.usage.suggestions[":id"].apply.$post({ ...at({ id }), json: {} }, withQuery({ since })),
    )) as { ref: string; warnings: string[] };
    go(
      href("/toolset", { agent, use: ref, replace: refOf(tool, version!) }),
      [`Saved ${ref}.`, ...warnings, "Publish it for everyone, or try it on 10% first."].join(" "),
    );
  };
  const byHand =
    version && kind !== "drop_tool" ? (
      <a class="button" href={href(`/tools/${refOf(tool, version)}/edit`, { agent })}>
        Edit the tool
      </a>
    ) : (
      <a class="button" href={href("/toolset", { agent })}>
        Change the toolset
      </a>
    );
  return (
    <li class="card suggestion">
      <div>
        <p>
          <b>{printable(title)}</b>
        </p>
        <p>{printable(evidence.text)}</p>
        <p class="hint">
          {agent} › {printable(version ? refOf(tool, version) : tool)}
        </p>
        {draft && (
          <Folded summary={spec ? "What the new version changes" : "The new version's spec"}>
            <Code value={spec ?? draft.definition.spec} />
          </Folded>
        )}
        <Problem error={action.error} />
      </div>
      {may("edit") && (
        <div class="row">
          {byHand}
          {draft && (
            <ActionButton action={action} kind="primary" does={apply}>
              Make this version
            </ActionButton>
          )}
        </div>
      )}
    </li>
  );
}

export function Suggestions({
  suggestions,
  since,
}: {
  suggestions: Suggestion[];
  since?: string;
}): VNode {
  return (
    <section class="stack" aria-label="Suggestions">
      <h2>Suggestions</h2>
      {suggestions.length === 0 ? (
        <p class="note">
          None for now. A suggestion needs a fault that keeps coming back in a live version.
        </p>
      ) : (
        <ul class="plain">
          {suggestions.map((one) => (
            <SuggestionCard key={one.id} suggestion={one} since={since} />
          ))}
        </ul>
      )}
    </section>
  );
}
