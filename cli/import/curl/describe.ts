import type { Description, OperationObject, Parameter } from "../openapi.ts";
import { capital, words } from "../text.ts";
import { secretsIn } from "./body-secrets.ts";
import { takeCredentials } from "./credentials.ts";
import type { Graphql } from "./graphql.ts";
import { keyedBy } from "./infer-schema.ts";
import { nextPage } from "./next-page.ts";
import { pathTemplate } from "./path-template.ts";
import { fieldsOf, grouped } from "./read-command.ts";
import type { CurlRequest } from "./read-command.ts";
import type { Sample } from "./read-sample.ts";
import { argumentSchema, bodySchema, graphqlSchema } from "./request-schemas.ts";
import { graphqlName, routeName } from "./tool-name.ts";
import { isPaging, requirePlainNames, secretValues, settingKind } from "./values.ts";

export interface Described {
  /** It has one operation, and none of the request's values but its settings. */
  api: Description;
  /** The values of the secrets of its security schemes, in order. */
  credentials: string[];
  /** The secrets in its path and body, by the parameter's name. */
  injected: Map<string, string>;
  /** The sample, as it is described. */
  answer: Sample;
}

const TEXT = { type: "string" } as const;
// Where most APIs, and GraphQL, say what was wrong with a request. The model needs that to mend it.
const USUAL_ERROR = {
  properties: { message: TEXT, error: TEXT, errors: { properties: { message: TEXT } } },
};

/** The sample with a map wherever it has the request's own values as keys. */
function withoutValues(sample: Sample, pairs: [string, unknown][]): Sample {
  if (sample.data === undefined) return sample;
  const values = pairs.flatMap(([name, value]) =>
    typeof value === "string" && settingKind(name, value) !== "fixed"
      ? value.toLowerCase().split(",")
      : [],
  );
  return { ...sample, schema: keyedBy(sample.schema, new Set(values)) };
}

export function responsesOf({ type, schema, headers }: Sample): OperationObject["responses"] {
  const paging = ["link", "x-total", "x-total-count"].filter((name) => headers?.has(name));
  const described = Object.fromEntries(paging.map((name) => [name, {}]));
  return type ? { 200: { content: { [type]: { schema } }, headers: described } } : { 204: {} };
}

/** The request and its answer as an OpenAPI description, from which a mask is drafted like any other. */
export function describe(
  request: CurlRequest,
  sample: Sample,
  graphql: Graphql | undefined,
  tool?: string,
): Described {
  const { method, origin, body } = request;
  const known = secretValues(request.variables);
  const { credentials, headers, query } = takeCredentials(request);
  const { template, parameters: inPath } = pathTemplate(
    request.path,
    graphql ? null : sample.data,
    known,
  );
  const members = Object.entries(graphql?.values ?? fieldsOf(body));
  const inBody = graphql
    ? secretsIn(["variables"], graphql.values, known)
    : secretsIn([], body?.value, known);
  const injected = new Map([
    ...inPath.flatMap(({ name, value, isSecret: is }) => (is ? [[name, value] as const] : [])),
    ...inBody.map(([path, value]) => [path.join("."), value] as const),
  ]);

  const own =
    graphql && !body
      ? query.filter(([name]) => !/^(query|variables|operationName)$/.test(name))
      : query;
  const pairs = [...own, ...members];
  requirePlainNames(pairs);
  const all = [...pairs, ...inPath.map(({ name, value }): [string, unknown] => [name, value])];
  const answer = graphql ? sample : withoutValues(sample, all);
  const onward = nextPage(sample).filter(([name]) => own.every(([other]) => other !== name));
  const parameters: Parameter[] = [
    ...inPath.map(({ name }) => ({ name, in: "path", required: true })),
    ...Object.entries(grouped([...own, ...onward])).map(([name, value]) => ({
      name,
      in: "query",
      required: !isPaging(name, value),
      schema: argumentSchema(name, value, true),
    })),
    ...headers
      .filter(
        ([name, value]) => name !== "accept" || !/^(application\/json|\*\/\*)(,|$)/.test(value),
      )
      .map(([name, value]) => ({ name, in: "header", required: true, schema: { const: value } })),
  ];
  // Every GraphQL server takes a POST, which keeps the variables out of URLs.
  const content = graphql
    ? { "application/json": { schema: graphqlSchema(graphql, known) } }
    : body && { [body.type]: { schema: bodySchema(body, known) } };
  const operationId = tool ?? (graphql ? graphqlName(graphql) : routeName(method, template));
  const operation: OperationObject = {
    operationId,
    summary: capital(words(operationId).join(" ")),
    parameters,
    requestBody: content && { required: true, content },
    responses: responsesOf(answer),
  };
  const api: Description = {
    servers: [{ url: origin }],
    security:
      credentials.length > 0 ? [Object.fromEntries(credentials.map(({ name }) => [name, []]))] : [],
    components: {
      schemas: { Error: USUAL_ERROR },
      securitySchemes: Object.fromEntries(credentials.map(({ name, scheme }) => [name, scheme])),
    },
    paths: { [template]: { [graphql ? "post" : method.toLowerCase()]: operation } },
  };
  return { api, credentials: credentials.flatMap(({ values }) => values), injected, answer };
}
