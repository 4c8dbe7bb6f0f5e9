import { setTimeout } from "node:timers/promises";
import { seeded } from "../random.ts";

const DAY_MS = 86_400_000;
/** Each with the share of all possible queues that it has. */
const VHOSTS = { production: 1, staging: 0.7, sandbox: 0.3 };
const EVENTS = {
  orders: ["created", "paid", "cancelled", "amended", "archived"],
  payments: ["authorized", "captured", "refunded", "disputed"],
  shipping: ["labelled", "dispatched", "delivered", "returned"],
  inventory: ["reserved", "released", "restocked", "counted"],
  email: ["receipt", "reminder", "newsletter", "bounce"],
  search: ["index", "remove", "rebuild"],
  accounts: ["registered", "verified", "erased"],
  reports: ["daily", "monthly", "export"],
};

type Send = (method: string, path: string, body?: object) => Promise<unknown>;

async function until(what: string, holds: () => Promise<unknown>): Promise<void> {
  const deadline = Date.now() + 180_000;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`RabbitMQ did not ${what}.`);
    await setTimeout(500);
  }
}

/** Fills one virtual host, and returns the number of messages that it published. */
async function seedVhost(send: Send, vhost: string, share: number): Promise<number> {
  const { below, chance, pick } = seeded(20_260_601 * share * 10);
  let published = 0;
  const addQueue = async (
    name: string,
    exchange: string,
    key: string,
    args: object,
  ): Promise<void> => {
    await send("PUT", `/queues/${vhost}/${name}`, { durable: true, arguments: args });
    if (chance(0.93))
      await send("POST", `/bindings/${vhost}/e/${exchange}/q/${name}`, { routing_key: key });
    const backlog = chance(0.08) ? 25 + below(90) : pick([0, 0, 0, 0, 1, 2, 3, 5, 9, 14]);
    for (let count = 0; count < backlog; count++, published++) {
      await send("POST", `/exchanges/${vhost}/amq.default/publish`, {
        routing_key: name,
        properties: { delivery_mode: 2, content_type: "application/json" },
        payload: JSON.stringify({ event: key, id: below(1e6), note: "x".repeat(below(600)) }),
        payload_encoding: "string",
      });
    }
  };

  await send("PUT", `/vhosts/${vhost}`, {});
  await send("PUT", `/exchanges/${vhost}/dead-letters`, { type: "topic", durable: true });
  await send("PUT", `/policies/${vhost}/cap-bulk`, {
    pattern: "^(email|reports)\\.",
    "apply-to": "queues",
    definition: { "max-length": 50_000 },
  });
  for (const [area, events] of Object.entries(EVENTS)) {
    const type = ["email", "reports"].includes(area) ? "direct" : "topic";
    await send("PUT", `/exchanges/${vhost}/${area}`, { type, durable: true });
    await addQueue(`${area}.dead`, "dead-letters", `${area}.#`, {});
    for (const key of events.map((event) => `${area}.${event}`)) {
      for (const name of [key, `${key}.audit`]) {
        if (!chance(name === key ? share : share * 0.6)) continue;
        await addQueue(name, area, key, {
          "x-queue-type":
            ["orders", "payments"].includes(area) && chance(0.6) ? "quorum" : "classic",
          "x-dead-letter-exchange": chance(0.7) ? "dead-letters" : undefined,
          "x-message-ttl": chance(0.3) ? pick([1, 3, 7]) * DAY_MS : undefined,
          "x-max-length": chance(0.2) ? pick([1000, 10_000]) : undefined,
        });
      }
    }
  }
  return published;
}

/** Waits for the broker, and fills it with the queues of an invented shop. */
export async function seed(api: string, authorization: string): Promise<void> {
  const send: Send = async (method, path, body) => {
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(api + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: HTTP ${response.status} ${text}`);
    return text && JSON.parse(text);
  };
  await until("start", () => send("GET", "/health/checks/is-in-service").catch(() => false));
  await send("DELETE", "/vhosts/%2F");
  let published = 0;
  for (const [vhost, share] of Object.entries(VHOSTS))
    published += await seedVhost(send, vhost, share);
  // The counts in a list are statistics, which lag.
  await until("count the messages", async () => {
    const queues = (await send("GET", "/queues")) as { messages?: number }[];
    return queues.reduce((sum, { messages = NaN }) => sum + messages, 0) === published;
  });
}
