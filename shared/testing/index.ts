export { httpError, stub } from "./stub.ts";
export { testMask } from "./test-mask.ts";

export type { Stub, StubCall } from "./stub.ts";
export type { TestOptions, TestResult } from "./test-mask.ts";
