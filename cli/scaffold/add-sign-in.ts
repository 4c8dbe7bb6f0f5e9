import { dirname } from "node:path";
import { readProject } from "../project/config.ts";
import { loadWorkers } from "../project/load.ts";
import { SIGN_IN_CLASS } from "../project/sign-in-worker.ts";
import { editOrAsk } from "./add-worker.ts";
import { printChanges } from "./files.ts";
import { bindObject, checkHost, entryOf } from "./hosted-object.ts";
import type { HostedObject } from "./hosted-object.ts";

const SIGN_IN: HostedObject = {
  purpose: "Sign-in",
  binding: { name: "SIGN_IN", class_name: SIGN_IN_CLASS },
  host: "sign-in",
  entry: `import { signInServer } from "toolmask/sign-in";

// People sign in with a key of this Worker. For single sign-on or GitHub, pass \`provider\` and \`admit\`.
const server = signInServer();

export const { SignInObject } = server;
export default server;
`,
  settings: {
    // Without it, a client could have the Worker fetch from behind the zone's firewall.
    compatibility_flags: ["global_fetch_strictly_public"],
    vars: { SIGN_IN_URL: "" },
  },
};

export function checkSignIn(configPath: string, workers: string[]): void {
  checkHost(SIGN_IN, configPath, workers);
}

/** The Workers that serve masks, and have no other issuer of tokens. */
async function candidates(configPath: string): Promise<string[]> {
  const project = readProject(configPath);
  const workers = await loadWorkers(project, project.workers);
  return workers.filter(({ served }) => served && !served.oauth).map(({ name }) => name);
}

/** Lets people sign in to one Worker, or to all. What cannot be edited safely is left to the user. */
export async function addSignIn(configPath: string, only?: string): Promise<void> {
  const workers = only ? [only] : await candidates(configPath);
  const entries = workers.map((worker) => entryOf(configPath, worker));
  const { withSignIn } = await import("./edit-entry.ts");
  const added = workers.map((worker, index) => {
    const main = entries[index]!;
    const bound = bindObject(SIGN_IN, configPath, worker);
    const ask = `In ${main}, pass \`oauth: signIn()\` to serve(), with:\n  import { signIn } from "toolmask/oauth";`;
    const { changed, todo } = editOrAsk(dirname(configPath), main, withSignIn, ask);
    return { changed: [...bound, ...changed], todo };
  });
  const [changed, todo] = [added.flatMap((one) => one.changed), added.flatMap((one) => one.todo)];
  if (changed.length + todo.length === 0)
    return console.log(only ? `${only} has sign-in already.` : "No Worker lacks sign-in.");
  printChanges(changed, todo, [
    "Under `toolmask dev`, sign in with the key in .toolmask/local-key.",
    "Before you deploy, set SIGN_IN_URL to the sign-in Worker's own URL, and admit someone:",
    "  toolmask key add <person> sign-in --scope <scope>",
  ]);
}
