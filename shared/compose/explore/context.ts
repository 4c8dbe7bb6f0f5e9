import { Bindings } from "./bindings.ts";
import type { Table } from "./table.ts";

export interface Context {
  table: Table;
  bindings: Bindings;
  zone: string;
  note: (prompt: string) => void;
}
