import { expect, test } from "vitest";
import { mayRound } from "../../shared/util/json.ts";

test("a number that loses digits is found at any place, after any run of digits", () => {
  for (let spaces = 0; spaces < 34; spaces++) {
    for (let digits = 1; digits < 16; digits++) {
      const start = `[${" ".repeat(spaces)}${"1".repeat(digits)},`;
      expect(mayRound(`${start}9007199254740993]`)).toBe(true);
      expect(mayRound(`${start}900719925474099]`)).toBe(false);
    }
  }
  expect(mayRound("9007199254740993")).toBe(true);
});
