export { printable } from "../shared/mask/printable.ts";
