#!/usr/bin/env node
import { readFileSync } from "node:fs";
import module from "node:module";
import { launch, newEnough } from "./launcher.js";

/** Node refuses to strip types under node_modules, which is where an installed toolmask lies. */
async function stripOwnTypes() {
  const { transformSync } = await import("esbuild");
  const root = new URL("..", import.meta.url).href;
  module.registerHooks({
    load(url, context, next) {
      if (!url.startsWith(root) || !url.endsWith(".ts")) return next(url, context);
      const { code } = transformSync(readFileSync(new URL(url), "utf8"), { loader: "ts" });
      return { format: "module", source: code, shortCircuit: true };
    },
  });
}

if (newEnough) {
  module.enableCompileCache();
  if (import.meta.url.includes("/node_modules/")) await stripOwnTypes();
  await import("../cli/main.ts");
} else {
  launch(process.argv.slice(1));
}
