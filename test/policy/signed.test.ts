import { afterAll, expect, test } from "vitest";
import { startIssuer } from "../oauth/issuer.ts";
import { as, usePolicy } from "./setup.ts";

const issuer = await startIssuer();
afterAll(() => issuer.close());
const world = usePolicy(issuer.vars);

const call = async (sub: string, client_id: string, tool: string, args = {}) => {
  const client = await world.open("signed", "2.x", as(await issuer.token({ sub, client_id })));
  return (await client.call(tool, args)).text;
};

test("taint follows a user whose app has registered a client for each Worker", async () => {
  await call("ann", "for-customers", "secrets");
  await call("ann", "for-inbox", "web");
  expect(await call("ann", "for-blog", "send")).toContain("send is refused");
  expect(await call("bob", "for-blog", "send")).toBe("{}");
  // A client's own token, with the user's id as its name.
  expect(await call("ann", "ann", "send")).toBe("{}");

  const logged = `oauth:${JSON.stringify([issuer.url, "for-blog", "ann"])}`;
  await world.manage("DELETE", as("boss"), `?caller=${encodeURIComponent(logged)}`);
  expect(await call("ann", "for-blog", "send")).toBe("{}");
});

test("a saved value stays with the client that saved it", async () => {
  await call("cy", "one", "sign_in", { name: "u-1" });
  expect(await call("cy", "one", "who")).toBe('{"user":"u-1"}');
  expect(await call("cy", "two", "who")).toBe("Sign in first.");
});
