// Each edit gives the new text, the same text if there is nothing to do, or `undefined` where the
// entry leaves a doubt. The user is then told what to add.
import type { AnyNode, Identifier, Literal, ObjectExpression, Property } from "acorn";
import { addImport, addItem, inserted, parseSource } from "./source-file.ts";
import type { Insertion, SourceFile } from "./source-file.ts";

/** Has a Worker's entry import a mask and serve it. `item` is what joins the list. */
export function withMask(
  text: string,
  name: string,
  from: string,
  item = name,
): string | undefined {
  const file = parseSource(text);
  if (!file) return undefined;
  // Its author may have put it to another use since, such as a step of another mask.
  if (importedAs(file, name, from)) return text;
  const options = serveOptions(file);
  const masks = options && option(options, "masks");
  if (!masks || usesOf(file, name).length > 0) return undefined;
  const later = options.properties.slice(options.properties.indexOf(masks));
  if (later.some(({ type }) => type === "SpreadElement")) return undefined;
  return inserted(file, [addImport(file, name, from), ...addMask(file, masks, item)]);
}

function addMask(file: SourceFile, { value, shorthand }: Property, name: string): Insertion[] {
  const list = definitionOf(file, value);
  if (list.type === "ArrayExpression") return addItem(file, list, name);
  return [
    [value.start, shorthand ? "masks: [..." : "[..."],
    [value.end, `, ${name}]`],
  ];
}

/** Has a Worker's entry pass conversation state to `serve()`, and ask a person where taint would refuse. */
export function withState(text: string): string | undefined {
  return withSlot(text, ["state", "conversations", "toolmask/state"], (options) =>
    option(options, "taint") ? [] : ['taint: { mode: "confirm" }'],
  );
}

/** Has a Worker's entry admit the people who sign in. One with another issuer is left to the user. */
export function withSignIn(text: string): string | undefined {
  const edited = withSlot(text, ["oauth", "signIn", "toolmask/oauth"]);
  return edited && importedAs(parseSource(edited)!, "signIn", "toolmask/oauth")
    ? edited
    : undefined;
}

/** Has a new Worker's entry count usage, and export the store. */
export function withUsage(text: string): string | undefined {
  return withSlot(text, ["usage", "usage", "toolmask/usage"])?.replace(
    /^export default /m,
    'export { UsageObject } from "toolmask/usage";\n\n$&',
  );
}

/** Fills an option of `serve()` with the call of an imported function. `more` gives further options. */
function withSlot(
  text: string,
  [key, name, from]: [key: string, name: string, from: string],
  more = (_options: ObjectExpression): string[] => [],
): string | undefined {
  const file = parseSource(text);
  const options = file && serveOptions(file);
  if (!options) return undefined;
  const slot = option(options, key);
  const imported = importedAs(file, name, from);
  if (slot) return definitionOf(file, slot.value).type === "CallExpression" ? text : undefined;
  if (options.properties.some(({ type }) => type === "SpreadElement")) return undefined;
  if (!imported && usesOf(file, name).length > 0) return undefined;
  return inserted(file, [
    ...(imported ? [] : [addImport(file, name, from)]),
    ...addItem(file, options, `${key}: ${imported ?? name}()`, ...more(options)),
  ]);
}

const nameOf = (node: Identifier | Literal): unknown => ("name" in node ? node.name : node.value);

/** The code by which a file reaches an export of a module. */
function importedAs({ imports }: SourceFile, name: string, from: string): string | undefined {
  const specifiers = imports
    .filter(({ source }) => source.value === from)
    .flatMap((node) => (isType(node) ? [] : node.specifiers));
  const named = specifiers.find(
    (one) => one.type === "ImportSpecifier" && !isType(one) && nameOf(one.imported) === name,
  );
  const all = specifiers.find(({ type }) => type === "ImportNamespaceSpecifier");
  return named?.local.name ?? (all && `${all.local.name}.${name}`);
}

const isType = (node: AnyNode): boolean => "importKind" in node && node.importKind === "type";

/** The options of the file's only `serve()`. */
function serveOptions(file: SourceFile): ObjectExpression | undefined {
  const serve = importedAs(file, "serve", "toolmask");
  const [call, other] = file.nodes
    .filter((node) => node.type === "CallExpression")
    .filter(({ callee }) => file.text.slice(callee.start, callee.end) === serve);
  const options = call?.arguments[0] && !other ? definitionOf(file, call.arguments[0]) : undefined;
  return options?.type === "ObjectExpression" ? options : undefined;
}

function option({ properties }: ObjectExpression, name: string): Property | undefined {
  return properties
    .filter((one) => one.type === "Property")
    .find(({ key, computed }) => !computed && nameOf(key as Identifier | Literal) === name);
}

/** Where a name is declared or read. A property's name does not count. */
function usesOf({ nodes }: SourceFile, name: string): number[] {
  const keys = nodes.flatMap((node) => {
    if (node.type === "Property" && !node.computed && !node.shorthand) return node.key;
    return node.type === "MemberExpression" && !node.computed ? node.property : [];
  });
  const uses = nodes.filter(
    (node) => node.type === "Identifier" && node.name === name && !keys.includes(node),
  );
  return [...new Set(uses.map(({ start }) => start))];
}

const WRAPPERS = ["ParenthesizedExpression", "TSAsExpression", "TSSatisfiesExpression"];

/** Looks through casts, and through a constant that nothing else reads, so nothing else changes. */
function definitionOf(file: SourceFile, node: AnyNode): AnyNode {
  if (WRAPPERS.includes(node.type))
    return definitionOf(file, (node as { expression: AnyNode }).expression);
  if (node.type !== "Identifier" || usesOf(file, node.name).length !== 2) return node;
  const { init } =
    file.program.body
      .flatMap((one) => (one.type === "VariableDeclaration" ? one.declarations : []))
      .find(({ id }) => id.type === "Identifier" && id.name === node.name) ?? {};
  return init ? definitionOf(file, init) : node;
}
