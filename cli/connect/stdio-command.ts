import { join } from "node:path";
import type { Project } from "../project/config.ts";
import { installedAt } from "../scaffold/installed-at.ts";
import type { Server } from "./server.ts";

interface Place {
  worker: string;
  agent?: string;
  local: boolean;
}

/** The server behind `toolmask stdio`. Paths are whole, since an app has its own PATH and folder. */
export function startedByClient(server: Server, project: Project, place: Place): Server {
  const { root, configPath } = project;
  const args = [join(root, installedAt(root), "bin", "toolmask.js"), "stdio", place.worker];
  if (place.local) args.push("--config", configPath);
  else args.push("--url", server.url);
  if (place.local && place.agent) args.push("--agent", place.agent);
  const { authorization: _, ...others } = server.headers;
  for (const [name, value] of Object.entries(others)) {
    if (typeof value === "string") args.push("-H", `${name}: ${value}`);
  }
  // The command reads the local key itself.
  const headers = place.local ? others : server.headers;
  return { ...server, headers, process: { command: process.execPath, args } };
}
