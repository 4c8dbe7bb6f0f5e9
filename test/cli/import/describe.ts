// Short ways to write the parts of an OpenAPI description.

export const text = { type: "string" };
export const integer = { type: "integer" };
export const flag = { type: "boolean" };
export const record = (properties: object, required: string[] = []) => ({ properties, required });
export const list = (items: object) => ({ type: "array", items });
export const content = (schema: object, type = "application/json") => ({
  content: { [type]: { schema } },
});

export const query = (schemas: Record<string, object>) =>
  Object.entries(schemas).map(([name, schema]) => ({ name, in: "query", schema }));

export const get = (answer: object, more: object = {}, path = "/tickets") => ({
  [path]: { get: { responses: { 200: content(answer) }, ...more } },
});

export const post = (body: object, answer: object, more: object = {}, path = "/tickets") => ({
  [path]: { post: { requestBody: content(body), responses: { 200: content(answer) }, ...more } },
});
