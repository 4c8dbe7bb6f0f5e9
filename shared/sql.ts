export { d1 } from "./upstreams/sql/d1/d1.ts";
export { explore } from "./compose/explore/explore.ts";
export { postgres } from "./upstreams/sql/postgres/postgres.ts";
export { sql } from "./upstreams/sql/sql.ts";

export type { Driver } from "./upstreams/sql/driver.ts";
export type { ExploreOptions, TableOptions } from "./compose/explore/catalog.ts";
export type { Database } from "./upstreams/sql/sql.ts";
export type { SqlOptions } from "./upstreams/sql/operation.ts";
export type { TypeName } from "./upstreams/sql/types.ts";
