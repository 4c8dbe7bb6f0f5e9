import { invalid } from "../util/errors.ts";
import { checkDefinition } from "./check-definition.ts";
import { uniqueNeeds } from "./setting.ts";
import type { Mask, MaskDefinition } from "./types.ts";

/** Checks a definition and derives what follows from `uses`. */
export function createMask(definition: MaskDefinition): Mask {
  checkDefinition(definition);
  const uses = Object.values(definition.uses);
  const operations = [
    ...new Set(uses.flatMap((use) => (use.kind === "mask" ? use.operations : use))),
  ];
  const writer = operations.find((operation) => operation.effect === "write");
  if (writer && definition.effect === "read") {
    invalid(
      `Mask ${definition.name}`,
      `\`effect\` is "read", but it uses ${writer.name}, which writes.`,
    );
  }
  const systemArgs = [
    ...Object.entries(definition.system),
    ...uses.flatMap((use) => (use.kind === "mask" ? use.systemArgs : Object.entries(use.system))),
  ];
  return {
    ...definition,
    kind: "mask",
    operations,
    systemArgs,
    effect: writer ? "write" : "read",
    scopes: [
      ...new Set([
        ...(definition.scopes ?? []),
        ...uses.flatMap((use) => (use.kind === "mask" ? use.scopes : [])),
      ]),
    ],
    long: definition.long || uses.some((use) => use.kind === "mask" && use.long),
    stateful:
      Boolean(definition.confirm ?? definition.saves) ||
      uses.some((use) => use.stateful) ||
      systemArgs.some(([, arg]) => arg.saved),
    idempotent: uses.every((use) => use.idempotent),
    destructive: uses.some((use) => use.destructive),
    labels: [...new Set(uses.flatMap((use) => use.labels))].filter(
      (label) => !definition.drop?.[label],
    ),
    needs: uniqueNeeds(
      [...uses, ...systemArgs.map(([, arg]) => arg), ...(definition.guards ?? [])].flatMap(
        (part) => part.needs ?? [],
      ),
    ),
  };
}
