import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";

const TERMS = {
  agent: "One role that a model plays, with its own tools and its own MCP URL.",
  base: "A tool that a developer wrote and deployed. Variants are made from it.",
  variant: "A base with other words, or fewer arguments and fields. It needs no deploy.",
  combined: "A tool that calls several others, and gives one answer.",
  collection: "A tool that lets the model filter, sort and count what another tool lists.",
  toolset: "An agent's tools at exact versions, its instructions, and who may call it.",
  revision: "One saved state of a toolset. One revision is live at a time.",
  split:
    "A share of conversations gets another version of a tool, so that you can compare the two.",
  caller: "The name of a key or of a person who signs in. An admin gave it when the key was made.",
  scope: "A right that a key or a person holds, such as orders:read.",
  token:
    "The unit in which a model reads, and is paid for: about four letters. These figures are estimates.",
  guard: "A check that runs before a call, and tells the model why it refuses.",
  reach: "What a tool can do and see. It decides whether a change needs a second person.",
  read: "It only looks things up.",
  write: "It changes real data.",
  private: "It returns data that must not leave.",
  untrusted: "It returns text that outsiders wrote, which may try to steer the model.",
  egress: "It can send data to people outside.",
  live: "The agent gets this revision now.",
  pending: "It waits for a second person's approval.",
  included: "It went live as a part of a later revision.",
  cut: "The result was too long, so the model got only a part of it.",
  stale: "Another change went live first, so this one must be redone on top of that.",
  replaced: "It was live once. You can roll back to it.",
  rejected: "A person turned it down. It is kept, and can be redone.",
  broken: "The gateway cannot serve this agent, so its calls fail.",
  changed: "Its deployed code no longer matches what was recorded for this version.",
  removed: "This version is no longer deployed in the gateway.",
  interval:
    "The range in which the true rate lies, with 95% confidence. It narrows as calls come in.",
  recovery: "Of the calls that failed, the share after which the model's next try worked.",
};

export type TermName = keyof typeof TERMS;

export const isTerm = (name: string): name is TermName => Object.hasOwn(TERMS, name);

/** A word that explains itself when pressed, by mouse, touch or keyboard. */
export function Term({
  name,
  children = name,
}: {
  name: TermName;
  children?: ComponentChildren;
}): VNode {
  const id = useId();
  return (
    <>
      <button type="button" class="term" popovertarget={id} title={TERMS[name]}>
        {children}
      </button>
      <span id={id} popover="auto" class="meaning">
        {TERMS[name]}
      </span>
    </>
  );
}
