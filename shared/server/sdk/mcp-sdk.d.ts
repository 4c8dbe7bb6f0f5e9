// bin/build.js bundles these into mcp-sdk.js. Classes from another copy of the SDK do not mix with them.
export {
  CLIENT_CAPABILITIES_META_KEY,
  createMcpHandler,
  inputRequired,
  isLegacyRequest,
  McpServer,
  MissingRequiredClientCapabilityError,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
export { TASKS_EXTENSION_ID, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
