// Masks for RabbitMQ's management API, written from its reference before any task was.
import { basic, collection, defineMask, env, http, secret, serve } from "toolmask";
import * as v from "valibot";

const rabbitmq = http({
  name: "rabbitmq",
  baseUrl: env("RABBITMQ_URL"),
  auth: basic(env("RABBITMQ_USER"), secret("RABBITMQ_PASSWORD")),
  readable: "reason",
  labels: ["private"],
});

const paged = {
  query: v.object({ page: v.number(), page_size: v.number() }),
  response: v.unknown(),
};
const pages = {
  by: "page",
  argument: "query.page",
  size: { "query.page_size": 500 },
  total: "filtered_count",
} as const;

const listQueues = collection(rabbitmq.get("/api/queues", paged), {
  name: "list_queues",
  description: "The broker's queues. Counts lag by a few seconds.",
  pages,
  columns: {
    vhost: "text",
    name: "text",
    type: { description: "classic, quorum or stream" },
    state: "text",
    durable: "boolean",
    auto_delete: "boolean",
    messages: "integer",
    unacked: { type: "integer", from: "messages_unacknowledged" },
    message_bytes: "integer",
    consumers: "integer",
    memory: "integer",
    policy: "text",
    ttl_ms: { type: "integer", from: "arguments.x-message-ttl" },
    max_length: { type: "integer", from: "arguments.x-max-length" },
    dead_letter_exchange: { from: "arguments.x-dead-letter-exchange" },
    policy_definition: { type: "json", from: "effective_policy_definition" },
  },
  show: ["vhost", "name", "messages"],
});

const listExchanges = collection(rabbitmq.get("/api/exchanges", paged), {
  name: "list_exchanges",
  description: "The broker's exchanges.",
  pages,
  columns: { vhost: "text", name: "text", type: "text", durable: "boolean" },
  show: ["vhost", "name", "type"],
});

const listBindings = collection(rabbitmq.get("/api/bindings", { response: v.unknown() }), {
  name: "list_bindings",
  description: 'Routes from exchanges to queues. Each queue has one from the default exchange, "".',
  columns: {
    vhost: "text",
    exchange: { from: "source" },
    destination: "text",
    destination_type: "text",
    routing_key: "text",
  },
  show: ["vhost", "exchange", "destination", "routing_key"],
});

const QUEUE = "/api/queues/{vhost}/{queue}";
const slashes = { vhost: "encode" } as const;
const Queue = { vhost: v.string(), queue: v.string() };
const Count = v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)));
const Done = v.object({ done: v.boolean() });

const putQueue = rabbitmq.put(QUEUE, {
  slashes,
  body: v.object({ durable: v.boolean(), arguments: v.record(v.string(), v.unknown()) }),
  destructive: false,
});

const createQueue = defineMask({
  name: "create_queue",
  version: "1.0.0",
  description: "Declares a durable queue.",
  input: v.object({
    ...Queue,
    type: v.optional(v.picklist(["classic", "quorum", "stream"]), "classic"),
    ttl_ms: Count,
    max_length: Count,
    dead_letter_exchange: v.optional(v.string()),
  }),
  output: Done,
  uses: { putQueue },
}).run(async ({ input: { vhost, queue, ...input }, call }) => {
  const args = {
    "x-queue-type": input.type,
    "x-message-ttl": input.ttl_ms,
    "x-max-length": input.max_length,
    "x-dead-letter-exchange": input.dead_letter_exchange,
  };
  await call.putQueue({ path: { vhost, queue }, body: { durable: true, arguments: args } });
  return { done: true };
});

const postBinding = rabbitmq.post("/api/bindings/{vhost}/e/{exchange}/q/{queue}", {
  slashes,
  body: v.object({ routing_key: v.string() }),
  destructive: false,
});

const bindQueue = defineMask({
  name: "bind_queue",
  version: "1.0.0",
  description: "Routes an exchange's messages to a queue.",
  input: v.object({ ...Queue, exchange: v.string(), routing_key: v.string() }),
  output: Done,
  uses: { postBinding },
}).run(async ({ input: { routing_key, ...path }, call }) => {
  await call.postBinding({ path, body: { routing_key } });
  return { done: true };
});

// This endpoint answers 406 to a request that accepts only JSON.
const deleteContents = rabbitmq.delete(`${QUEUE}/contents`, { slashes, response: "text" });

const purgeQueue = defineMask({
  name: "purge_queue",
  version: "1.0.0",
  description: "Deletes the messages that wait in a queue.",
  input: v.object(Queue),
  output: Done,
  uses: { deleteContents },
}).run(async ({ input, call }) => {
  await call.deleteContents({ path: input });
  return { done: true };
});

export default serve({
  name: "rabbitmq",
  masks: [listQueues, listExchanges, listBindings, createQueue, bindQueue, purgeQueue],
});
