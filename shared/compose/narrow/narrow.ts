import { createMask } from "../../mask/create-mask.ts";
import { inputError } from "../../mask/input-error.ts";
import { systemValues } from "../../mask/operation.ts";
import type { Setting } from "../../mask/setting.ts";
import type { Arguments, Guard, Mask, MaskDefinition, None, SystemArg } from "../../mask/types.ts";
import { spellOut } from "../../policy/confirm.ts";
import { guard } from "../../policy/guard.ts";
import { systemArg } from "../../policy/system-arg.ts";
import { compact } from "../../schema/compact.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { jsonShape } from "../../schema/json-shape.ts";
import { repair } from "../../schema/repair.ts";
import { check, problemText } from "../../schema/shape.ts";
import type { Shape } from "../../schema/shape.ts";
import type { PinnedTool, ToolDefinition } from "../../upstreams/mcp/pinned-tool.ts";
import { invalid } from "../../util/errors.ts";
import { onRequest } from "../fields/on-request.ts";
import { inheritedSystem } from "../inherited-system.ts";
import { allEdits, editTree, locate, toBase } from "./edits.ts";
import type { Edit } from "./edits.ts";
import { narrowSchema, objectRoot } from "./input-schema.ts";
import type { Narrowed } from "./narrowed-types.ts";
import { precheck } from "./precheck.ts";
import { shapedOutput } from "./shaped-output.ts";
import type { Checked, Fields, InputOf, OrAny, OutputOf, SpecFor } from "./spec-types.ts";
import { isHidden, NarrowSpec } from "./spec.ts";
import type { ArgumentSpec } from "./spec.ts";

/** The parts of a narrowed mask that are code, and so cannot stand in its spec. */
export interface NarrowCode<Input = Fields> {
  /** The system arguments that the spec may name, beside those of a base mask. */
  system?: Readonly<Record<string, SystemArg | Setting>>;
  /** These see the arguments as the base will: by its names, and filled in. */
  guards?: readonly Guard<Arguments<Input>>[];
  /** Labels of the base that do not apply here, each with the reason. */
  drop?: Mask["drop"];
}

/** Makes a mask from data alone. Every call that it makes is one that its base accepts. */
export function narrow<Base extends PinnedTool | Mask, const Spec = None>(
  base: Base,
  spec?: Checked<Spec, SpecFor<InputOf<Base>, OutputOf<Base>, OrAny<Spec, NarrowSpec>>>,
  code?: NarrowCode<InputOf<Base>>,
): NoInfer<Narrowed<Base, OrAny<Spec, NarrowSpec>>>;
export function narrow(base: PinnedTool | Mask, given: unknown = {}, code: NarrowCode = {}): Mask {
  if (!base || !(base.kind === "mask" || "definition" in base)) {
    invalid("narrow", "its base is no mask or pinned tool. Is the tool's name in the lock file?");
  }
  const refuse = (problem: string, path: string[] = []): never => {
    throw new TypeError(`narrow(${base.name}): ${problem}`, { cause: { path } });
  };
  const { problems } = check(NarrowSpec, given);
  if (problems) refuse(problems.map(problemText).join("; "));
  const spec = given as NarrowSpec;

  const was = describe(base);
  const mask = base.kind === "mask" ? base : undefined;
  const asking = mask?.onRequest?.argument;
  if (asking && (spec.arguments?.[asking] ?? spec.only?.includes(asking)))
    refuse(`the argument "${asking}" follows from \`pick\` and \`show\`, so set those.`);
  // Compacting first turns every reference into one to `$defs`, which edits cannot break.
  const root = objectRoot(compact(was.inputSchema as JsonSchema));
  const edits = editTree(withGuardedDefaults(root, argumentSpecs(root, spec)));
  const json = narrowSchema(root, edits, refuse);
  const fromSystem = allEdits(edits).flatMap(([{ spec }]) => spec.system ?? []);
  const fill = ({ input, system }: Arguments): Fields => {
    const filled = toBase(input, edits, system);
    // A header is text, even where it fills a number.
    return (fromSystem.length > 0 ? repair(filled, root).value : filled) as Fields;
  };

  const builtIn = allEdits(edits).flatMap(([{ path, spec }, shown]) =>
    [spec.guard ?? []]
      .flat()
      .map((rule) => guard(path.map((name) => name.replaceAll(".", "\\.")).join("."), rule, shown)),
  );
  for (const { misfit, reads } of builtIn) {
    const problem = misfit!(root);
    if (problem) refuse(problem, ["arguments", reads!.argument, "guard"]);
  }
  const own = Object.fromEntries(
    Object.entries(code.system ?? {}).map(([name, arg]) => [
      name,
      arg.kind === "system" ? arg : systemArg({ env: arg }),
    ]),
  );
  const offered = { ...inheritedSystem(base), ...own };
  const named = [...fromSystem, ...builtIn.flatMap((one) => one.reads!.system)];
  const system: Record<string, SystemArg> = code.guards ? { ...own } : {};
  for (const name of named) {
    if (!Object.hasOwn(offered, name))
      refuse(`there is no system argument "${name}". Pass it in \`system\`.`);
    system[name] = offered[name]!;
  }

  const output = shapedOutput(mask, was.outputSchema as JsonSchema | undefined, spec, refuse);
  const reshaped = spec.arguments ?? spec.only;
  const definition: MaskDefinition = {
    name: spec.name ?? was.name,
    version: spec.version ?? mask?.version ?? "1.0.0",
    title: spec.title ?? (spec.name ? undefined : was.title),
    description: spec.description ?? was.description ?? "",
    input: inputShape(json, edits, base),
    examples: spec.examples ?? (reshaped ? undefined : mask?.examples),
    output: { json: output.json, check: (value) => ({ value }) },
    structured: output.structured,
    relays: output.relays,
    present: (value) => output.present(value),
    paged: mask?.paged ? {} : undefined,
    listing: Object.fromEntries(
      (spec.keep ?? []).flatMap((key) => (was[key] ? [[key, was[key]]] : [])),
    ),
    budget: spec.budget ?? mask?.budget,
    more: spec.more ?? mask?.more,
    system,
    uses: { base },
    scopes: spec.scopes,
    drop: Object.fromEntries(
      Object.entries(code.drop ?? {}).filter(([label]) => base.labels.includes(label)),
    ),
    confirm: question(base, spec, fill),
    precheck: mask && precheck(mask, fill, spec.errors),
    errors: { base: spec.errors },
    guards: [...builtIn, ...(code.guards ?? [])].map((inner: Guard<Arguments<Fields>>) => {
      const filled: Guard = (args) => inner({ ...args, input: fill(args) });
      return Object.assign(filled, { needs: inner.needs, withCall: inner.withCall });
    }),
    run: async ({ call, note, ...args }) =>
      output.trim(await call.base!(fill(args)), (prompt) => prompt && note(prompt)),
  };
  const { view } = output;
  return createMask(view ? onRequest(definition, view.fields, view.show) : definition);
}

function describe(base: PinnedTool | Mask): ToolDefinition & { name: string } {
  if (base.kind === "mask") {
    const { name, title, description, input, output, listing } = base;
    // The narrowed mask gets the whole output, and so has an argument of its own for fields.
    const own = Object.entries(input.json.properties ?? {}).filter(
      ([key]) => key !== base.onRequest?.argument,
    );
    return {
      name,
      title,
      description,
      inputSchema: base.onRequest
        ? { ...input.json, properties: Object.fromEntries(own) }
        : input.json,
      outputSchema: output.json,
      ...listing,
    };
  }
  const words = base.tool.replace(/([a-z\d])([A-Z])/g, "$1_$2");
  return { ...base.definition, name: words.toLowerCase().replace(/[^a-z\d]+/g, "_") };
}

/** A spec can add a question, but never removes or rewords its base's. */
function question(
  base: PinnedTool | Mask,
  spec: NarrowSpec,
  fill: (args: Arguments) => Fields,
): Mask["confirm"] {
  if (base.kind !== "mask" || !base.confirm) return spec.confirm ? () => spec.confirm! : undefined;
  return (args, call) => {
    const { value: input, problems } = base.input.check(fill(args));
    if (problems) throw inputError(base, problems);
    const asked = base.confirm!({ input, system: systemValues(base.system, call) }, call);
    // The spec may have renamed or fixed arguments, so the person also sees what the base will get.
    return [spec.confirm, asked, `${base.name} ${JSON.stringify(input, spellOut, 2)}`, "Called as:"]
      .filter(Boolean)
      .join("\n\n");
  };
}

function argumentSpecs(
  root: JsonSchema,
  { only, arguments: given = {} }: NarrowSpec,
): Record<string, ArgumentSpec> {
  if (!only) return given;
  const specs = { ...Object.fromEntries(only.map((name) => [name, {}])), ...given };
  const { members } = editTree(specs);
  const others = Object.keys(root.properties!).filter((name) => !members.has(name));
  return {
    ...specs,
    ...Object.fromEntries(others.map((name) => [name.replaceAll(".", "\\."), { hide: true }])),
  };
}

/** Left to the base, its own default would get past a guard. So it is sent, or a value is required. */
function withGuardedDefaults(
  root: JsonSchema,
  specs: Record<string, ArgumentSpec>,
): Record<string, ArgumentSpec> {
  return Object.fromEntries(
    Object.entries(specs).map(([name, spec]) => {
      // Many servers write null or "" for no default.
      const fallback: unknown = root.properties![name]?.default;
      const guards = [spec.guard ?? []]
        .flat()
        .map((rule) => guard(name.replaceAll(".", "\\."), rule));
      const settled = isHidden(spec) || spec.required || spec.default !== undefined;
      if (settled || guards.length === 0 || (fallback ?? "") === "") return [name, spec];
      const refused = guards.some(
        (one) => one.reads!.system.length === 0 && one({ input: { [name]: fallback }, system: {} }),
      );
      return [name, refused ? { ...spec, required: true } : { ...spec, default: fallback }];
    }),
  );
}

/** Checks by the narrowed schema, and words each problem as the spec or else the base mask does. */
function inputShape(json: JsonSchema, edits: Edit, base: PinnedTool | Mask): Shape {
  const shape = jsonShape(json);
  return {
    json,
    check(value) {
      const checked = shape.check(value);
      if (!checked.problems) return checked;
      const inherited =
        base.kind === "mask" ? base.input.check(toBase(value, edits, {})).problems : [];
      const problems = checked.problems.map((problem) => {
        const { path, edit } = locate(edits, problem.path);
        const own = inherited?.find((one) => one.path.join() === path.join() && !edit?.spec.enum);
        return { ...problem, message: edit?.spec.prompt ?? own?.message ?? problem.message };
      });
      return { problems };
    },
  };
}
