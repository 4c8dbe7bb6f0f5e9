import * as v from "valibot";
import type { RestOffer } from "../mask/answer.ts";
import type { Cuts, Offers } from "../mask/budget.ts";
import { createMask } from "../mask/create-mask.ts";
import { definitionOf } from "../mask/define-mask.ts";
import type { Presentation } from "../mask/result.ts";
import type { Call, Mask } from "../mask/types.ts";
import type { RestSlot, ServeOptions } from "../server/config.ts";
import { fail, invalid, toMaskError } from "../util/errors.ts";
import { keep, recall } from "./kept.ts";
import type { Found, Toolset } from "./kept.ts";
import { partsOf } from "./parts.ts";
import { remainderOf } from "./remainder.ts";
import type { Form, Remainder } from "./remainder.ts";
import { ID_FRAME, packCall, repeat, repeatId } from "./repeat.ts";
import { offerText, partReply, searchReply, TOOL } from "./replies.ts";

export interface RestOptions {
  /** How long the conversation keeps the rest of a result. Default: 30 minutes. */
  keepMs?: number;
}

const GONE =
  "There is no such rest. Copy the id from the cut result. If it has expired, repeat a read, but not a write.";

/** For `serve({ rest })`: adds the tool that pages through or searches the rest of a cut result. */
export function readRest(options: RestOptions = {}): (served: ServeOptions) => RestSlot {
  const { keepMs = 1_800_000 } = options;
  if (!(keepMs > 0 && Number.isFinite(keepMs)))
    invalid("readRest", "`keepMs` must be a positive number of milliseconds.");
  return (toolset) => ({
    mask: restTool(toolset),
    offer: (mask, args, call): RestOffer => ({
      room: () => offerRoom(mask, args),
      make: (whole, cuts, budget) =>
        offers(mask, whole, cuts, budget, (form, found) =>
          idFor(toolset, call, args, form, found, keepMs),
        ).catch((thrown: unknown) => logFailure(call, thrown) ?? {}),
    }),
  });
}

/** A client shows the model one form or the other, and they are cut in different places. */
async function offers(
  mask: Mask,
  whole: Presentation,
  cuts: Cuts,
  budget: number,
  idOf: (form: Form, found: Found) => Promise<string | undefined>,
): Promise<Offers> {
  const offer = async (form: Form, remainder: Remainder): Promise<string | undefined> => {
    const id = remainder.sections.length > 0 && (await idOf(form, { mask, budget, remainder }));
    return id ? offerText(mask, id, partsOf(remainder, budget).length) : undefined;
  };
  const [data, content] = [remainderOf("data", whole, cuts), remainderOf("content", whole, cuts)];
  const ofData = await offer("data", data);
  const isSame = content.sections.length > 0 && JSON.stringify(data) === JSON.stringify(content);
  return { data: ofData, content: isSame ? ofData : await offer("content", content) };
}

/** The call has succeeded, and must not fail for its rest. */
function logFailure(call: Call, thrown: unknown): undefined {
  const { facts, message } = toMaskError(thrown);
  call.detail = `The rest of the result was not kept. ${facts.detail ?? message}`;
}

/** The same with a store and without, so that a repeat is cut where the first read was. */
function offerRoom(mask: Mask, args: unknown): number {
  const id = "x".repeat((packCall(mask, args)?.length ?? 0) + ID_FRAME);
  return JSON.stringify(offerText({}, id, 9999)).length;
}

async function idFor(
  toolset: Toolset,
  call: Call,
  args: unknown,
  form: Form,
  found: Found,
  keepMs: number,
): Promise<string | undefined> {
  const kept =
    call.slots.state &&
    (await keep(toolset, call, found, keepMs).catch((thrown: unknown) => logFailure(call, thrown)));
  const packed = !kept && packCall(found.mask, args);
  return packed ? repeatId(toolset, call, packed, form, found.remainder) : kept;
}

function restTool(toolset: Toolset): Mask {
  const input = v.object({
    id: v.pipe(v.string(), v.trim(), v.description("From the cut result")),
    part: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.description("Default: 1"))),
    search: v.optional(
      v.pipe(v.string(), v.maxLength(200), v.description("Text to find, from that part on")),
    ),
  });
  return createMask({
    ...definitionOf({
      name: TOOL,
      version: "1.0.0",
      description: "Reads or searches the rest of a result that was cut to fit.",
      input,
      output: v.object({ text: v.string() }),
      render: ({ text }) => text,
      // A part is sized by the budget of the mask that it comes from.
      budget: Number.MAX_SAFE_INTEGER,
    }),
    async run(context, { call }) {
      const { id, part = 1, search } = context.input as v.InferOutput<typeof input>;
      const found = id.includes(".")
        ? await repeat(toolset, call, id, offerRoom)
        : call.slots.state && (await recall(toolset, call, id));
      if (!found) return fail(GONE);
      const parts = partsOf(found.remainder, found.budget);
      if (part > parts.length) fail(`The last part is ${parts.length}.`);
      if (found.changed)
        context.note(
          `The result has changed since it was cut, so this may repeat or miss some of it. For a consistent view, call ${found.mask.name} again.`,
        );
      const reply = search
        ? searchReply(found, parts, part, search)
        : partReply(found, parts, part);
      context.note(reply.note);
      return { text: reply.text };
    },
  });
}
