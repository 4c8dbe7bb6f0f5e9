import { isSignInWorker } from "../project/sign-in-worker.ts";
import { hasUrl } from "./router.ts";
import type { Session } from "./session.ts";
import { APPROVER_KEY_FILE, LOCAL_KEY_FILE } from "./state.ts";

/** Shows what works, the workbench first. Unless `verbose`, the Workers that lack settings share a line. */
export function printSummary(
  { workers, warnings }: Session,
  origin: string,
  verbose: boolean,
): void {
  const folded = !verbose && warnings.size > 1;
  const shown = workers.filter(
    (worker) => hasUrl(worker) && !isSignInWorker(worker) && !(folded && warnings.has(worker.name)),
  );
  for (const { name } of shown.filter(({ served }) => served?.registry)) {
    console.log(
      `Workbench: ${origin}/${name}/registry/  (approve with the key in ${APPROVER_KEY_FILE})`,
    );
  }
  const width = Math.max(...shown.map(({ name }) => name.length));
  for (const { name, served } of shown) {
    const path = served?.registry ? "agents/<agent>/mcp" : served ? "mcp" : "";
    console.log(`  ${name.padEnd(width)}  ${origin}/${name}/${path}`);
  }
  // The local key is a host's, and a host must name the conversation.
  if (shown.some(({ served }) => served?.slots.taint)) {
    console.log(
      'A Worker with state also needs "x-conversation-id: <any id>". `toolmask connect` sets it.',
    );
  }
  if (workers.some(isSignInWorker))
    console.log(`Where a client opens the sign-in page, enter the key in ${LOCAL_KEY_FILE}.`);
  if (folded) {
    const names = [...warnings.keys()].join(", ");
    console.log(`These need settings first: ${names}. To see which: toolmask dev --verbose`);
  } else {
    for (const warning of warnings.values()) console.error(`warning: ${warning}`);
  }
}
