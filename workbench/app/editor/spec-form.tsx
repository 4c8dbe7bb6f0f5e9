import type { VNode } from "preact";
import type { Contract, Spec } from "../../../shared/registry/records.ts";
import { answer, api } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { CollectionForm } from "./collection-form.tsx";
import { CombineForm } from "./combine-form.tsx";
import { Form } from "./form.ts";
import type { Problem } from "./form.ts";
import { NarrowForm } from "./narrow-form.tsx";

interface Props {
  definition: Spec;
  loaded: Spec;
  set: (definition: Spec) => void;
  base: Contract;
  /** The arguments that the draft last showed the model. */
  shown: object;
  problems: Problem[];
}

export function SpecForm({ definition, loaded, set, base, shown, problems }: Props): VNode {
  const { kind } = definition;
  const versions = useLoad(
    async () => (kind === "combine" ? answer(api.versions.$get()) : []),
    [kind],
  );
  const tools = new Map(versions.value?.map(({ ref, contract }) => [ref, contract]));
  const setSpec = (spec: unknown): void => set({ ...definition, spec } as Spec);
  const slot = { value: definition.spec, path: [], set: setSpec };
  return (
    <Form.Provider value={{ problems, base, tools }}>
      {definition.kind === "narrow" && loaded.kind === "narrow" && (
        <NarrowForm base={base} spec={definition.spec} loaded={loaded.spec} set={setSpec} />
      )}
      {kind === "collection" && <CollectionForm spec={slot} base={base} shown={shown} />}
      {kind === "combine" && <CombineForm spec={slot} shown={shown} />}
    </Form.Provider>
  );
}
