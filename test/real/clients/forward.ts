import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

type Address = { path: string } | { host: string; port: number };

/** Passes each connection on. A socket file leads across network namespaces. */
export async function forward(from: Address, to: Address) {
  const server = createServer((socket) => pipeline(socket, connect(to), socket, () => {}));
  await once(server.listen(from), "listening");
  return server;
}
