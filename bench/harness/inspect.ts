import { once } from "node:events";

export interface Session extends Disposable {
  /** One command of the DevTools protocol at a time. */
  send: <Result>(method: string, params?: object) => Promise<Result>;
}

/** Connects to the Worker `main` through workerd's inspector. */
export async function inspect(inspector: string): Promise<Session> {
  const socket = new WebSocket(`${inspector.replace("http", "ws")}/main`);
  await once(socket, "open", { signal: AbortSignal.timeout(5000) });
  let sent = 0;
  return {
    send: (method, params = {}) =>
      new Promise((resolve, reject) => {
        socket.onclose = () => reject(new Error("The inspector closed."));
        socket.onmessage = ({ data }) => {
          const { id, result, error } = JSON.parse(data);
          if (id !== sent) return;
          if (error) reject(new Error(error.message));
          else resolve(result);
        };
        socket.send(JSON.stringify({ id: ++sent, method, params }));
      }),
    [Symbol.dispose]: () => socket.close(),
  };
}
