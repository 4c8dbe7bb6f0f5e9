export { checkPack, type EvalTool } from "./check-pack.ts";
export { readPack, type Case, type Pack } from "./pack.ts";
export { parsePack, type PackFile } from "./parse.ts";
