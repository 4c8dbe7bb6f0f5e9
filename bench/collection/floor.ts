import { PAGE, SHOWN } from "./tickets.ts";
import type { Env, TicketPage } from "./tickets.ts";

const AT_ONCE = 5;

/** The same pages, filter and count, with no MCP, key, validation or audit record. */
export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const { status, label } = await request.json();
    const read = async (page: number): Promise<TicketPage> =>
      (await env.DESK.fetch(`https://desk.invalid/tickets?page=${page}`)).json();
    const pending = [read(1)];
    const ids = new Set<number>();
    const rows: unknown[][] = [];
    let [asked, total] = [1, 0];
    while (pending.length > 0) {
      const page = await pending.shift()!;
      for (const one of page.tickets) {
        if (ids.size === ids.add(one.id).size) continue;
        if (one.status !== status || !one.labels.some(({ name }) => name === label)) continue;
        if (total++ < SHOWN) rows.push([one.id, one.subject, one.assignee.login]);
      }
      while (pending.length < AT_ONCE && asked < page.total / PAGE) pending.push(read(++asked));
    }
    return Response.json({ rows, total });
  },
};
