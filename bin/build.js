// Makes dist/ for the installed package. npm runs this on whatever Node the machine has.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import "./build-sdk.js";

rmSync("dist", { recursive: true, force: true });
const tsc = ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"];
execFileSync(process.execPath, tsc, { stdio: ["ignore", 2, 2] });

// Assets, such as .sql and .css files, keep their place beside the modules.
const filter = (path) => !/(?<!\.d)\.ts$/.test(path);
for (const folder of ["shared", "workbench", "cli"])
  cpSync(folder, `dist/${folder}`, { recursive: true, filter });

// The CLI imports this copy. With a name and exports, it would pass for the package's root.
const { name: _, exports: __, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
writeFileSync("dist/package.json", JSON.stringify(manifest));
