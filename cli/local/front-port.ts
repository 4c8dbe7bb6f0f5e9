import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

export interface FrontPort {
  origin: string;
  close: () => void;
}

function relay(client: Socket, workerdPort: number): void {
  const workerd = connect({ host: "127.0.0.1", port: workerdPort, noDelay: true });
  // workerd may refuse an upload and close, and a write that then fails discards the unread refusal.
  // So each write waits for a turn of the event loop, which reads first.
  client.on("data", (chunk) => {
    client.pause();
    setImmediate(() => setImmediate(() => workerd.write(chunk, () => client.resume())));
  });
  workerd.pipe(client, { end: false });
  workerd.on("close", () => client.end().resume());
  client.on("close", () => workerd.destroyed || workerd.resetAndDestroy());
  // Each error is followed by "close".
  for (const socket of [client, workerd]) socket.on("error", () => {});
}

/**
 * Relays a port to workerd. workerd cancels a request only when its connection is reset, so an
 * ordinary hang-up is passed on as a reset. The port is this process's, and so ends with it.
 */
export async function openFrontPort(port: number, workerdPort: number): Promise<FrontPort> {
  const clients = new Set<Socket>();
  const server = createServer({ noDelay: true }, (client) => {
    clients.add(client.on("close", () => clients.delete(client)));
    relay(client, workerdPort);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}
