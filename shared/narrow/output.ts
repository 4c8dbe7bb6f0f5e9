import { withoutFormats } from "../schema/compact.ts";
import { MaskError } from "../mask/errors.ts";
import { hasPath, splitPath } from "../schema/field-path.ts";
import { isRecord } from "../schema/json-schema.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { jsonShape } from "../schema/json-shape.ts";
import { mayRound, parseExact, parseJson } from "../util/json.ts";
import type { Mask, MaskDefinition } from "../mask/mask.ts";
import { asContent } from "../mask/result.ts";
import type { Content, ToolResult } from "../mask/result.ts";
import { trusted } from "../schema/shape.ts";
import { pickData, pickSchema, pickTree } from "./pick.ts";
import { pickSections } from "./sections.ts";
import type { NarrowSpec, Refuse } from "./spec.ts";
import { dropUndeclared } from "./undeclared.ts";

type Output = Pick<MaskDefinition, "output" | "structured" | "relays" | "present">;

function pickedSchema(schema: JsonSchema, paths: string[], refuse: Refuse, hint = ""): JsonSchema {
  const unknown = paths.find((path) => !hasPath(schema, splitPath(path.replace(/\?$/, ""))));
  if (unknown)
    refuse(
      `the output has no field "${unknown}". The fields are: ${Object.keys(schema.properties ?? {}).join(", ") || "none"}.${hint}`,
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
  return {
    structured,
    output: {
      json: spec.pick ? pickedSchema(base.output.json!, spec.pick, refuse) : base.output.json,
      check: (value) => ({ value: picks ? pickData(value, picks, false) : value }),
    },
    present(value) {
      // The base's renderer expects the fields that a pick has removed.
      const shown = picks ? { data: value as Record<string, unknown> } : base.present(value);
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
  // An embedded resource may hold the very text that is being trimmed.
  const kinds: readonly string[] | undefined =
    spec.content ??
    (picks || spec.sections ? ["text", "image", "audio", "resource_link"] : undefined);

  const trim = (result: ToolResult): ToolResult => {
    let { content, structuredContent: data } = result;
    const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
    const withText = (text: string): Content[] => [
      ...asContent(text),
      ...content.filter((block) => block.type !== "text"),
    ];
    if (picks) {
      const source = schema || (data && !spec.from) ? data : jsonIn(texts);
      data = pickData(source, picks, !schema) as Record<string, unknown>;
      content = withText(JSON.stringify(data));
    } else if (spec.sections)
      content = withText(pickSections(texts.join("\n"), spec.sections) || "Done.");
    else if (data && texts.length === 0 && content.length === 0)
      content = withText(JSON.stringify(data));
    if (shape && structured && shape.check(data).problems) {
      // The upstream may have gained a field since it was pinned.
      data = dropUndeclared(data, shape.json);
      trusted(shape.check(data), "response", "The structured result");
      content = withText(JSON.stringify(data));
    }
    const kept = content.filter((block) => kinds?.includes(block.type) ?? true);
    return {
      content: kept.map((block) => cleanBlock(block, spec.keep)),
      ...(structured && { structuredContent: data }),
      ...(spec.keep?.includes("_meta") && result._meta && { _meta: result._meta }),
    };
  };

  return {
    structured,
    relays: true,
    output: {
      json: structured ? json : undefined,
      check: (value) => ({ value: trim(value as ToolResult) }),
    },
    present(value) {
      const { content, structuredContent: data, _meta: meta } = value as ToolResult;
      return { content, data, meta };
    },
  };
}

/** Some servers send a list as one block for each item. */
function jsonIn(texts: string[]): unknown {
  const found = texts.flatMap((text) => {
    const data = parseJson(text);
    return isRecord(data) || Array.isArray(data) ? [mayRound(text) ? parseExact(text) : data] : [];
  });
  if (found.length > 0) return found.length === 1 ? found[0] : found;
  throw new MaskError("response", { detail: "The result has no JSON to pick from." });
}

function cleanBlock(block: Content, keep: readonly string[] = []): Content {
  const clean = (fields: object): object =>
    Object.fromEntries(
      Object.entries(fields).filter(
        ([key]) => (key !== "_meta" && key !== "icons") || keep.includes(key),
      ),
    );
  return clean(
    block.type === "resource" ? { ...block, resource: clean(block.resource) } : block,
  ) as Content;
}
