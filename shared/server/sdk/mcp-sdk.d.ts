// bin/build-sdk.js bundles these into mcp-sdk.js.
// Classes from another copy of the SDK do not mix with them.
export {
  createMcpHandler,
  isLegacyRequest,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
export { TASKS_EXTENSION_ID, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
