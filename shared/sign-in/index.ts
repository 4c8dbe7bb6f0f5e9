export { githubProvider } from "./github-provider.ts";
export { oidcProvider } from "./oidc-provider.ts";
export { signInServer } from "./sign-in-server.ts";

export type { GithubProviderOptions } from "./github-provider.ts";
export type { OidcProviderOptions } from "./oidc-provider.ts";
export type { Admission, Person, SignInServerOptions } from "./options.ts";
