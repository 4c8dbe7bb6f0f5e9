import { definitionTokens } from "../check/tokens.ts";
import type { Effect } from "../mask/types.ts";
import type { PinnedTool } from "../upstreams/mcp/pinned-tool.ts";
import type { RegistryContext } from "./context.ts";
import { argumentsIn, fieldsIn } from "./fields.ts";
import type { Field } from "./fields.ts";
import { familyOf, Refused } from "./records.ts";
import type { Version } from "./records.ts";
import { storedMask, trialHeaders } from "./versions.ts";

export interface RawTool {
  tool: { name: string; description?: string; inputSchema: object };
  output?: object;
  tokens: number;
}

export interface VersionDetails {
  arguments: Field[];
  fields: Field[];
  headers: string[];
  /** The third parties' tools under a deployed mask. */
  raw: RawTool[];
  operations: { name: string; effect: Effect }[];
  /** Why it cannot be called. */
  broken?: string;
  /** The versions of its name, newest first. */
  family: Pick<Version, "ref" | "author" | "created_at">[];
}

function rawTool({ tool: name, definition }: PinnedTool): RawTool {
  const tool = { name, description: definition.description, inputSchema: definition.inputSchema };
  return { tool, output: definition.outputSchema, tokens: definitionTokens(name, tool) };
}

export async function versionDetails(
  context: RegistryContext,
  { ref, contract }: Version,
): Promise<VersionDetails> {
  const { store, deployed } = context;
  const operations = deployed.get(ref)?.operations ?? [];
  const refs = familyOf(
    (await store.refs()).map((one) => ({ ref: one })),
    ref,
  );
  const family = familyOf(await store.versions(refs.map((one) => one.ref)), ref);
  const callable = await storedMask(context, ref).then(
    (mask) => ({ headers: trialHeaders(context, mask) }),
    (error: unknown) => {
      if (!(error instanceof Refused)) throw error;
      return { headers: [], broken: error.message };
    },
  );
  return {
    arguments: argumentsIn(contract.tool),
    fields: fieldsIn(contract),
    ...callable,
    raw: operations.filter((one): one is PinnedTool => "definition" in one).map(rawTool),
    operations: operations.map(({ name, effect }) => ({ name, effect })),
    family: family.map((one) => ({ ref: one.ref, author: one.author, created_at: one.created_at })),
  };
}
