import type { SyncKvStorage } from "@cloudflare/workers-types";
import type { ApprovalQuestion } from "../../policy/confirm.ts";

/** How long a question waits for its answer, and then the answer for its call. */
export const KEEP_MS = 10 * 60_000;
export const MAX_APPROVALS = 20;
const PREFIX = "record:approval:";

export type Decision = "approved" | "declined";

/** A call that a person can answer outside the client. */
export interface Approval {
  format: 1;
  id: string;
  /** Stands for the exact call. */
  digest: string;
  /** Its Worker's name and address. Workers share a conversation, so any one's page may show it. */
  server: string;
  question: ApprovalQuestion;
  identity: string;
  /** What a caller must have to see or answer it. A claim that is `null` must be absent. */
  owner: { scopes: string[]; claims: Record<string, unknown> };
  state: "waiting" | Decision;
  until: number;
}

export type NewApproval = Pick<Approval, "digest" | "server" | "question" | "identity" | "owner">;

/** A conversation's questions, from when the client could not ask until the answer is used. */
export class Approvals {
  readonly #kv: SyncKvStorage;

  constructor(kv: SyncKvStorage) {
    this.#kv = kv;
  }

  /** A repeated call waits under the same id. `null` when there is no room for another. */
  openApproval(asked: NewApproval): Approval | null {
    const known = this.#find(asked.digest);
    if (known) return known.state === "waiting" ? this.#put(known) : known;
    if (this.listApprovals().length >= MAX_APPROVALS) return null;
    return this.#put({ ...asked, format: 1, id: crypto.randomUUID(), state: "waiting" });
  }

  /** Uses up a yes. A no stays until it expires, so that a retry cannot ask again. */
  takeDecision(digest: string): Decision | null {
    const known = this.#find(digest);
    if (!known || known.state === "waiting") return null;
    if (known.state === "approved") this.#kv.delete(PREFIX + known.id);
    return known.state;
  }

  /** The first answer counts. Gives the approval as it now is. */
  decideApproval(id: string, state: Decision): Approval | null {
    const known = this.listApprovals().find((one) => one.id === id) ?? null;
    return known?.state === "waiting" ? this.#put({ ...known, state }) : known;
  }

  /** Takes back an answer, so that the question waits again. `null` once it was used. */
  withdrawDecision(id: string): Approval | null {
    const known = this.listApprovals().find((one) => one.id === id);
    return known ? this.#put({ ...known, state: "waiting" }) : null;
  }

  dropApproval(digest: string): void {
    const known = this.#find(digest);
    if (known) this.#kv.delete(PREFIX + known.id);
  }

  /** The latest first. */
  listApprovals(): Approval[] {
    return this.#stored()
      .filter(({ until }) => until > Date.now())
      .sort((a, b) => b.until - a.until);
  }

  dropExpired(now: number): void {
    for (const { id, until } of this.#stored()) if (until <= now) this.#kv.delete(PREFIX + id);
  }

  nextDue(): number {
    return Math.min(...this.#stored().map(({ until }) => until));
  }

  #stored(): Approval[] {
    return Array.from(this.#kv.list<Approval>({ prefix: PREFIX }), ([, approval]) => approval);
  }

  #find(digest: string): Approval | undefined {
    return this.listApprovals().find((one) => one.digest === digest);
  }

  #put(changed: Omit<Approval, "until">): Approval {
    const approval = { ...changed, until: Date.now() + KEEP_MS };
    this.#kv.put(PREFIX + approval.id, approval);
    return approval;
  }
}
