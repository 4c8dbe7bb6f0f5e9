import type { Mask } from "../../mask/types.ts";
import { hasPath, splitPath } from "../../schema/field-path.ts";
import type { Refuse } from "../narrow/spec.ts";
import type { CollectionSpec } from "./spec.ts";

/** A mask drops an argument that it does not know, which would leave a fixed value or a sort unapplied. */
export function checkPaths({ name, input }: Mask, spec: CollectionSpec, refuse: Refuse): void {
  const columns = Object.values(spec.columns).filter((column) => typeof column === "object");
  const sent = [
    spec.arguments,
    spec.pages?.size,
    ...columns.flatMap(({ sort }) => Object.values(sort ?? {})),
  ];
  const paths = [
    ...sent.flatMap((values) => Object.keys(values ?? {})),
    ...columns.flatMap(({ filter }) => Object.values(filter ?? {})),
    ...(spec.pages ? [spec.pages.argument] : []),
  ].map(splitPath);
  const unknown = paths.find((path) => path.length === 0 || !hasPath(input.json, path));
  if (unknown) {
    const names = Object.keys(input.json.properties ?? {}).join(", ") || "none";
    refuse(`${name} has no argument "${unknown.join(".")}". The arguments are: ${names}.`);
  }
  const unset = input.json.required?.find((key) => !paths.some(([first]) => first === key));
  if (unset) refuse(`${name} requires the argument "${unset}". Set it in \`arguments\`.`);
}
