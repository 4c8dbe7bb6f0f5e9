import { bearer, binding, collection, http, secret, serve } from "toolmask";
import * as v from "valibot";

// Set by the bundler.
declare const SECRET: boolean;

const desk = http({
  name: "desk",
  baseUrl: "https://desk.invalid",
  binding: binding("DESK"),
  auth: SECRET ? bearer(secret("DESK_TOKEN")) : undefined,
  labels: [],
});

const getTickets = desk.get("/tickets", {
  query: v.object({ page: v.number() }),
  response: v.unknown(),
});

const listTickets = collection(getTickets, {
  name: "list_tickets",
  description: "Support tickets.",
  pages: { by: "page", argument: "query.page", total: "total" },
  key: "id",
  columns: {
    id: "integer",
    subject: "text",
    status: "text",
    agent: { from: "assignee.login" },
    labels: { type: "text[]", from: "labels.name" },
    comments: "integer",
    created: { type: "timestamp", from: "created_at" },
  },
  show: ["id", "subject", "agent"],
  limits: { rows: 100_000, pages: 200, ms: 60_000 },
});

export default serve({ masks: [listTickets] });
