// The app becomes two strings in a module, so that a gateway needs no assets binding or build step.
import { writeFileSync } from "node:fs";
import { build } from "esbuild";
import { writeLicenses } from "./write-licenses.js";

const FOLDER = "workbench/built";

const { outputFiles, metafile } = await build({
  entryPoints: { script: "workbench/app/main.tsx", style: "workbench/app/style.css" },
  outdir: FOLDER,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2024",
  write: false,
  metafile: true,
});

const exported = (name, file) =>
  `export const ${name} = ${JSON.stringify(outputFiles.find(({ path }) => path.endsWith(file)).text)};\n`;
writeFileSync(`${FOLDER}/app.js`, exported("SCRIPT", "script.js") + exported("STYLE", "style.css"));
const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
writeLicenses(FOLDER, bundled);
