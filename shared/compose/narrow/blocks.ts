import type { Content } from "../../mask/result.ts";

/** A third party's block as we can serve it, with `_meta` and `icons` only if they are kept. */
export function servedBlock(block: Content, keep: readonly string[] = []): Content {
  // A client would ask us for such a resource, and we serve none.
  if (block.type === "resource_link" && !/^https?:/i.test(block.uri)) {
    const about = block.description ? `: ${block.description}` : "";
    const text = `${block.name} (${block.uri})${about}. This server cannot open that resource.`;
    return { type: "text", text };
  }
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
