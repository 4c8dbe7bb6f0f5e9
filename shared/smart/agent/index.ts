export { agent } from "../../upstreams/agent/agent.ts";
export { delegate } from "./delegate.ts";
export { adapt } from "../../upstreams/agent/state.ts";

export type { A2aOptions } from "../../upstreams/agent/state.ts";
export type { DelegateOptions } from "./delegate.ts";
export type { Agent, AgentFile, AgentState } from "../../upstreams/agent/state.ts";
