import { bound } from "../../upstreams/sql/driver.ts";
import type { Driver, Value } from "../../upstreams/sql/driver.ts";
import type { Column } from "../../upstreams/sql/types.ts";
import { fail } from "../../util/errors.ts";

// D1's limit. It holds for PostgreSQL too, so that both answer alike.
const MAX_VALUES = 100;

/** Collects a query's values. What it returns is the only way from a model's input into SQL. */
export class Bindings {
  readonly values: Value[] = [];
  readonly driver: Driver;
  readonly #uses: string[] = [];

  constructor(driver: Driver) {
    this.driver = driver;
  }

  copy(): Bindings {
    const copy = new Bindings(this.driver);
    copy.values.push(...this.values);
    copy.#uses.push(...this.#uses);
    return copy;
  }

  /** SQL for a value that compares with the column's `order`. */
  comparable(column: Column, value: unknown): string {
    return this.driver.comparable(column, this.#typed(column, value));
  }

  /** SQL for a value that compares with the column's `coarse`. */
  coarse(column: Column, value: unknown): string | undefined {
    return this.driver.coarse?.(column, this.#typed(column, value));
  }

  #typed(column: Column, value: unknown): string {
    return this.driver.cast(column, this.place(bound(this.driver, column, value), column.kind));
  }

  place(value: Value, use: string): string {
    const known = this.values.findIndex((one, at) => one === value && this.#uses[at] === use);
    if (known >= 0) return this.driver.placeholder(known + 1);
    if (this.values.length === MAX_VALUES) fail("This holds too many values. Ask with fewer.");
    this.#uses.push(use);
    return this.driver.placeholder(this.values.push(value));
  }
}
