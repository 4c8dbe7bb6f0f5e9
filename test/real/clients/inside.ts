// The first process inside the isolation: inside.ts <folder of sockets> <ports> <command...>
import { spawn } from "node:child_process";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { forward } from "./forward.ts";

const [folder, ports, command, ...args] = process.argv.slice(2);
const networks = Object.keys(networkInterfaces()).join();
if (networks !== "lo") throw new Error(`Not isolated: the networks are ${networks}.`);
for (const port of ports!.split(",").filter(Boolean))
  await forward({ host: "127.0.0.1", port: Number(port) }, { path: join(folder!, port) });
spawn(command!, args, { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));
