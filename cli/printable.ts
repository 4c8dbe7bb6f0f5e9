export { printable } from "../shared/tooling.ts";
