export { d1 } from "./d1/d1.ts";
export { explore } from "./explore/explore.ts";
export { postgres } from "./postgres/postgres.ts";
export { sql } from "./sql.ts";

export type { Driver } from "./driver.ts";
export type { ExploreOptions, TableOptions } from "./explore/catalog.ts";
export type { Database } from "./sql.ts";
export type { SqlOptions } from "./operation.ts";
export type { TypeName } from "./types.ts";
