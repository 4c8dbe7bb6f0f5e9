export { connectedAccount } from "../connections/connected-account.ts";
export { mcpAccount } from "../connections/mcp-account.ts";
export { clientCredentials, tokenExchange } from "./grants.ts";
export { oauth } from "./resource-server.ts";
export { signIn } from "../sign-in/sign-in.ts";

export type { ConnectedAccountOptions } from "../connections/connected-account.ts";
export type { McpAccountOptions } from "../connections/mcp-account.ts";
export type { SignInOptions } from "../sign-in/sign-in.ts";
export type { GrantOptions } from "./grants.ts";
export type { OAuthOptions } from "./resource-server.ts";
