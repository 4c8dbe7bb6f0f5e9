import { signInServer } from "toolmask/sign-in";

const server = signInServer();

export const { SignInObject } = server;
export default server;
