export { printable } from "../shared/util/printable.ts";
