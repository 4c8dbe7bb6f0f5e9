import type { Suite } from "../harness/suite.ts";
import { bodies } from "./bodies.ts";
import { bundles } from "./bundles.ts";
import { calls } from "./calls.ts";
import { cli } from "./cli.ts";
import { cold } from "./cold.ts";
import { direct } from "./direct.ts";
import { lists } from "./lists.ts";

export const suites: Suite[] = [calls, bodies, lists, cold, bundles, direct, cli];
