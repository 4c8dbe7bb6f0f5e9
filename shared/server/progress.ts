import type { Call } from "../mask/types.ts";
import { redactText } from "../util/redact.ts";

interface Notification {
  method: string;
  params: Record<string, unknown>;
}

/** Passes a call's progress on to the client, if its request has a token for that. */
export function reportProgress(call: Call, send: (notification: Notification) => void): void {
  const progressToken = call.meta?.progressToken;
  if (progressToken === undefined) return;
  call.progress = (step) => {
    const message = step.message && redactText(step.message, call.secrets).toWellFormed();
    send({ method: "notifications/progress", params: { ...step, message, progressToken } });
  };
}
