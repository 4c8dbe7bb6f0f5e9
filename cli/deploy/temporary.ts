import { rmSync } from "node:fs";
import { exitOnSignals } from "../bridge/processes.ts";

/** Removes a file or folder once `use` is over, or when a signal such as Ctrl-C ends the process first. */
export async function withTemporary(path: string, use: () => Promise<void>): Promise<void> {
  const remove = (): void => rmSync(path, { recursive: true, force: true });
  const signals = exitOnSignals();
  process.on("exit", remove);
  try {
    await use();
  } finally {
    remove();
    process.off("exit", remove);
    signals.release();
  }
}
