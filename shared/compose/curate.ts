import type { ToolResult } from "../mask/result.ts";
import type { Mask, None } from "../mask/types.ts";
import { hasPath, splitPath } from "../schema/field-path.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import type { Lock, McpUpstream } from "../upstreams/mcp/options.ts";
import { invalid } from "../util/errors.ts";
import { narrow } from "./narrow/narrow.ts";
import type { NarrowCode } from "./narrow/narrow.ts";
import type {
  ArgumentsFor,
  Checked,
  Edited,
  Fields,
  Frozen,
  InputOf,
  Listed,
  Option,
  OrAny,
  OutputOf,
  SpecFor,
} from "./narrow/spec-types.ts";
import { isFilled, mergeArguments } from "./narrow/spec.ts";
import type { ArgumentSpec, NarrowSpec } from "./narrow/spec.ts";

export interface CurateSpec<Name extends string = string> {
  /** The tools to serve. Default: all that are pinned. */
  keep?: readonly Name[];
  except?: readonly Name[];
  /** For every kept tool that has the argument, but for those in its `except`. */
  arguments?: Readonly<Record<string, ArgumentSpec & { except?: readonly Name[] }>>;
  /** For every kept tool, under its own spec. */
  all?: Omit<NarrowSpec, "name" | "arguments">;
  tools?: { readonly [Tool in Name]?: NarrowSpec };
}

type Kept<Tools, Spec> = Tools[keyof Tools &
  ([Listed<Spec, "keep">] extends [never] ? string : Listed<Spec, "keep">)];

/** What `Spec` must be. In `arguments` and `all`, a path is one that some kept tool has. */
interface CurateSpecFor<Tools, Spec, Name extends string = keyof Tools & string> extends Pick<
  CurateSpec<Name>,
  "keep" | "except"
> {
  /** For every kept tool that has the argument, but for those in its `except`. */
  arguments?: ArgumentsFor<
    InputOf<Kept<Tools, Spec>>,
    Edited<Spec>,
    Frozen<ArgumentSpec> & { except?: readonly Name[] }
  >;
  /** For every kept tool, under its own spec. */
  all?: Omit<
    SpecFor<InputOf<Kept<Tools, Spec>>, OutputOf<Kept<Tools, Spec>>, Option<Spec, "all">>,
    "name" | "arguments"
  >;
  tools?: {
    readonly [Tool in keyof Tools]?: SpecFor<
      InputOf<Tools[Tool]>,
      OutputOf<Tools[Tool]>,
      OwnSpec<Option<Spec, "tools">, Tool> | { from: Option<Option<Spec, "all">, "from"> }
    >;
  };
}

type OwnSpec<Specs, Tool> = Option<Specs, string extends keyof Specs ? string : Tool>;

/** Narrows many tools of one upstream at once. */
export function curate<Pinned extends Lock, const Spec = None>(
  upstream: McpUpstream<Pinned>,
  spec?: Checked<Spec, CurateSpecFor<McpUpstream<Pinned>["tools"], OrAny<Spec, CurateSpec>>>,
  code?: NarrowCode,
): Mask<Fields, ToolResult>[];
export function curate(
  { tools, options }: McpUpstream,
  spec: unknown = {},
  code: NarrowCode = {},
): Mask[] {
  const refuse = (problem: string): never => invalid(`curate(${options.name})`, problem);
  const {
    keep = Object.keys(tools),
    except = [],
    arguments: shared = {},
    all,
    tools: own = {},
    ...rest
  } = spec as CurateSpec;
  for (const option of Object.keys(rest)) refuse(`there is no option \`${option}\`.`);
  const exempt = Object.values(shared).flatMap((argument) => argument.except ?? []);
  for (const name of [...keep, ...except, ...exempt]) {
    if (!Object.hasOwn(tools, name))
      refuse(`"${name}" is not in the lock file. Check the name, or run: toolmask pin`);
  }
  const kept = keep.filter((name) => !except.includes(name));
  for (const name of Object.keys(own))
    if (!kept.includes(name)) refuse(`\`tools.${name}\` is not a kept tool.`);

  const has = (tool: string, path: string): boolean =>
    hasPath(tools[tool]!.definition.inputSchema as JsonSchema, splitPath(path));
  for (const path of Object.keys(shared)) {
    if (!kept.some((tool) => has(tool, path))) refuse(`no kept tool has the argument "${path}".`);
  }
  return kept.map((tool) => {
    const mine = { ...all, ...own[tool] };
    const specs = { ...mine.arguments };
    for (const [path, { except: exempted, ...argument }] of Object.entries(shared)) {
      if (exempted?.includes(tool)) continue;
      const [top, ...inner] = splitPath(path);
      const shown = [...(mine.only ?? [top!]), ...Object.keys(mine.arguments ?? {})];
      // A shared spec must not bring back an argument that the tool's `only` hides.
      const hidden = !shown.some((name) => splitPath(name)[0] === top);
      if (has(tool, path)) {
        if (hidden && isFilled(argument) && inner.length > 0) {
          refuse(
            `"${path}" is filled in, but \`only\` of ${tool} hides "${top}". List it there, and hide its other members.`,
          );
        }
        if (!hidden || isFilled(argument)) specs[path] = mergeArguments(specs[path], argument);
      } else if (isFilled(argument)) {
        refuse(
          `${tool} has no argument "${path}", so nothing holds it to the fixed value. Drop the tool, or list it in \`arguments.${path}.except\`.`,
        );
      }
    }
    return narrow(tools[tool]!, { ...mine, arguments: specs }, code);
  });
}
