import { signInServer } from "toolmask/sign-in";

// People sign in with a key of this Worker. Under `toolmask dev`, the local key is a sample customer.
const server = signInServer({ localClaims: { tenant: "acme", customer: "c2" } });

export const { SignInObject } = server;
export default server;
