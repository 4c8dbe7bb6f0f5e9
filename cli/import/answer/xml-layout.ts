import type { JsonSchema } from "../../../shared/tooling.ts";
import { forms } from "../forms.ts";
import { unlessRefused } from "../openapi.ts";
import type { Description } from "../openapi.ts";

interface XmlHints {
  name?: string;
  wrapped?: boolean;
}

const hintsOf = (schema: JsonSchema = {}): XmlHints => schema.xml ?? {};

/** A field under the name of its element. A wrapped list is an element that holds the items. */
export function asElement(
  api: Description,
  name: string,
  schema: JsonSchema,
): [string, JsonSchema] {
  const [form] = unlessRefused(() => forms(api, schema)) ?? [];
  const own = hintsOf(form);
  if (form?.type !== "array") return [own.name ?? name, schema];
  const item = hintsOf(unlessRefused(() => forms(api, form.items))?.[0]).name;
  if (!own.wrapped) return [item ?? name, schema];
  const outer = own.name ?? name;
  return [outer, { properties: { [item ?? outer]: { type: "array", items: form.items } } }];
}

/** A document as an object that holds its root element, if the description names that. */
export function asDocument(api: Description, schema: JsonSchema): JsonSchema | undefined {
  const [form] = forms(api, schema);
  const name = hintsOf(form).name ?? schema.$ref?.split("/").at(-1);
  if (!name || !(form?.properties ?? form?.items)) return undefined;
  return {
    properties: { [name]: form.items ? { ...form, xml: { name, wrapped: true } } : schema },
  };
}
