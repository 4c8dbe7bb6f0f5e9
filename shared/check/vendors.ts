import type { Tool } from "../mask/tool.ts";
import { found } from "./finding.ts";
import type { Finding } from "./finding.ts";
import { hasType } from "./places.ts";
import type { Argument, Place } from "./places.ts";

const RENAME = "Rename it with letters, digits and _, starting with a letter.";
// Clients that send Gemini full JSON Schema get past the limits of its OpenAPI subset.
const SUBSET = { level: "warning" } as const;

function* rootFindings({ name, inputSchema, outputSchema }: Tool): Generator<Finding> {
  if (!/^[\w-]{1,64}$/.test(name)) {
    const message = "OpenAI takes only names of up to 64 letters, digits, _ and -.";
    yield found("vendor", message, RENAME);
  } else if (!/^[a-z_]/i.test(name)) {
    yield found("vendor", "Gemini takes only names that start with a letter or _.", RENAME);
  }
  const union = ["anyOf", "oneOf", "allOf"].find((keyword) => keyword in inputSchema);
  if (union ?? inputSchema.type !== "object") {
    yield found(
      "vendor",
      `Anthropic rejects an input that ${union ? `has ${union} at its root` : "is no object"}.`,
      "Make the input one object, and check combinations of arguments in a guard.",
    );
  } else if (!inputSchema.properties) {
    const message = "OpenAI rejects an input with no `properties`.";
    yield found("vendor", message, "List the arguments, or give an empty `properties`.");
  }
  if (outputSchema && outputSchema.type !== "object") {
    const message = "MCP's 1.x clients drop the whole list when an output is no object.";
    yield found("vendor", message, "Put the result under a name, as in { items }.");
  }
}

function* placeFindings({ path, schema }: Place): Generator<Finding> {
  if (hasType(schema, "array") && schema.items === undefined) {
    yield found(
      "vendor",
      `OpenAI and Gemini reject ${path}, an array with no \`items\`.`,
      "Give its items one type. In place of a tuple, take an object.",
    );
  }
  if (schema.enum?.some((value) => value !== null && typeof value !== "string")) {
    yield found(
      "vendor",
      `Gemini's \`parameters\` rejects ${path}, an enum of values that are not text.`,
      "List the values as text and convert them in run, or give a minimum and a maximum.",
      SUBSET,
    );
  }
}

function* nameFindings(name: string): Generator<Finding> {
  if (!/^[\w.-]{1,64}$/.test(name)) {
    yield found("vendor", `Anthropic and Gemini reject the argument name "${name}".`, RENAME);
  } else if (!/^[a-z_]\w*$/i.test(name)) {
    const message = `Gemini on Vertex AI does not allow the argument name "${name}".`;
    yield found("vendor", message, RENAME, SUBSET);
  }
}

/** What makes a model API refuse a request, and with it every other tool of the agent. */
export function vendorFindings(tool: Tool, all: Argument[]): Finding[] {
  const ofArguments = all.flatMap(({ path, places }) =>
    [...nameFindings(path), ...places.flatMap((place) => [...placeFindings(place)])].map((one) => ({
      ...one,
      argument: path,
    })),
  );
  return [...rootFindings(tool), ...ofArguments];
}
