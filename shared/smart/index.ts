export { defineLoop } from "./loop.ts";
export { model } from "./model.ts";
export { resolveModel } from "./providers.ts";
export { smartMask } from "./smart-mask.ts";
export { modelStep, toolMessage, userMessage } from "./step.ts";

export type { Loop, LoopOptions, Task } from "./loop.ts";
export type { Model, ModelInput, ModelOptions } from "./model.ts";
export type { ModelConfig } from "./providers.ts";
export type { SmartMaskOptions } from "./smart-mask.ts";
export type { Message, ModelRequest, ModelStep, ToolCall } from "./step.ts";
