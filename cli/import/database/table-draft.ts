import type { CatalogTable } from "../../database/catalog.ts";
import type { Columns } from "./columns.ts";

export interface Relation {
  name: string;
  parent: TableDraft;
  by: string[];
  /** It goes by a column's name, since no foreign key declares it. */
  guessed: boolean;
  /** How surely the row belongs to the parent. */
  belongs: number;
}

export interface TableDraft extends Columns {
  table: CatalogTable;
  key: string[];
  relations: Relation[];
  /** Its own tenant column. */
  tenant?: string;
  /** The relation that it takes its tenant through. */
  owner?: Relation;
}
