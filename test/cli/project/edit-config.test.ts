import { expect, test } from "vitest";
import { withSetting } from "../../../cli/project/edit-config.ts";

test.each(["\n", "\r\n"])("removing a TOML table keeps the comments around it (%j)", (end) => {
  const file = (lines: string[]) => lines.map((line) => line + end).join("");
  const table = ["[mcp_servers.a]", 'command = "a"'];
  const others = ["# [mcp_servers.off]", "# About b", "[mcp_servers.b]", "on = true # About b too"];
  const without = (lines: string[]) =>
    withSetting("config.toml", file(lines), ["mcp_servers", "a"], undefined);
  expect(without([...table, ...others])).toBe(file(others));
  expect(without([...others, ...table, "# Last"])).toBe(file([...others, "# Last"]));
});
