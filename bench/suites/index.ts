import type { Suite } from "../harness/suite.ts";
import { bodies } from "./bodies.ts";
import { bundles } from "./bundles.ts";
import { calls } from "./calls.ts";
import { cli } from "./cli.ts";
import { cold } from "./cold.ts";
import { collection } from "./collection.ts";
import { connection } from "./connection.ts";
import { direct } from "./direct.ts";
import { gateway } from "./gateway.ts";
import { jwt } from "./jwt.ts";
import { lists } from "./lists.ts";
import { proxy } from "./proxy.ts";
import { sql } from "./sql.ts";
import { taint } from "./taint.ts";
import { usage } from "./usage.ts";

export const suites: Suite[] = [
  calls,
  jwt,
  connection,
  taint,
  usage,
  gateway,
  bodies,
  lists,
  cold,
  bundles,
  proxy,
  sql,
  collection,
  direct,
  cli,
];
