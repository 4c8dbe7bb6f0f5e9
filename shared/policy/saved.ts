import type * as v from "valibot";
import { systemValue } from "../mask/operation.ts";
import type { Call, Mask, Saved, SavedOptions } from "../mask/types.ts";
import { check, valueOrThrow } from "../schema/shape.ts";
import { invalid, MaskError } from "../util/errors.ts";
import { conversationOf } from "./conversation.ts";
import { identityOf } from "./identity.ts";

const MAX_SIZE = 65_536;

/** A system argument that one mask saves to the conversation and a later one takes. */
export function savedValue<Schema extends v.GenericSchema>(
  options: SavedOptions<Schema>,
): Saved<v.InferOutput<Schema>, v.InferInput<Schema>> {
  const { name, schema, missing, keepMs } = options;
  if (!name || !missing)
    invalid("savedValue", "set `name`, and `missing`, which tells the model what to do first.");
  if (keepMs !== undefined && !(keepMs > 0 && Number.isFinite(keepMs)))
    invalid(`savedValue ${name}`, "`keepMs` must be a positive number of milliseconds.");
  const arg: Saved<v.InferOutput<Schema>, v.InferInput<Schema>> = {
    kind: "system",
    identity: false,
    needs: [],
    saved: options,
    resolve(call) {
      const { value, problems } = check(schema, call.given?.get(arg) ?? call.saved?.get(name));
      if (problems) throw new MaskError("refused", {}, missing);
      return value;
    },
  };
  return arg;
}

function canSave(mask: Mask, name: string): boolean {
  return (
    Object.values(mask.saves ?? {}).some(({ saved }) => saved.name === name) ||
    Object.values(mask.uses).some((use) => use.kind === "mask" && canSave(use, name))
  );
}

/** A mask that writes is refused now for a value that cannot appear, and not after a write. */
export async function loadSaved(mask: Mask, call: Call): Promise<void> {
  if (!mask.systemArgs.some(([, arg]) => arg.saved && !call.given?.has(arg))) return;
  call.saved = new Map(Object.entries(await conversationOf(call).load(identityOf(call))));
  if (mask.effect !== "write") return;
  for (const [, arg] of mask.systemArgs)
    if (arg.saved && !canSave(mask, arg.saved.name)) systemValue(arg, call);
}

/** Stores what a mask has saved, once it has succeeded. `undefined` forgets a value. */
export async function storeSaved(pending: ReadonlyMap<Saved, unknown>, call: Call): Promise<void> {
  const changes = [...pending].map(([{ saved }, given]) => {
    const { name, schema, keepMs } = saved;
    if (given === undefined) return { name };
    const text = JSON.stringify(given);
    if (text.length > MAX_SIZE)
      throw new MaskError("internal", {
        detail: `The saved value ${name} is over ${MAX_SIZE} characters.`,
      });
    const value: unknown = JSON.parse(text);
    valueOrThrow(check(schema, value), "internal", `The saved value ${name}`);
    return { name, value, keepMs };
  });
  await conversationOf(call).save(identityOf(call), changes);
  for (const { name, value } of changes) {
    const old = call.saved?.get(name);
    call.resaved ||= old !== undefined && JSON.stringify(old) !== JSON.stringify(value);
    call.saved?.set(name, value);
  }
  for (const arg of call.system.keys()) if (arg.saved) call.system.delete(arg);
}
