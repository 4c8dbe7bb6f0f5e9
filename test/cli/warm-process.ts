// Runs one command line after another, as bin/toolmask.js would, but loads the CLI's modules once.
import { join } from "node:path";
// It starts its service in the folder where it was loaded, and a test's folder does not last.
import "esbuild";

export interface Command {
  cwd: string;
  args: string[];
  env: Record<string, string | undefined>;
  /** Written to both streams when the command has ended, followed by its exit code. */
  end: string;
}

async function run({ cwd, args, env, end }: Command) {
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv = [process.execPath, join(import.meta.dirname, "../../bin/toolmask.js"), ...args];
  process.exitCode = 0;
  // A new query makes Node run a module again.
  await import(`../../bin/launcher.js?${end}`);
  await import(`../../cli/main.ts?${end}`);
  for (const stream of [process.stdout, process.stderr])
    stream.write(`${end}${process.exitCode}\n`);
}

// Each run of main.ts adds a listener.
process.stdout.setMaxListeners(0);
process.on("message", (command: Command) => void run(command));
process.on("disconnect", () => process.exit());
