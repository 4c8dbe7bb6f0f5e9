import type { Driver } from "../../upstreams/sql/driver.ts";
import { memberOf } from "../../upstreams/sql/types.ts";
import { fieldOf } from "./table.ts";
import type { Field } from "./table.ts";

/** The members of one row's list, as a table with one column. */
export function membersOf(driver: Driver, list: Field): { member: Field; from: string } {
  return {
    member: fieldOf(driver, memberOf(list), "m"),
    from: `(${driver.members(list.ref, driver.name(list.name))}) as m`,
  };
}

/** A list passes a test if any of its members does. */
export function anyMember(
  driver: Driver,
  list: Field,
  test: (member: Field) => string = () => "true",
): string {
  const { member, from } = membersOf(driver, list);
  return `exists (select 1 from ${from} where ${test(member)})`;
}
