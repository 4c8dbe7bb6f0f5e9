import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { answer, api } from "./api.ts";
import type { ApiError } from "./api.ts";
import { useAction } from "./hooks.ts";
import { finishRedirect, startRedirect } from "./redirect.ts";
import { key, me } from "./session.ts";
import { TextField } from "./ui/field.tsx";
import { ActionButton, Problem } from "./ui/parts.tsx";

/** The key counts only once the gateway has taken it, so that no page shows with a wrong one. */
async function signInWith(typed: string): Promise<void> {
  const secret = typed.trim().replace(/^Bearer +/i, "");
  if (!secret) throw new Error("Paste a key or token.");
  if (/[^ -~]/.test(secret))
    throw new Error("That has a character that no key has. Copy it again.");
  const headers = { authorization: `Bearer ${secret}` };
  me.value = await answer(api.me.$get(undefined, { headers })).catch((error: ApiError) => {
    throw new Error(error.message, { cause: error });
  });
  key.value = secret;
}

/** Signs in again after a reload, or on the way back from the built-in sign-in. */
export async function resume(): Promise<void> {
  const secret = (await finishRedirect()) ?? key.value;
  if (secret) await signInWith(secret);
}

export function SignIn({ problem, redirects }: { problem?: string; redirects: boolean }): VNode {
  const [typed, setTyped] = useState("");
  const form = useRef<HTMLFormElement>(null);
  const { run, error } = useAction();
  const redirect = useAction();
  useEffect(() => form.current!.querySelector("input")!.focus(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    run(() => signInWith(typed));
  };
  return (
    <main id="door">
      <form class="card" ref={form} onSubmit={submit}>
        <p class="brand">
          <img src="icon.svg" alt="" />
          toolmask
        </p>
        <h1>Sign in to the workbench</h1>
        {me.value && <p class="note">Your sign-in has ended. Your unsaved work is kept.</p>}
        {redirects && (
          <>
            <ActionButton action={redirect} kind="primary" does={startRedirect}>
              Sign in with your account
            </ActionButton>
            <Problem error={redirect.error} />
          </>
        )}
        <TextField
          label="Key or token"
          type="password"
          value={typed}
          onChange={setTyped}
          error={error?.message ?? (me.value ? undefined : problem)}
        />
        <button class={redirects ? "" : "primary"}>Sign in</button>
        <p class="hint">
          It needs the scope <code>registry:read</code>, and stays in this tab. Under{" "}
          <code>toolmask dev</code>, use the key in <code>.toolmask/local-key</code>.
        </p>
      </form>
    </main>
  );
}
