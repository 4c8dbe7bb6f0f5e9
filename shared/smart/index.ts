export { defineLoop } from "./loop.ts";
export { model } from "../upstreams/model/model.ts";
export { resolveModel } from "../upstreams/model/providers.ts";
export { smartMask } from "./smart-mask.ts";
export { modelStep, toolMessage, userMessage } from "../upstreams/model/step.ts";

export type { Loop, LoopOptions, Task } from "./loop.ts";
export type { Model, ModelInput, ModelOptions } from "../upstreams/model/model.ts";
export type { ModelConfig } from "../upstreams/model/providers.ts";
export type { SmartMaskOptions } from "./smart-mask.ts";
export type { Message, ModelRequest, ModelStep, ToolCall } from "../upstreams/model/step.ts";
