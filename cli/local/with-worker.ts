import { dirname } from "node:path";
import { runningLocally } from "./state.ts";

/** Uses the running `dev` or `stdio`, else starts the Worker for this one use. */
export async function withWorker<Result>(
  configPath: string,
  worker: string,
  use: (root: string, origin: string) => Promise<Result>,
): Promise<Result> {
  const root = dirname(configPath);
  const origin = await runningLocally(root, worker);
  if (origin) return use(root, origin);

  const { prepareSession } = await import("./session.ts");
  const session = await prepareSession({ configPath, names: [worker], log: console.error });
  if (!session.workers.find(({ name }) => name === worker)?.served) {
    throw new Error(`${worker} is a plain Worker, with no tools.`);
  }
  for (const warning of session.warnings.values()) console.error(`warning: ${warning}`);
  const runtime = await session.start({ migrations: true });
  return use(root, runtime.origin).finally(runtime.close);
}
