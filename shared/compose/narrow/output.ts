import { asContent } from "../../mask/result.ts";
import type { Content, ToolResult } from "../../mask/result.ts";
import type { Mask, MaskDefinition } from "../../mask/types.ts";
import { withoutFormats } from "../../schema/compact.ts";
import { hasPath, splitPath } from "../../schema/field-path.ts";
import { isRecord } from "../../schema/json-schema.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { jsonShape } from "../../schema/json-shape.ts";
import { valueOrThrow } from "../../schema/shape.ts";
import { MaskError } from "../../util/errors.ts";
import { HUGE, isLongerThan } from "../../util/json-length.ts";
import { mayRound, parseExact, parseJson } from "../../util/json.ts";
import { servedBlock } from "./blocks.ts";
import { lostPaging, lostRemark } from "./partial.ts";
import { pickData, pickSchema, pickTree } from "./pick.ts";
import { pickSections } from "./sections.ts";
import type { NarrowSpec, Refuse } from "./spec.ts";
import { dropUndeclared } from "./undeclared.ts";

// Longer text beside structured data is that data in words.
const MAX_REMARK = 500;

type Note = (prompt: string | undefined) => void;

export interface Output extends Pick<MaskDefinition, "structured" | "relays" | "present"> {
  json?: JsonSchema;
  /** Of its data, also where that is sent only as text. */
  schema?: JsonSchema;
  /** Makes the mask's output from its base's. */
  trim(value: unknown, note: Note): unknown;
}

function pickedSchema(schema: JsonSchema, paths: string[], refuse: Refuse, hint = ""): JsonSchema {
  const unknown = paths.find((path) => !hasPath(schema, splitPath(path.replace(/\?$/, ""))));
  if (unknown)
    refuse(
      `the output has no field "${unknown}". The fields are: ${Object.keys(schema.properties ?? {}).join(", ") || "none"}.${hint}`,
      ["pick"],
    );
  const { $defs, definitions } = schema;
  return {
    ...pickSchema(schema, pickTree(paths)),
    type: "object",
    ...($defs && { $defs }),
    ...(definitions !== undefined && { definitions }),
  };
}

/** For a base whose output is data that it has already checked. */
export function dataOutput(base: Mask, spec: NarrowSpec, refuse: Refuse): Output {
  const option = (["sections", "from", "content"] as const).find((key) => spec[key]);
  if (option) refuse(`\`${option}\` is for third-party tools. Use \`pick\`.`);
  const picks = spec.pick && pickTree(spec.pick);
  const structured = spec.structured ?? (picks ? true : base.structured);
  const json = spec.pick ? pickedSchema(base.output.json!, spec.pick, refuse) : base.output.json;
  return {
    structured,
    json,
    schema: json,
    trim(value, note) {
      if (!picks) return value;
      const picked = pickData(value, picks, false);
      note(lostPaging(value, picked));
      return picked;
    },
    present(value) {
      // The base's renderer expects the fields that a pick has removed.
      const shown = picks
        ? { data: value as Record<string, unknown> }
        : base.present(value, base.onRequest?.fields);
      return structured ? shown : { content: shown.content ?? asContent(JSON.stringify(value)) };
    },
  };
}

/** For a base whose output is an MCP tool result. */
export function resultOutput(
  declared: JsonSchema | undefined,
  spec: NarrowSpec,
  refuse: Refuse,
): Output {
  if (spec.pick && spec.sections) refuse("set `pick` or `sections`, not both.");
  const schema = spec.from || spec.sections || declared?.type !== "object" ? undefined : declared;
  const hint = ' To pick what the schema does not declare, set `from: "text"`.';
  const picked = schema && spec.pick ? pickedSchema(schema, spec.pick, refuse, hint) : schema;
  const json = picked && withoutFormats(picked);
  const shape = json && jsonShape(json);
  const picks = spec.pick && pickTree(spec.pick);
  // Dropped blocks often stand in the structured form too.
  const structured = json !== undefined && (spec.structured ?? (Boolean(picks) || !spec.content));
  // A resource may hold the very text that is being trimmed, and a link may lead to it.
  const kinds: readonly string[] | undefined =
    spec.content ?? (picks || spec.sections ? ["text", "image", "audio"] : undefined);
  const asList = spec.pick?.some((path) => path.startsWith("[]"));

  // Some servers send a block for each item. One such block looks like a lone object, so each stays
  // a block unless the paths say that there is a list.
  const pickTexts = (texts: string[], isEmpty: boolean, note: Note): unknown[] => {
    const { found, prose } = jsonIn(texts);
    if (found.length === 0 && !isEmpty)
      throw new MaskError("response", { detail: "The result has no JSON to pick from." });
    const picked = pickData(found, picks!, true) as unknown[];
    const whole = asList ? picked.flat() : picked.length === 1 ? picked[0] : picked;
    note(lostRemark(prose, whole, false) ?? lostPaging(found.at(-1), whole));
    if (isEmpty && !asList) note("There are no items.");
    return asList ? [whole] : picked;
  };

  const trim = (result: ToolResult, note: Note): ToolResult => {
    let { content, structuredContent: data } = result;
    const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
    const withText = (text: string | string[]): Content[] => [
      ...[text].flat().flatMap(asContent),
      ...content.filter((block) => block.type !== "text"),
    ];
    if (picks && (schema || (data && !spec.from))) {
      const source = data;
      data = pickData(source, picks, !schema) as Record<string, unknown>;
      const prose = texts.filter((text) => !/^\s*[[{]/.test(text) && text.length <= MAX_REMARK);
      note(lostRemark(prose.join("\n"), data, true) ?? lostPaging(source, data));
      content = withText(JSON.stringify(data));
    } else if (picks) {
      const picked = pickTexts(texts, content.length === 0, note);
      content = withText(picked.map((one) => JSON.stringify(one)));
    } else if (spec.sections)
      content = withText(pickSections(texts.join("\n"), spec.sections) || "Done.");
    else if (data && content.length === 0 && !(structured && isLongerThan(data, HUGE)))
      content = withText(JSON.stringify(data));
    if (shape && structured && shape.check(data).problems) {
      // The upstream may have gained a field since it was pinned.
      data = dropUndeclared(data, shape.json);
      valueOrThrow(shape.check(data), "response", "The structured result");
      content = withText(JSON.stringify(data));
    }
    const kept = content.filter((block) => kinds?.includes(block.type) ?? true);
    return {
      content: kept.map((block) => servedBlock(block, spec.keep)),
      ...(structured && { structuredContent: data }),
      ...(spec.keep?.includes("_meta") && result._meta && { _meta: result._meta }),
    };
  };

  return {
    structured,
    relays: true,
    json: structured ? json : undefined,
    schema: json,
    trim: (value, note) => trim(value as ToolResult, note),
    present(value) {
      const { content, structuredContent: data, _meta: meta } = value as ToolResult;
      return { content, data, meta };
    },
  };
}

/** The JSON objects and lists among text blocks, and the text of the others. */
export function jsonIn(texts: string[]): { found: unknown[]; prose: string } {
  const found: unknown[] = [];
  const prose = texts.filter((text) => {
    const data = parseJson(text);
    if (!isRecord(data) && !Array.isArray(data)) return true;
    found.push(mayRound(text) ? parseExact(text) : data);
    return false;
  });
  return { found, prose: prose.join("\n") };
}
