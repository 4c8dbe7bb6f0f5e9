import { defineMask, env, http, serve } from "toolmask";
import { conversations } from "toolmask/state";
import * as v from "valibot";

export { ConversationObject } from "toolmask/state";

const api = http({ name: "helpdesk", baseUrl: env("HELPDESK_URL"), labels: [] });
const id = v.pipe(v.string(), v.description("The ticket's number"));
const Text = v.object({ text: v.pipe(v.string(), v.description("The message")) });
const Done = v.object({ done: v.boolean() });
const audience = ({ path }: { path: { id: string | number } }) => `ticket ${path.id}`;

const getTicket = defineMask({
  name: "get_ticket",
  version: "1.0.0",
  description: "Reads what a customer wrote in a ticket.",
  input: v.object({ id }),
  output: Text,
  uses: {
    get: api.get("/tickets/{id}", { response: Text, labels: ["private", "untrusted"], audience }),
  },
}).run(({ input, call }) => call.get({ path: input }));

const reply = defineMask({
  name: "reply",
  version: "1.0.0",
  description: "Sends a reply to the customer of a ticket.",
  input: v.object({ id, ...Text.entries }),
  output: Done,
  uses: {
    send: api.post("/tickets/{id}/replies", {
      body: Text,
      response: Done,
      labels: ["egress"],
      audience,
    }),
  },
}).run(({ input: { id, text }, call }) => call.send({ path: { id }, body: { text } }));

const refund = defineMask({
  name: "refund",
  version: "1.0.0",
  description: "Refunds the order that a ticket is about.",
  input: v.object({ id }),
  output: Done,
  uses: { refund: api.post("/tickets/{id}/refund", { response: Done }) },
  confirm: ({ input }) => `Refund the order of ticket ${input.id}?`,
}).run(({ input, call }) => call.refund({ path: input }));

export default serve({
  masks: [getTicket, reply, refund],
  state: conversations(),
  taint: { mode: "confirm" },
});
