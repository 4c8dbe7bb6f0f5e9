import type { VNode } from "preact";
import type { Shown } from "../../../shared/registry/toolsets.ts";
import { answer, api, at } from "../api.ts";
import { useAction, useDraft, useLoad } from "../hooks.ts";
import { may, me } from "../session.ts";
import { TextField } from "../ui/field.tsx";
import { ActionButton, Findings, Loaded, Needing, Problem } from "../ui/parts.tsx";
import { showOutcome } from "./revisions.tsx";

const routes = api.agents[":agent"][":number"];

export function Approval({ revision }: { revision: Shown }): VNode {
  const { agent, number, author, digest, toolset } = revision;
  const action = useAction();
  const reason = useDraft(`reason:${agent}:${number}`, "");
  const checked = useLoad(
    () => answer(api.agents[":agent"].preview.$post({ ...at({ agent }), json: toolset })),
    [],
  );
  const approve = async (): Promise<void> =>
    showOutcome(await answer(routes.approve.$post({ ...at({ agent, number }), json: { digest } })));
  const reject = async (): Promise<void> => {
    showOutcome(
      await answer(
        routes.reject.$post({
          ...at({ agent, number }),
          json: { reason: reason.value.trim() || undefined },
        }),
      ),
    );
    reason.drop();
  };
  const refusal = (verb: string): VNode => (
    <div class="row wide">
      <TextField
        label={`Reason, if you ${verb.toLowerCase()} it`}
        value={reason.value}
        onChange={reason.set}
      />
      <ActionButton action={action} does={reject}>
        {verb}
      </ActionButton>
    </div>
  );
  return (
    <section class="card" aria-label="Decision">
      <Loaded from={checked}>{({ findings }) => <Findings findings={findings} />}</Loaded>
      {author === me.value!.caller ? (
        <>
          <p>A second person must approve it. Send them this page's address.</p>
          {me.value!.local && (
            <p class="hint">
              On this machine, sign out and use the key in <code>.toolmask/local-approver-key</code>
              .
            </p>
          )}
          {refusal("Withdraw")}
        </>
      ) : (
        <Needing right="approve" what="Approving">
          <ActionButton action={action} kind="primary" does={approve}>
            Approve
          </ActionButton>
          {refusal("Reject")}
        </Needing>
      )}
      <Problem error={action.error} />
    </section>
  );
}

export function RollBack({
  revision: { agent, number },
  live,
}: {
  revision: Shown;
  live: number;
}): VNode {
  const action = useAction();
  const rollBack = async (): Promise<void> =>
    showOutcome(
      await answer(routes.rollback.$post({ ...at({ agent, number }), json: { parent: live } })),
    );
  return (
    <section class="card" aria-label="Decision">
      <p>Rolling back makes the changes above, as a new revision.</p>
      <Needing right={may("approve") ? "approve" : "edit"} what="Rolling back">
        <ActionButton action={action} kind="primary" does={rollBack}>
          Roll back to revision {number}
        </ActionButton>
      </Needing>
      <Problem error={action.error} />
    </section>
  );
}
