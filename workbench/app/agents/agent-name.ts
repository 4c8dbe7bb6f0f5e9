import * as v from "valibot";
import { AgentName } from "../../../shared/registry/records.ts";

export const nameProblem = (name: string): string | undefined =>
  v.is(AgentName, name)
    ? undefined
    : "An agent's name starts with a letter, and has up to 64 lower-case letters, digits, - and _.";
