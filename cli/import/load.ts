import { stat } from "node:fs/promises";
import { isRecord, readText } from "../../shared/tooling.ts";
import { printable } from "../printable.ts";
import { readTextFile } from "../read-text-file.ts";
import type { Description } from "./openapi.ts";

const MAX_BYTES = 64 * 1024 * 1024;
const MAX_DEPTH = 200;
const MAX_VALUES = 5_000_000;
const TOO_LARGE = "it is larger than 64 MiB";

type Node = Record<string, unknown>;

/** Reads an OpenAPI description from a file or URL. One of version 2.0 comes back as 3.0. */
export async function loadDescription(source: string): Promise<Description> {
  try {
    const { text, url } = /^https?:\/\//i.test(source) ? await get(source) : await read(source);
    return { ...(await upgraded(await parse(text))), url };
  } catch (error) {
    const { message, cause } = error as Error;
    // The YAML parser goes on to quote the line.
    const first = message.split(":\n")[0]!;
    const why = cause instanceof Error ? `${first} (${cause.message})` : first;
    // A URL may hold a password or a token.
    const name = source.replace(/(?<=\/\/)[^/]*@|\?.*/g, "");
    // oxlint-disable-next-line preserve-caught-error
    throw new Error(
      printable(`Cannot import ${name}: ${why.replaceAll(source, name).replace(/\.$/, "")}.`),
    );
  }
}

async function read(path: string): Promise<{ text: string; url?: string }> {
  if ((await stat(path)).size > MAX_BYTES) throw new Error(TOO_LARGE);
  return { text: readTextFile(path) };
}

async function get(url: string): Promise<{ text: string; url: string }> {
  if (process.stderr.isTTY) console.error("Downloading the description...");
  const response = await fetch(url, { signal: AbortSignal.timeout(60_000) });
  if (!response.ok) throw new Error(`HTTP ${response.status}. Download it, and pass the file`);
  const text = await readText(response, MAX_BYTES);
  if (text === undefined) throw new Error(TOO_LARGE);
  return { text, url: response.url };
}

async function parse(text: string): Promise<unknown> {
  if (/^\s*</.test(text)) throw new Error("it is a web page. Pass the JSON or YAML behind it");
  if (text.includes("\0")) throw new Error("it is not UTF-8 text. Save it as UTF-8");
  if (/^\s*\{/.test(text)) return JSON.parse(text);
  const yaml = await import("yaml");
  return yaml.parse(text.replace(/\r(?!\n)/g, "\n"), {
    merge: true,
    maxAliasCount: 10_000,
    logLevel: "error",
  });
}

async function upgraded(root: unknown): Promise<Description> {
  const version = isRecord(root) ? (root.openapi ?? root.swagger) : undefined;
  if (!isRecord(root) || (typeof version !== "string" && typeof version !== "number")) {
    throw new Error('it has no "openapi" or "swagger" field, so it is no OpenAPI description');
  }
  if (!/^(2(\.0)?$|3(\.[01](\.|$)|$))/.test(String(version))) {
    throw new Error(`it is of version ${version}, and only 2.0, 3.0 and 3.1 are read`);
  }
  const old = String(version).startsWith("2");
  walk(root, old ? keepStyle : () => {});
  if (!old) return root;
  const { upgradeFromTwoToThree } = await import("@scalar/openapi-upgrader/2.0-to-3.0");
  return upgradeFromTwoToThree({ schemes: ["https"], ...root, swagger: "2.0" }) as Description;
}

/** The upgrader drops the tab delimiter, and the comma that a form's lists have by default. */
function keepStyle(node: Node): void {
  if (node.type !== "array") return;
  if (node.in === "formData") node.collectionFormat ??= "csv";
  if (node.collectionFormat === "tsv") node["x-tab-delimited"] = true;
}

/** YAML's aliases can make a small file endless, so values are counted as they are reached. */
function walk(root: Node, visit: (node: Node) => void): void {
  let count = 0;
  const step = (node: unknown, depth: number): void => {
    if (++count > MAX_VALUES) throw new Error("it has more than 5,000,000 values");
    if (typeof node !== "object" || node === null) return;
    if (depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} deep`);
    visit(node as Node);
    for (const child of Object.values(node)) step(child, depth + 1);
  };
  step(root, 0);
}
