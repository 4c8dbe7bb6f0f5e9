import { env, serve } from "toolmask";
import { oauth } from "toolmask/oauth";
import { toolNames } from "../job.ts";
import { priceMask } from "../mask.ts";

export default serve({
  masks: toolNames(1).map(priceMask),
  oauth: oauth({ issuer: env("ISSUER"), resource: env("RESOURCE"), jwks: env("JWKS") }),
});
