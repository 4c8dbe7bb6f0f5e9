import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addBridge } from "./commands/bridge.ts";
import { addCall } from "./commands/call.ts";
import { addCheck } from "./commands/check.ts";
import { addConnect } from "./commands/connect.ts";
import { addConversation } from "./commands/conversation.ts";
import { addDeploy } from "./commands/deploy.ts";
import { addDev } from "./commands/dev.ts";
import { addEval } from "./commands/eval.ts";
import { addGraph } from "./commands/graph.ts";
import { addImport } from "./commands/import.ts";
import { addInit } from "./commands/init.ts";
import { addKey } from "./commands/key.ts";
import { addList } from "./commands/list.ts";
import { addNew } from "./commands/new.ts";
import { addPin } from "./commands/pin.ts";
import { addRegistry } from "./commands/registry.ts";
import { addReport } from "./commands/report.ts";
import { addStdio } from "./commands/stdio.ts";
import { explain } from "./explain.ts";

// Commands import wrangler, miniflare and the tokenizer inside their actions, to keep --help quick.
const program = new Command("toolmask")
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError("Add --help for usage.")
  .addHelpText("after", "\nExample:\n  toolmask dev\n\nExit codes: 0 done, 1 failed, 2 wrong usage")
  .exitOverride();
for (const add of [
  addInit,
  addNew,
  addImport,
  addDev,
  addList,
  addCall,
  addCheck,
  addEval,
  addReport,
  addConversation,
  addPin,
  addBridge,
  addRegistry,
  addGraph,
  addKey,
  addDeploy,
  addConnect,
  addStdio,
])
  add(program);

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(`error: ${explain(error)}`);
    process.exitCode = 1;
  }
}
