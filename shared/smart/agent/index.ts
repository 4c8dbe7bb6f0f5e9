export { agent } from "./agent.ts";
export { delegate } from "./delegate.ts";
export { adapt } from "./state.ts";

export type { A2aOptions } from "./a2a.ts";
export type { DelegateOptions } from "./delegate.ts";
export type { Agent, AgentFile, AgentState } from "./state.ts";
