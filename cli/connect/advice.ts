import { quote } from "shlex";
import { CONVERSATION_HEADER } from "../../shared/tooling.ts";
import { CLIENTS } from "./clients.ts";
import type { App, Library } from "./clients.ts";
import { KEY, USUAL_TIMEOUT_MS } from "./server.ts";
import type { Server } from "./server.ts";

function keyAdvice(server: Server, keyFile?: string): string {
  if (keyFile) return `Start the client after: export ${KEY}="$(cat ${quote(keyFile)})"`;
  return `Set ${KEY}${server.process ? ' under "env"' : ""} to a key from \`toolmask key add\`.`;
}

/** What the user must still do. `keyFile` has the key of local Workers. */
export function adviceOn(
  name: keyof typeof CLIENTS,
  servers: Server[],
  keyFile?: string,
): Set<string> {
  const client: App | Library = CLIENTS[name];
  const lines = new Set("file" in client && client.advice ? [client.advice] : []);
  for (const server of servers) {
    for (const [header, value] of Object.entries(server.headers)) {
      if (typeof value === "string" || value.optional) continue;
      const set = server.process ? `Add -H '${header}: <value>'` : `Set ${value.variable}`;
      if (value.variable === KEY) {
        lines.add(keyAdvice(server, keyFile));
      } else if (header === CONVERSATION_HEADER) {
        const how = "code" in client ? "Pass connect() an id for each conversation" : set;
        lines.add(`${how}: a host key or a public Worker needs one, of 16 characters or more.`);
      } else {
        lines.add(`${set} for the header ${header}, unless the key's claim supplies it.`);
      }
    }
    if (keyFile && server.hasPage) {
      const hasKey = server.process ?? server.headers.authorization;
      const way = hasKey ? `the key in ${keyFile}` : `the client's ${CONVERSATION_HEADER}`;
      lines.add(`Where a link asks you to approve a call, sign in with ${way}.`);
    }
    if ("file" in client && client.fixedTimeout && server.timeoutMs > USUAL_TIMEOUT_MS) {
      const seconds = server.timeoutMs / 1000;
      lines.add(`warning: ${server.name} may take ${seconds} s, and the file has no timeout.`);
    }
  }
  return lines;
}
