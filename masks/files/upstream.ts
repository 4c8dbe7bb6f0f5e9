import { bearer, env, secret } from "toolmask";
import { mcp } from "toolmask/mcp";
import lock from "./files.lock.ts";

export const files = mcp({
  name: "files",
  url: env("FILES_URL"),
  auth: bearer(secret("FILES_KEY")),
  // The server takes relative paths from this folder, and follows no link out of it.
  stdio: { command: "mcp-server-filesystem", args: [env("FILES_FOLDER", "examples/files")] },
  stateful: false,
  lock,
  labels: ["private", "untrusted"],
});
