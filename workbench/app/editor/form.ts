import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Contract } from "../../../shared/registry/records.ts";
import type { Path } from "../../../shared/schema/field-path.ts";
import { isWithin } from "./slot.ts";

export interface Problem {
  /** Inside the spec. Empty where no one field is at fault. */
  path: Path;
  message: string;
}

/** What the controls of one form share. */
export interface FormFacts {
  problems: Problem[];
  /** The tool that the spec builds on. */
  base?: Contract;
  /** The tools that a step may call, by ref. */
  tools?: ReadonlyMap<string, Contract>;
}

export const Form = createContext<FormFacts>({ problems: [] });

export const useProblems = (path: Path): Problem[] =>
  useContext(Form).problems.filter((problem) => isWithin(path, problem.path));
