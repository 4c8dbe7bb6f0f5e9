import { hasScopes } from "../mask/admit.ts";
import type { Call, Mask } from "../mask/types.ts";
import { conversationOf } from "../policy/conversation.ts";
import { carried, carry } from "../policy/taint.ts";
import type { Carried } from "../policy/taint.ts";
import { ownerOf } from "../state/owner.ts";
import { sha256 } from "../util/sha256.ts";
import type { Remainder } from "./remainder.ts";

const FORMAT = 1;

/** The masks that are served together. In a gateway, the name is the agent's. */
export interface Toolset {
  readonly name?: string;
  readonly masks: readonly Mask[];
  readonly budget?: number;
}

/** A remainder, with the mask and the budget of the call that left it. */
export interface Found {
  mask: Mask;
  budget: number;
  remainder: Remainder;
  /** It comes from a new read, and differs from what the first read left. */
  changed?: boolean;
}

interface Stored extends Carried {
  format: number;
  tool: string;
  scopes: readonly string[];
  budget: number;
  remainder: Remainder;
}

/** The owner is part of the key, so to anyone else an id leads nowhere. */
export function ownedKey({ name }: Toolset, call: Call, id: string): Promise<string> {
  return sha256(JSON.stringify([name, ownerOf(call), id]));
}

/** Stores a remainder in the conversation, and gives its id. */
export async function keep(
  toolset: Toolset,
  call: Call,
  { mask, budget, remainder }: Found,
  keepMs: number,
): Promise<string> {
  const id = crypto.randomUUID().slice(0, 8);
  // Those of operations that did not run were not recorded. With no record at all, any may apply.
  const known = call.taint === "untracked" ? { labels: mask.labels } : carried(call);
  const labels = mask.labels.filter((label) => known.labels.includes(label));
  const { name: tool, scopes } = mask;
  const stored: Stored = { format: FORMAT, tool, scopes, ...known, labels, budget, remainder };
  await conversationOf(call).keep(
    await ownedKey(toolset, call, id),
    JSON.stringify(stored),
    keepMs,
  );
  return id;
}

export async function recall(toolset: Toolset, call: Call, id: string): Promise<Found | undefined> {
  const text = await conversationOf(call).recall(await ownedKey(toolset, call, id));
  const stored = JSON.parse(text ?? "{}") as Stored;
  if (stored.format !== FORMAT) return undefined;
  const { tool, scopes, budget, remainder } = stored;
  const mask = toolset.masks.find(({ name }) => name === tool);
  if (!mask || !hasScopes({ ...mask, scopes: [...scopes, ...mask.scopes] }, call.caller))
    return undefined;
  call.tool = tool;
  await carry(stored, call);
  return { mask, budget, remainder };
}
