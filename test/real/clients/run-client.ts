import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { calls } from "../../support/model-server.ts";
import type { Asked, Reply } from "../../support/model-server.ts";
import { startUpstream } from "../../support/upstream.ts";
import { CODING_CLIENTS } from "./coding-clients.ts";
import type { Person } from "./coding-clients.ts";
import { isolate } from "./isolate.ts";
import { startStreamingModel } from "./streaming-model.ts";

export interface ClientOptions {
  /** The folder in which `toolmask connect --write` ran. */
  root: string;
  /** The names of the servers in the client's file. */
  servers: string[];
  /** Those servers' URLs. One that the client starts runs inside its isolation. */
  reach?: string[];
  env?: Record<string, string>;
  /** Without one, the client runs headless. Gemini CLI shows no questions. */
  person?: Person;
}

let installed: Promise<string> | undefined;

/** The first call on a machine downloads 800 MB, so give it a hook with a long timeout. */
export function installClients() {
  const script = join(import.meta.dirname, "install.js");
  installed ??= promisify(execFile)(process.execPath, [script]).then(({ stdout }) => stdout.trim());
  return installed;
}

/** Answers in the form of a hook of Claude Code. */
function startPerson(person: Person) {
  return startUpstream(({ body }) => {
    const answer = person(JSON.parse(body).message)
      ? { action: "accept", content: { approve: true } }
      : { action: "decline" };
    return { hookSpecificOutput: { hookEventName: "Elicitation", ...answer } };
  });
}

/** The names by which the model calls its tools. Codex puts a server's tools in a namespace. */
function toolNames({ body, tools, wire }: Asked): string[] {
  if (wire !== "responses") return tools.map(({ name }) => name);
  return body.tools.flatMap(
    ({ name, tools }: any) => tools?.map((tool: any) => `${name}.${tool.name}`) ?? name ?? [],
  );
}

/** Starts one chat in a real, isolated client. The test plays its model, one call at a time. */
export async function startChat(name: keyof typeof CODING_CLIENTS, options: ClientOptions) {
  const { root, servers, reach = [], env } = options;
  const packages = await installClients();
  let turn = Promise.withResolvers<{ asked: Asked; reply: (reply: Reply) => void }>();
  const model = await startStreamingModel((asked) =>
    // A client also uses its model for titles and the like.
    asked.tools.length === 0
      ? { text: "{}" }
      : new Promise((reply) => turn.resolve({ asked, reply })),
  );
  const person = options.person && (await startPerson(options.person));
  const launch = CODING_CLIENTS[name]({
    root,
    servers,
    modelUrl: model.url,
    personUrl: person?.url,
  });
  const client = await isolate([process.execPath, join(packages, launch.script), ...launch.args], {
    cwd: root,
    env: { ...env, ...launch.env },
    reach: [...reach, model.url, ...(person ? [person.url] : [])],
    prepare: launch.prepare,
  });
  onTestFinished(async ({ task }) => {
    const { output } = await client.stop();
    if (task.result?.state === "fail") console.error(output);
    model.close();
    person?.close();
  });
  if (launch.drive) launch.drive(client.child);
  else client.child.stdin.end();

  async function nextTurn() {
    const next = await Promise.race([turn.promise, client.ended]);
    if ("code" in next) throw new Error(`${name} ended with ${next.code}:\n${next.output}`);
    turn = Promise.withResolvers();
    return next;
  }

  let current = await nextTurn();
  return {
    /** The client's latest request to its model. */
    asked: () => current.asked,
    /** Makes the model call a tool, and returns the text that the model then reads. */
    async call(tool: string, input: object = {}) {
      const names = toolNames(current.asked);
      const full = names.find((one) => new RegExp(`^mcp_.*[_.]${tool}$`).test(one));
      if (!full) throw new Error(`${name} offers no ${tool}, but ${names.join(", ")}.`);
      current.reply(calls(full, input));
      current = await nextTurn();
      return current.asked.results.at(-1)!;
    },
    /** Lets the model finish, and returns how the client ended. */
    end() {
      current.reply({ text: "Done." });
      return client.ended;
    },
  };
}
