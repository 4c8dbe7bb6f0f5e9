import { systemValues } from "../mask/operation.ts";
import type { Mask, Operation, Use } from "../mask/types.ts";
import { statusError } from "../upstreams/status.ts";
import { MaskError } from "../util/errors.ts";
import type { ErrorFacts } from "../util/errors.ts";

export interface Stub {
  readonly operation: Operation;
  answer(input: never): unknown;
}

export interface StubCall {
  /** The operation's name, such as `shop GET /orders/{id}`. */
  operation: string;
  input: unknown;
  /** The operation's own system arguments, such as a tenant header. */
  system: Record<string, unknown>;
}

/** Answers for an operation, wherever under a mask it is used. */
export function stub<Input, Output>(
  operation: Operation<Input, Output>,
  answer: (
    input: NoInfer<Input>,
  ) => NoInfer<Output> | MaskError | Promise<NoInfer<Output> | MaskError>,
): Stub {
  return { operation, answer };
}

/** For a stub to return: the error that `http()` makes of this status. */
export function httpError(
  status: number,
  facts: Pick<ErrorFacts, "code" | "reason" | "retryAfterSeconds"> = {},
): MaskError {
  return statusError({ status }, facts);
}

/** A copy of a mask that holds no real operation. Faults of the test itself go to `faults`. */
export function withStubs(
  mask: Mask,
  stubs: readonly Stub[],
  calls: StubCall[],
  faults: unknown[],
): Mask {
  const stray = stubs.find(({ operation }) => !mask.operations.includes(operation));
  if (stray) throw new Error(`${stray.operation.name} is not an operation under ${mask.name}.`);

  const stubbed = (operation: Operation): Operation => ({
    ...operation,
    // So that nobody is asked to connect an account.
    route: undefined,
    async invoke(input, call) {
      const system = systemValues(operation.system, call);
      calls.push({ operation: operation.name, input, system });
      try {
        const found = stubs.findLast((stub) => stub.operation === operation);
        if (!found) throw new Error(`${mask.name} called ${operation.name}, which has no stub.`);
        const answer = await found.answer(input);
        if (answer instanceof MaskError) throw answer;
        return answer;
      } catch (error) {
        if (!(error instanceof MaskError)) faults.push(error);
        throw error;
      }
    },
  });
  const swap = (use: Use): Use => (use.kind === "mask" ? copy(use) : stubbed(use));
  const copy = (original: Mask): Mask => ({
    ...original,
    operations: original.operations.map(stubbed),
    uses: Object.fromEntries(Object.entries(original.uses).map(([name, use]) => [name, swap(use)])),
  });
  return copy(mask);
}
