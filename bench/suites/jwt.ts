import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { underLoad } from "../harness/contenders.ts";
import type { Server } from "../harness/contenders.ts";
import type { Suite } from "../harness/suite.ts";
import { TENANT } from "../quote/job.ts";
import { quoteServers } from "../quote/servers.ts";

const ISSUER = "https://issuer.invalid";
const RESOURCE = "https://quotes.invalid/mcp";

/** The base case with a key, and the same with a token. */
async function keyedAndSignedIn(): Promise<[Server, Server]> {
  const { publicKey, privateKey } = await generateKeyPair("RS256");
  const JWKS = JSON.stringify({ keys: [await exportJWK(publicKey)] });
  const token = await new SignJWT({ iss: ISSUER, aud: RESOURCE, sub: "bench", tenant: TENANT })
    .setProtectedHeader({ alg: "RS256" })
    .setExpirationTime("1d")
    .sign(privateKey);
  const keyed = quoteServers().find(({ name }) => name === "toolmask")!;
  const main = {
    ...keyed.workers.main,
    main: "bench/quote/workers/toolmask-jwt.ts",
    vars: { ISSUER, RESOURCE, JWKS },
  };
  const signedIn = {
    ...keyed,
    name: "toolmask+jwt",
    workers: { ...keyed.workers, main },
    job: { ...keyed.job, headers: { authorization: `Bearer ${token}` } },
  };
  return [keyed, signedIn];
}

export const jwt: Suite = {
  scenarios: [
    {
      name: "call-jwt",
      title: "tools/call with one RS256 token, whose signature is checked once and cached",
      contenders: async () => (await keyedAndSignedIn()).map(underLoad),
      metric: "rate",
      against: ["toolmask"],
    },
  ],
};
