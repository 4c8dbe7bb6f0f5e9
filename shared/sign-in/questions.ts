/** The Durable Object's binding, in the sign-in Worker and in each Worker that uses it. */
export const SIGN_IN_BINDING = "SIGN_IN";
/** Only a Worker with the binding can send to this address. Public requests arrive at another. */
export const QUESTION_URL = "http://sign-in/question";
export const PUBLIC_URL = "http://sign-in/public";
/** Holds the URL that a public request came to. */
export const URL_HEADER = "x-toolmask-url";

/** A Worker as it describes itself, for the consent page and as the audience of tokens. */
export interface WorkerDescription {
  name: string;
  /** Its public URL, without `/mcp`. */
  base: string;
  resource: string;
  /** `accounts` names the connected accounts that a tool acts in. */
  tools: { name: string; scopes: readonly string[]; writes: boolean; accounts: string[] }[];
  /** A gateway's toolsets admit callers by scopes that no tool names. */
  gateway: boolean;
}

export interface TokenOwner {
  /** The provider, the client and the person, as in the id of a token's caller. */
  id: [issuer: string, client: string, sub: string];
  /** How the page names the person. */
  label: string;
  scopes: string[];
  claims: Record<string, unknown>;
  /** The token is the account page's own. */
  page: boolean;
  /** The token is the workbench's, which signs in as the same client. */
  workbench: boolean;
  /** In epoch milliseconds. */
  expires: number;
}

/** One client's access to one Worker. */
export interface ClientAccess {
  id: string;
  client: string;
  /** The host that its tokens were sent to. */
  host: string;
  worker: string;
  scopes: string[];
  /** In epoch milliseconds. */
  since: number;
}

/** What a Worker can ask the sign-in Worker. */
export interface Questions {
  issuer(): Promise<string>;
  /** Gives the token's owner, or why it is not valid. */
  verify(token: string): Promise<TokenOwner | string>;
  /** The token has just been refused for lack of a scope. */
  steppingUp(token: string): Promise<void>;
  /** Where the account page, or a gateway's workbench, sends a person to sign in. */
  pageSignIn(challenge: string, state: string, workbench: boolean): Promise<string>;
  pageToken(code: string, verifier: string): Promise<string | null>;
  clients(issuer: string, sub: string): Promise<ClientAccess[]>;
  revoke(issuer: string, sub: string, id: string): Promise<void>;
}

export interface Question {
  worker: WorkerDescription;
  method: keyof Questions;
  args: unknown[];
}
