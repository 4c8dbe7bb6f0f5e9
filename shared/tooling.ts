// All that the CLI uses of the library. The package does not export it, so it may change freely.
export { withContracts } from "./check/contracts.ts";
export { exposureFindings } from "./check/exposure.ts";
export { found } from "./check/finding.ts";
export { Policy } from "./check/policy.ts";
export { asText, fieldMismatch, mismatch } from "./evals/match.ts";
export { caseFor, readPack } from "./evals/pack.ts";
export { stepsOf } from "./evals/task.ts";
export { inputError } from "./mask/input-error.ts";
export { env, readSetting, secret } from "./mask/setting.ts";
export { toTool } from "./mask/tool.ts";
export { CONVERSATION_HEADER, SHARED_HEADER } from "./policy/conversation.ts";
export { HOST_SCOPE, KEYS_VARIABLE, LOCAL_CALLER, parseKeys } from "./policy/keys.ts";
export { canonical } from "./schema/canonical.ts";
export { compact } from "./schema/compact.ts";
export { isCursor, isPagingField, moreFlag } from "./schema/cursors.ts";
export { differences } from "./schema/diff.ts";
export { joinPath, splitPath } from "./schema/field-path.ts";
export { admits, isRecord, jsonType } from "./schema/json-schema.ts";
export { repair } from "./schema/repair.ts";
export { check, problemText } from "./schema/shape.ts";
export { alternatives, reach, resolveRef, spread } from "./schema/walk.ts";
export { bearer } from "./upstreams/connection.ts";
export { parseMessage } from "./upstreams/mcp/message.ts";
export { providerPackage, resolveModel } from "./upstreams/model/providers.ts";
export { CLIENT_FORMATS, KEY } from "./util/client-formats.ts";
export { count } from "./util/count.ts";
export { MaskError } from "./util/errors.ts";
export { parseJson } from "./util/json.ts";
export { isJsonType } from "./util/media-type.ts";
export { printable } from "./util/printable.ts";
export { readText } from "./util/read-text.ts";
export { excerpt, redact, redactError, redactText } from "./util/redact.ts";
export { wilson, Z } from "./util/wilson.ts";
export { addSecret } from "./util/secrets.ts";
export { sha256 } from "./util/sha256.ts";

/** Every command pays for what is exported above, so the parts that are slow to load are here. */
export const load = {
  check: () => import("./check/check.ts"),
  toolTokens: () => import("./check/tokens.ts"),
  narrow: () => import("./compose/narrow/narrow.ts"),
  packCheck: () => import("./evals/check-pack.ts"),
  packParser: () => import("./evals/parse.ts"),
  conversations: () => import("./state/conversations.ts"),
  catalog: () => import("./registry/catalog.ts"),
  graph: () => import("./registry/graph.ts"),
  records: () => import("./registry/records.ts"),
  store: () => import("./registry/store.ts"),
  listTools: () => import("./upstreams/mcp/list-tools.ts"),
  sample: () => import("./upstreams/http/formats/sample.ts"),
  mcp: () => import("./upstreams/mcp/mcp.ts"),
  tokens: () => import("./util/count-tokens.ts"),
  d1: () => import("./upstreams/sql/d1/d1.ts"),
  sqlTypes: () => import("./upstreams/sql/types.ts"),
  sqlValues: () => import("./upstreams/sql/values.ts"),
  authorizationCode: () => import("./connections/authorization-code.ts"),
  mcpAccount: () => import("./connections/mcp-account.ts"),
  evalCase: () => import("./usage/eval-case.ts"),
  seal: () => import("./state/seal.ts"),
};

export type { Contracts } from "./check/contracts.ts";
export type { CheckedToolset, Finding } from "./check/finding.ts";
export type { ToolTokens } from "./check/tokens.ts";
export type { Account } from "./connections/account.ts";
export type { Judge } from "./evals/match.ts";
export type { Turn } from "./evals/pack.ts";
export type { Step, Task } from "./evals/task.ts";
export type { Setting } from "./mask/setting.ts";
export type { Tool } from "./mask/tool.ts";
export type { Mask } from "./mask/types.ts";
export type { ApiKey } from "./policy/keys.ts";
export type { GraphNode } from "./registry/graph.ts";
export type { Contract, Definitions, Revision, Toolset, Version } from "./registry/records.ts";
export type { Review, Standing } from "./registry/agents.ts";
export type { Published, Shown } from "./registry/toolsets.ts";
export type { Imported } from "./registry/transfer.ts";
export type { Difference } from "./schema/diff.ts";
export type { JsonSchema } from "./schema/json-schema.ts";
export type { Problem } from "./schema/shape.ts";
export type { Style } from "./upstreams/http/styles.ts";
export type {
  Lock,
  LockedTool,
  McpOptions,
  McpTool,
  McpUpstream,
} from "./upstreams/mcp/options.ts";
export type { ListedTable, Reliance } from "./upstreams/sql/operation.ts";
export type { Column as SqlColumn } from "./upstreams/sql/types.ts";
export type { Count, ToolUsage, UsageReport } from "./usage/types.ts";
export type { ClientFormat, JsonFormat } from "./util/client-formats.ts";
export type { Case, EvalTool, Pack, PackFile } from "./evals/index.ts";
export type { Need, Served } from "./index.ts";
