import { createRequire } from "node:module";
import manifest from "../package.json" with { type: "json" };

const PEERS: Record<string, string> = manifest.peerDependencies;
// It depends on all the other OpenTelemetry packages, in versions that fit together.
const OTEL = "@opentelemetry/otlp-transformer";

/** The package manager that started this command. */
export function packageManager(): "npm" | "pnpm" {
  return process.env.npm_config_user_agent?.startsWith("pnpm/") ? "pnpm" : "npm";
}

/** Whether toolmask can import one of the packages that it leaves to the project. */
export function isInstalled(name: string): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve(`${name}/package.json`));
  } catch {
    return false;
  }
}

/** The command that installs one of those packages, in a version that toolmask works with. */
export function installCommand(name: string): string {
  const major = /^\^([1-9]\d*)\./.exec(PEERS[name]!)?.[1];
  return `${packageManager() === "pnpm" ? "pnpm add" : "npm install"} ${name}${major ? `@${major}` : ""}`;
}

/** What to do, if this message of Node or esbuild says that one of those packages is missing. */
export function installAdvice(message: string): string | undefined {
  const missing =
    /(?:Cannot find (?:package|module)|Could not resolve) ['"]((?:@[\w-]+\/)?[\w-]+)/g;
  const names = [...message.matchAll(missing)].map(([, name]) => name!);
  const name = names.find((name) => Object.hasOwn(PEERS, name));
  if (name === undefined) return undefined;
  if (name.startsWith("@opentelemetry/"))
    return `toolmask/otel needs OpenTelemetry, which is not installed. Run: ${installCommand(OTEL)}`;
  if (name === "@ai-sdk/provider") {
    const providers = Object.keys(PEERS).filter(
      (one) => one.startsWith("@ai-sdk/") && one !== name,
    );
    const commands = providers.map((one) => `\n  ${installCommand(one)}`).join("");
    return `toolmask/smart needs a model provider, and none is installed. Run one of:${commands}`;
  }
  return `The package ${name} is not installed. Run: ${installCommand(name)}`;
}
