import type { LanguageModelV4 } from "@ai-sdk/provider";
import { MaskError } from "../../util/errors.ts";
import { checkJsonSize } from "../../util/json-size.ts";
import { readText } from "../../util/read-text.ts";
import { parseUrl, USER_AGENT } from "../connection.ts";
import { failureText } from "../http/answer-text.ts";

const MAX_BYTES = 8 * 1024 * 1024;

export interface ModelConfig {
  /** `provider:model`, such as `openai-compatible:qwen3:8b`. */
  model: string;
  /** Default: the vendor's own address, where it has just one. */
  baseUrl?: string;
  key?: string;
}

interface Settings {
  baseURL?: string;
  apiKey?: string;
  fetch: typeof fetch;
}

interface Provider {
  needs: readonly ("baseUrl" | "key")[];
  package: string;
  load(id: string, settings: Settings): Promise<LanguageModelV4>;
}

/**
 * Never called. Each provider depends on this package, so a build fails here when none is
 * installed, and wrangler prints the line with its comment.
 */
export function anyProvider(): unknown {
  return import("@ai-sdk/provider"); // e.g. npm i @ai-sdk/openai@4
}

function absent(name: string, major: number): (error: Error) => never {
  const advice = `Run: npm install ${name}@${major}, and build again.`;
  return ({ message }) => misconfigured(`The package ${name} is missing. ${advice} (${message})`);
}

// Imported on use, so that a Worker starts without them. With `.catch` right after the import,
// esbuild builds without a package that is not installed.
const compatible: Omit<Provider, "needs"> = {
  package: "@ai-sdk/openai-compatible",
  async load(id, settings) {
    const sdk = await import("@ai-sdk/openai-compatible").catch(absent(this.package, 3));
    const baseURL = settings.baseURL!;
    return sdk.createOpenAICompatible({ ...settings, name: "compatible", baseURL })(id);
  },
};

const PROVIDERS: Readonly<Record<string, Provider>> = {
  openai: {
    needs: ["key"],
    package: "@ai-sdk/openai",
    async load(id, settings) {
      const sdk = await import("@ai-sdk/openai").catch(absent(this.package, 4));
      return sdk.createOpenAI(settings)(id);
    },
  },
  anthropic: {
    needs: ["key"],
    package: "@ai-sdk/anthropic",
    async load(id, settings) {
      const sdk = await import("@ai-sdk/anthropic").catch(absent(this.package, 4));
      return sdk.createAnthropic(settings)(id);
    },
  },
  google: {
    needs: ["key"],
    package: "@ai-sdk/google",
    async load(id, settings) {
      const sdk = await import("@ai-sdk/google").catch(absent(this.package, 4));
      return sdk.createGoogle(settings)(id);
    },
  },
  "workers-ai": { needs: ["baseUrl", "key"], ...compatible },
  "openai-compatible": { needs: ["baseUrl"], ...compatible },
};

/** The package that `provider:model` needs, if there is such a provider. */
export function providerPackage(model: string): string | undefined {
  return Object.entries(PROVIDERS).find(([name]) => model.startsWith(`${name}:`))?.[1].package;
}

/** The AI SDK's model for a configuration, in a Worker or in Node. */
export async function resolveModel(config: ModelConfig): Promise<LanguageModelV4> {
  const [, name = "", id = ""] = /^([^:]+):(.+)$/.exec(config.model) ?? [];
  if (!Object.hasOwn(PROVIDERS, name)) {
    const names = Object.keys(PROVIDERS).join(", ");
    misconfigured(`The model "${config.model}" must be provider:model, with one of ${names}.`);
  }
  const provider = PROVIDERS[name]!;
  const missing = provider.needs.find((need) => !config[need]);
  if (missing)
    misconfigured(`The provider ${name} needs a ${missing === "key" ? "key" : "base URL"}.`);
  return provider.load(id, {
    baseURL: config.baseUrl ? parseUrl(config.baseUrl, "the model").href : undefined,
    apiKey: config.key || undefined,
    fetch: send,
  });
}

const send: typeof fetch = async (url, init) => {
  const sent = new Headers(init?.headers);
  sent.set("user-agent", USER_AGENT);
  // A redirect would carry the key and the conversation to another host.
  const response = await fetch(url, { ...init, headers: sent, redirect: "manual" });
  const text = await (response.ok ? readText : failureText)(response, MAX_BYTES);
  if (text === undefined)
    throw new MaskError("too_large", { detail: "The model sent over 8 MiB." });
  checkJsonSize(text);
  const { status, statusText } = response;
  // The text is decoded, so these no longer describe it.
  const headers = new Headers(response.headers);
  for (const name of ["content-encoding", "content-length", "content-type"]) headers.delete(name);
  return new Response(text || null, { status, statusText, headers });
};

function misconfigured(detail: string): never {
  throw new MaskError("config", { detail });
}
