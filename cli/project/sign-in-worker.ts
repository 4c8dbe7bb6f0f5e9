import type { LoadedWorker } from "./load.ts";

export const SIGN_IN_CLASS = "SignInObject";

/** Whether it is the Worker at which people sign in. It serves no masks, but has keys. */
export function isSignInWorker({ exports }: LoadedWorker): boolean {
  return exports.includes(SIGN_IN_CLASS);
}
