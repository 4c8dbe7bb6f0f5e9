import { html } from "hono/html";
import { ago } from "../account/ago.ts";
import type { Html, Section, Visit } from "../account/section.ts";
import type { ClientAccess } from "./questions.ts";
import { shortened } from "./shortened.ts";

/** The clients of the person at the page. */
export interface Clients {
  label: string;
  list(): Promise<ClientAccess[]>;
  revoke(id: string): Promise<void>;
}

function row({ id, client, host, worker, scopes, since }: ClientAccess): Html {
  const name = shortened(client);
  return html`<li>
    <div>
      <h2><bdi>${name}</bdi> <span class="hint">at ${host}</span></h2>
      <p class="hint">
        Uses ${worker}${scopes.length > 0 && html` with <code>${scopes.join(" ")}</code>`}. Allowed
        ${ago(since)}.
      </p>
    </div>
    <button name="revoke" value="${id}" aria-label="Revoke ${name} at ${worker}">Revoke</button>
  </li>`;
}

/** `clientsOf` gives nothing for someone who came with a key of the Worker itself. */
export function clientsSection(
  clientsOf: (visit: Visit) => Clients | undefined,
  delay: string,
): Section {
  return {
    async render(visit) {
      const clients = clientsOf(visit);
      if (!clients) return undefined;
      const all = await clients.list();
      const list = html`<ul class="card rows">
        ${all.map(row)}
      </ul>`;
      return html`<section>
        <header>
          <h1 tabindex="-1">Apps with access</h1>
          <span class="hint">Signed in as <bdi>${shortened(clients.label)}</bdi></span>
        </header>
        ${all.length > 0 ? list : html`<p class="empty">No app can act for you.</p>`}
      </section>`;
    },
    actions: {
      async revoke(visit, id) {
        const clients = clientsOf(visit);
        const found = (await clients?.list())?.find((one) => one.id === id);
        if (!found) return { text: "That app has no access that you can revoke.", failed: true };
        await clients!.revoke(id);
        return { text: `${shortened(found.client)} loses its access ${delay}.` };
      },
    },
  };
}
