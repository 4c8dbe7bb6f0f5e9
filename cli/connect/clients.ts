import { CLIENT_FILES } from "./client-files.ts";
import type { ClientFile, ServerEntry } from "./client-files.ts";
import { claudeCode, claudeDesktop, codex, cursor, gemini, vscode } from "./entries.ts";
import type { Server } from "./server.ts";
import { langchain, openaiAgents, sdk } from "./snippets.ts";

/** A program that reads its servers from a file. */
export interface App {
  file: ClientFile;
  entry: (server: Server) => ServerEntry;
  /** What the user must do before it uses the file. */
  advice?: string;
  /** It sends its own id for each chat. */
  namesChats?: boolean;
  onlyStdio?: boolean;
  /** It gives up on a slow call, and its file cannot say when. */
  fixedTimeout?: boolean;
}

/** A library, whose caller names each conversation. */
export interface Library {
  needs: string;
  code: (servers: Server[]) => string;
}

export const CLIENTS = {
  "claude-code": { file: CLIENT_FILES["claude-code"], entry: claudeCode },
  "claude-desktop": {
    file: CLIENT_FILES["claude-desktop"],
    entry: claudeDesktop,
    advice: "Claude Desktop reads it when it starts, so quit it and start it again.",
    onlyStdio: true,
    fixedTimeout: true,
  },
  codex: {
    file: CLIENT_FILES.codex,
    entry: codex,
    advice: "Codex reads a project's file only once you trust the project.",
    namesChats: true,
  },
  cursor: { file: CLIENT_FILES.cursor, entry: cursor, fixedTimeout: true },
  gemini: {
    file: CLIENT_FILES.gemini,
    entry: gemini,
    advice: "Gemini CLI reads a project's file only once you trust the folder.",
  },
  vscode: { file: CLIENT_FILES.vscode, entry: vscode },
  sdk: { needs: "@modelcontextprotocol/client 2", code: sdk },
  "openai-agents": { needs: "@openai/agents", code: openaiAgents },
  langchain: { needs: "@langchain/mcp-adapters 2", code: langchain },
} satisfies Record<string, App | Library>;
