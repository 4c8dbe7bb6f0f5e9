// The one command of a model in the trial. It counts and logs all that it prints.
import { appendFileSync, mkdtempSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import type { Tool } from "@modelcontextprotocol/client";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { connect } from "../../test/support/clients.ts";
import { logFile, readRun } from "./runs.ts";
import type { Entry } from "./runs.ts";

// A model's shell cuts what it prints at 30,000 characters.
const PART = /[^]{1,29000}/gu;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { task: { type: "string", default: "0" } },
});
const [set, command, tool, input = "{}"] = positionals;
if (!set || !(command === "list" || (command === "call" && tool))) {
  console.error("Usage: tools.ts SET list | tools.ts SET call NAME JSON [--task N]");
  process.exit(2);
}
const run = readRun(set);
const headers = { "x-conversation-id": `${basename(run.folder)}-${values.task}` };
const { client, tools, call, close } = await connect(run.mcp, "2.x", headers, {
  elicitation: { form: {} },
});
// The user approves each write that a Worker asks about. The model does not read the question.
client.setRequestHandler("elicitation/create", () => ({
  action: "accept",
  content: { approve: true },
}));

/** What a client hands a model of each tool. */
function toolList(): string {
  const lines = tools.map(({ name, description, inputSchema }: Tool) =>
    JSON.stringify({ name, description, inputSchema }),
  );
  return [client.getInstructions(), ...lines].join("\n").trim();
}

async function answer(): Promise<{ text: string; failed: boolean }> {
  if (command === "list") return { text: toolList(), failed: false };
  try {
    const { text, isError = false } = await call(tool!, JSON.parse(input));
    return { text: isError ? `Error: ${text}` : text, failed: isError };
  } catch (error) {
    return { text: `Error: ${(error as Error).message}`, failed: true };
  }
}

const { text, failed } = await answer();
await close();
const entry: Entry = { task: values.task, tool, input, failed, tokens: countTokens(text), text };
appendFileSync(logFile(run), `${JSON.stringify(entry)}\n`);

const parts = text.match(PART) ?? [];
if (parts.length <= 1) console.log(text);
else {
  const folder = mkdtempSync(join(run.folder, "answer-"));
  console.log("The answer is long. Read all of it, with one command for each part:");
  for (const [index, part] of parts.entries()) {
    const file = join(folder, `${index + 1}.txt`);
    writeFileSync(file, part);
    console.log(`cat ${file}`);
  }
}
