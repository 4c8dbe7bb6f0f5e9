import { describe } from "vitest";
import { agentTests } from "./workbench/agents.ts";
import { useBench } from "./workbench/bench.ts";
import { editorTests } from "./workbench/editor.ts";
import { journeyTests } from "./workbench/journey.ts";
import { signInTests } from "./workbench/sign-in.ts";
import { toolsetTests } from "./workbench/toolsets.ts";
import { usageTests } from "./workbench/usage.ts";

const bench = useBench();

describe("a newcomer's journey", () => journeyTests(bench));
describe("agents, tools and the graph", () => agentTests(bench));
describe("toolsets and reviews", () => toolsetTests(bench));
describe("usage and splits", () => usageTests(bench));
describe("the built-in sign-in", () => signInTests(bench));
describe("the editor", () => editorTests(bench));
