import { useEffect, useRef, useState } from "preact/hooks";
import type { ApiError } from "./api.ts";
import { key, me } from "./session.ts";

export interface Loading<Value> {
  value?: Value;
  error?: ApiError;
  /** A newer answer is on its way, and `value` or `error` is the last one. */
  busy: boolean;
  reload(this: void): void;
}

/** Loads when `inputs` change, after a pause of `delayMs` in the changes. A late answer is dropped. */
export function useLoad<Value>(
  load: () => Promise<Value>,
  inputs: unknown[],
  delayMs = 0,
): Loading<Value> {
  const [round, setRound] = useState(0);
  const [last, setLast] = useState<{ value?: Value; error?: ApiError; asked?: string }>({});
  const asked = JSON.stringify([round, inputs]);
  const signedIn = key.value !== null;
  useEffect(() => {
    if (!signedIn || last.asked === asked) return undefined;
    let wanted = true;
    const run = (): void => {
      load().then(
        (value) => wanted && setLast({ value, asked }),
        // After an expired key, the page stays as it is and loads again once the person is back.
        (error: ApiError) => wanted && error.status !== 401 && setLast({ error, asked }),
      );
    };
    const timer = setTimeout(run, last.asked ? delayMs : 0);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [asked, signedIn]);
  return { ...last, busy: last.asked !== asked, reload: () => setRound((one) => one + 1) };
}

export interface Action {
  run(this: void, work: () => Promise<unknown>): void;
  /** Takes the error away, once what caused it has been edited. */
  clear(this: void): void;
  busy: boolean;
  error?: ApiError;
}

/** Runs what a button does, once at a time, and keeps its error. */
export function useAction(): Action {
  const running = useRef(false);
  const [state, setState] = useState<Pick<Action, "busy" | "error">>({ busy: false });
  const run = (work: () => Promise<unknown>): void => {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    work()
      .then(
        () => setState({ busy: false }),
        (error: ApiError) => setState({ busy: false, ...(error.status !== 401 && { error }) }),
      )
      .finally(() => (running.current = false))
      .catch(reportError);
  };
  return { ...state, run, clear: () => setState(({ busy }) => ({ busy })) };
}

export interface Draft<Value> {
  value: Value;
  set(this: void, value: Value): void;
  /** It has edits that are not saved. */
  edited: boolean;
  /** Forgets the edits, once they are saved or unwanted. */
  drop(this: void): void;
}

/** State that survives a reload of the tab. It must be JSON. */
export function useDraft<Value>(name: string, initial: Value): Draft<Value> {
  const slot = `draft:1:${me.value?.caller}:${name}`;
  const [, setChanges] = useState(0);
  const stored = sessionStorage.getItem(slot);
  const changed = (): void => setChanges((one) => one + 1);
  return {
    value: stored === null ? initial : (JSON.parse(stored) as Value),
    edited: stored !== null,
    set(value) {
      sessionStorage.setItem(slot, JSON.stringify(value));
      changed();
    },
    drop() {
      sessionStorage.removeItem(slot);
      changed();
    },
  };
}
