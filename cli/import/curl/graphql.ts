import { Kind, parse, print, visit } from "@0no-co/graphql.web";
import type {
  DocumentNode,
  OperationDefinitionNode,
  TypeNode,
  ValueNode,
  VariableDefinitionNode,
} from "@0no-co/graphql.web";
import { isRecord, parseJson } from "../../../shared/tooling.ts";
import type { JsonSchema } from "../../../shared/tooling.ts";
import { snake } from "../text.ts";
import { inferSchema } from "./infer-schema.ts";
import { fieldsOf } from "./read-command.ts";
import type { CurlRequest } from "./read-command.ts";
import { isSecret, looksRandom, secretValues } from "./values.ts";

export interface Graphql {
  /** The operation and its fragments, on one line and without comments. */
  query: string;
  isRead: boolean;
  /** The operation's name, or else its first field. */
  name: string;
  variables: JsonSchema;
  /** The values that the command gave them. */
  values: Record<string, unknown>;
  notes: string[];
}

const SCALARS = new Map(
  Object.entries({
    Int: "integer",
    Float: "number",
    Boolean: "boolean",
    String: "string",
    ID: "string",
  }),
);
const PERSONAL =
  /(^|_)(login|user(name)?|owner|author|email|phone|address|handle|(first|last|full)_name)$/;

function documentOf(request: CurlRequest, text: unknown): DocumentNode | undefined {
  if (typeof text !== "string") return undefined;
  try {
    // Other query languages have braces too.
    return /graphql|gql/i.test(request.origin + request.path) || request.body
      ? parse(text)
      : undefined;
  } catch {
    if (!/graphql/i.test(request.path)) return undefined;
    throw new Error("The GraphQL query is not valid. In double quotes, write each $ as \\$.");
  }
}

function typeSchema(type: TypeNode, value: unknown): JsonSchema {
  if (type.kind === Kind.NON_NULL_TYPE) return typeSchema(type.type, value);
  if (type.kind === Kind.LIST_TYPE)
    return { type: "array", items: typeSchema(type.type, [value].flat()[0]) };
  const { value: name } = type.name;
  if (SCALARS.has(name)) return { type: SCALARS.get(name) } as JsonSchema;
  // The server's own types are known only by the value that was sent.
  return { ...inferSchema(value ?? null, "", true), description: `A GraphQL ${name}` };
}

/** The query is committed as it is, so a value inside it must be neither secret nor personal. */
function literalNotes(document: DocumentNode, secrets: string[]): string[] {
  const fixed = new Set<string>();
  const judge = ({ name, value }: { name: { value: string }; value: ValueNode }): void => {
    const items = value.kind === Kind.LIST ? value.values : [value];
    for (const item of items.filter((one) => one.kind === Kind.STRING)) {
      const text = item.value;
      if (
        PERSONAL.test(snake(name.value)) ||
        /.@./.test(text) ||
        looksRandom(text) ||
        isSecret(name.value, text, secrets)
      ) {
        throw new Error(
          `The query gives ${name.value} a value that may be secret or personal, and the query is committed. Declare it with no default, as in query ($${name.value}: String!), and put the value in "variables".`,
        );
      }
      fixed.add(name.value);
    }
  };
  visit(document, {
    Argument: judge,
    ObjectField: judge,
    VariableDefinition({ variable: { name }, defaultValue: value }: VariableDefinitionNode) {
      if (value) judge({ name, value });
    },
  });
  const names = [...fixed].join(", ");
  return names
    ? [`The query holds the text of ${names}. To let the model set it, make it a variable.`]
    : [];
}

/** The GraphQL operation that a request carries, if it carries one. */
export function readGraphql(request: CurlRequest): Graphql | undefined {
  const { body } = request;
  const isBare = body && /^application\/graphql\s*(;|$)/i.test(body.type);
  const fields = isBare
    ? { query: body.value }
    : body
      ? fieldsOf(body)
      : Object.fromEntries(request.query);
  const whole = documentOf(request, fields.query);
  const operations =
    whole?.definitions.filter((one) => one.kind === Kind.OPERATION_DEFINITION) ?? [];
  if (!whole || operations.length === 0) return undefined;
  const operation: OperationDefinitionNode | undefined =
    operations.length === 1
      ? operations[0]
      : operations.find((one) => one.name?.value === fields.operationName);
  if (!operation) throw new Error('The query has several operations. Name one in "operationName".');
  if (operation.operation === "subscription")
    throw new Error("A tool cannot hold a subscription open.");

  const given =
    typeof fields.variables === "string" ? parseJson(fields.variables) : fields.variables;
  const values = isRecord(given) ? given : {};
  const declared = operation.variableDefinitions ?? [];
  const needed = declared.filter(
    (one) => one.type.kind === Kind.NON_NULL_TYPE && !one.defaultValue,
  );
  const document = { ...whole, definitions: withFragments(whole, operation) };
  const [first] = operation.selectionSet.selections;
  return {
    // A block string is the only part whose line ends count.
    query: print(document).replace(/("""[^]*?""")|\s*\n\s*/g, (_, block?: string) => block ?? " "),
    isRead: operation.operation === "query",
    name: operation.name?.value ?? (first && "name" in first ? first.name.value : "data"),
    variables: {
      type: "object",
      properties: Object.fromEntries(
        declared.map(({ variable: { name }, type }) => [
          name.value,
          typeSchema(type, values[name.value]),
        ]),
      ),
      required: needed.map(({ variable }) => variable.name.value),
    },
    values,
    notes: literalNotes(document, secretValues(request.variables)),
  };
}

/** A server refuses a fragment that nothing uses. */
function withFragments(
  whole: DocumentNode,
  operation: OperationDefinitionNode,
): DocumentNode["definitions"] {
  const used = new Set<DocumentNode["definitions"][number]>([operation]);
  for (const definition of used) {
    visit(definition, {
      FragmentSpread({ name }: { name: { value: string } }) {
        for (const one of whole.definitions)
          if (one.kind === Kind.FRAGMENT_DEFINITION && one.name.value === name.value) used.add(one);
      },
    });
  }
  return [...used];
}
