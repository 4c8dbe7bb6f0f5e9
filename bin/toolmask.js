#!/usr/bin/env node
import { existsSync } from "node:fs";
import module from "node:module";
import { launch, newEnough } from "./launcher.js";

if (newEnough) {
  module.enableCompileCache();
  // Only a checkout has the CLI's source, and there dist/ may be old.
  const source = new URL("../cli/main.ts", import.meta.url);
  await import(existsSync(source) ? source.href : "../dist/cli/main.js");
} else {
  launch(process.argv.slice(1));
}
