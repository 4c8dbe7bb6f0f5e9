// Makes dist/ for the installed package. npm runs this on whatever Node the machine has.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import "./build-sdk.js";
import "./build-workbench.js";

rmSync("dist", { recursive: true, force: true });
const tsc = ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"];
execFileSync(process.execPath, tsc, { stdio: ["ignore", 2, 2] });

// No export leads to the CLI's declarations, and they name packages that a project may lack.
for (const file of readdirSync("dist/cli", { recursive: true, encoding: "utf8" }))
  if (file.endsWith(".d.ts")) rmSync(`dist/cli/${file}`);

// Assets, such as .sql and .css files, keep their place beside the modules.
const filter = (path) => !/(?<!\.d)\.ts$|^workbench.app$/.test(path);
for (const folder of ["shared", "workbench", "cli"])
  cpSync(folder, `dist/${folder}`, { recursive: true, filter });

// The CLI imports this copy. With a name and exports, it would pass for the package's root.
const { name: _, exports: __, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
writeFileSync("dist/package.json", JSON.stringify(manifest));
