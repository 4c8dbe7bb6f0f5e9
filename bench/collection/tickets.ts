export const PAGE = 500;
export const SHOWN = 20;

export interface Ticket {
  id: number;
  subject: string;
  status: string;
  assignee: { login: string; email: string };
  labels: { name: string }[];
  comments: number;
  created_at: string;
}

export interface TicketPage {
  total: number;
  tickets: Ticket[];
}

export interface Env {
  DESK: { fetch: typeof fetch };
}

/** Every tenth ticket is open and has the label "billing". */
export function ticket(id: number): Ticket {
  const login = `agent${id % 23}`;
  return {
    id,
    subject: `Ticket ${id} about an order that has not arrived`,
    status: id % 2 === 0 ? "open" : "closed",
    assignee: { login, email: `${login}@example.com` },
    labels: [{ name: "customer" }, { name: id % 5 === 0 ? "billing" : "shipping" }],
    comments: id % 17,
    created_at: new Date(Date.UTC(2026, 0, 1, 0, id)).toISOString().replace(".000", ""),
  };
}
