// What `toolmask import` needs to fetch and read a sample as a Worker would.
export { send } from "../send.ts";
export { usualVerdict } from "../verdict.ts";
export { typeOf } from "./bytes.ts";
export { isPage } from "./document.ts";
export { DELIMITERS, firstRows } from "./read-csv.ts";
export { readXml } from "./read-xml.ts";
export { decodeXml } from "./xml.ts";
export { parseExact } from "../../../util/json.ts";
export { readBody } from "../../../util/read-text.ts";
