import { html } from "hono/html";
import { ago } from "../account/ago.ts";
import type { Html, Notice, Section, Visit } from "../account/section.ts";
import { startCall } from "../mask/call.ts";
import { personOf } from "../policy/person.ts";
import { audit } from "../server/audit.ts";
import { toMaskError } from "../util/errors.ts";
import { printable } from "../util/printable.ts";
import { union } from "./account.ts";
import type { Account } from "./account.ts";
import { invitationRecord } from "./ask.ts";
import type { Invitation } from "./ask.ts";
import { beginInBrowser } from "./browser-flow.ts";
import { disconnect } from "./flow.ts";
import { covers, grantRecord, isInForce } from "./grant.ts";
import type { Grant } from "./grant.ts";
import { idOf, isLocal, ownerId, ownerOf } from "./owner.ts";
import type { Connection } from "./store.ts";

const NOT_YOURS =
  "This link has expired, or was made for someone else. Ask your agent to try again.";

async function connectionOf({ source, query }: Visit, account: Account): Promise<Connection> {
  const named = isLocal(source) && query.get("for");
  const id = named
    ? ownerId(personOf(source.caller.id), named)
    : idOf(ownerOf(startCall(source), account));
  return { source, account, ownerId: await id };
}

async function invitationOf(visit: Visit, connection: Connection): Promise<Invitation | undefined> {
  const id = visit.query.get("connect") ?? "";
  if (!/^[\da-f]{16}$/.test(id)) return undefined;
  const invitation = (await (await invitationRecord(connection, id)).read())?.value;
  const { scopes } = visit.source.caller;
  return invitation?.toolScopes.every((scope) => scopes.includes(scope)) ? invitation : undefined;
}

function scopeList(title: string, scopes: readonly string[]): Html | false {
  const rows = scopes.map((scope) => html`<li><code>${printable(scope)}</code></li>`);
  return (
    rows.length > 0 &&
    html`<h3>${title}</h3>
      <ul>
        ${rows}
      </ul>`
  );
}

function card({ name }: Account, grant?: Grant, invitation?: Invitation): Html {
  const asks = invitation && (!covers(grant, invitation.scopes) || !isInForce(grant));
  const granted = grant?.granted?.split(/[ ,]+/).filter(Boolean) ?? grant?.scopes ?? [];
  const state = asks ? "Waiting" : isInForce(grant) ? "Connected" : "Ended";
  return html`<article class="card" aria-label="${name}">
    <header>
      <h2>${name}</h2>
      <span class="state ${state === "Connected" ? "approved" : "waiting"}">${state}</span>
    </header>
    ${asks && html`<p>The tool <code>${invitation.tool}</code> needs access to your account.</p>`}
    ${asks ? scopeList("It asks for", union(invitation.scopes, grant?.scopes)) : scopeList("You have allowed", granted)}
    <footer>
      ${asks && html`<button name="connect" value="${name}" class="primary">Connect</button>`}
      ${grant && html`<button name="disconnect" value="${name}">Disconnect</button> <span class="hint">Connected ${ago(grant.since)}</span>`}
    </footer>
  </article>`;
}

export function connectionsSection(all: readonly Account[]): Section {
  // A host's key and a guest stand for many people, so they have no accounts of their own.
  // An app must not choose the account in which the person's other apps act.
  const accounts = ({ source }: Visit): readonly Account[] =>
    source.caller.anonymous || source.caller.app || (source.caller.host && !isLocal(source))
      ? []
      : all;
  const action =
    (act: (visit: Visit, connection: Connection) => Promise<Notice>): Section["actions"][string] =>
    async (visit, name) => {
      const account = accounts(visit).find((one) => one.name === name);
      if (!account) return { text: "There is no such account. Reload the page.", failed: true };
      return act(visit, await connectionOf(visit, account));
    };

  return {
    async render(visit) {
      const linked = visit.query.has("connect");
      // A link to one conversation is about that conversation.
      if (!linked && (visit.ref || accounts(visit).length === 0)) return undefined;
      const rows = await Promise.all(
        accounts(visit).map(async (account) => {
          const connection = await connectionOf(visit, account);
          const grant = (await (await grantRecord(connection)).read())?.value;
          return { account, grant, invitation: await invitationOf(visit, connection) };
        }),
      );
      const stray = linked && !rows.some(({ invitation }) => invitation);
      const cards = rows.flatMap(({ account, grant, invitation }) =>
        grant || invitation ? card(account, grant, invitation) : [],
      );
      const none = html`<p class="empty">None yet. A tool that needs one gives you a link.</p>`;
      return html`<section>
        <h1 tabindex="-1">Connected accounts</h1>
        ${stray && html`<p class="notice bad">${NOT_YOURS}</p>`} ${cards.length > 0 ? cards : none}
      </section>`;
    },
    actions: {
      connect: action(async (visit, connection) => {
        const { name } = connection.account;
        const invitation = await invitationOf(visit, connection);
        if (!invitation) return { text: "Nothing was connected.", failed: true };
        try {
          const way = await beginInBrowser(connection, invitation.scopes, visit.request);
          return { text: `Taking you to ${name}.`, ...way };
        } catch (error) {
          const { kind: outcome, facts } = toMaskError(error);
          audit(visit.config, { event: "denied", outcome, detail: facts.detail }, visit.source);
          const text = `The sign-in at ${name} could not start. The Worker's log has the cause.`;
          return { text, failed: true };
        }
      }),
      disconnect: action(async ({ config }, connection) => {
        const { name } = connection.account;
        if (await disconnect(config, connection)) return { text: `${name} is disconnected.` };
        return {
          text: `${name} is disconnected here. Remove the application in its settings too.`,
        };
      }),
    },
  };
}
