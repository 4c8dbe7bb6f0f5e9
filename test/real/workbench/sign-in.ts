import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../registry/setup.ts";
import { CONFIG, oauthClient } from "../../sign-in/support.ts";
import type { Bench } from "./bench.ts";
import { at, audit, button, sees } from "./browser.ts";

export function signInTests({ person }: Bench) {
  test("the built-in sign-in opens the workbench alone, and makes nobody a second person", async () => {
    const world = await startGateway({ config: CONFIG, only: ["gateway"] });
    onTestFinished(world.workers.close);
    const enter = async (page: Page, key: string) => {
      await page.getByLabel("Your key").fill(key);
      await page.keyboard.press("Enter");
    };
    const page = await person(`${world.base}/registry/#/graph`);
    await button(page, "Sign in with your account").waitFor();
    await audit(page, "sign-in-account");
    await button(page, "Sign in with your account").click();
    await at(page, "Sign in to the workbench at gateway");
    await enter(page, "bot");
    await sees(page, "bot lacks the scope registry:read");
    await enter(page, "both");
    await at(page, "Graph");
    expect(page.url()).toBe(`${world.base}/registry/#/graph`);

    const token = (await page.evaluate(() => sessionStorage.getItem("key")))!;
    expect(await world.ok(token, "GET", "/me")).toEqual(await world.ok("both", "GET", "/me"));
    for (const path of ["agents/any/mcp", "account/all/view"]) {
      const refused = await fetch(`${world.base}/${path}`, {
        headers: { authorization: `Bearer ${token}` },
      });
      expect([refused.status, await refused.text()]).toEqual([
        401,
        expect.stringContaining("for the workbench only"),
      ]);
    }

    const account = await person(`${world.base}/account/`);
    await button(account, "Sign in").click();
    const asked = account.waitForRequest(/\/view/);
    await enter(account, "both");
    const { authorization } = (await asked).headers();
    expect((await world.api(authorization.slice("Bearer ".length), "GET", "/me")).status).toBe(401);

    const redirect_uri = `${world.base}/registry/`;
    const scope = "registry:read registry:edit";
    const app = await oauthClient(world.workers.origin, "gateway", {
      redirect_uris: [redirect_uri],
    });
    const first = await app.signIn("both", { redirect_uri, scope });
    const second = await app.refresh(first);
    expect((await app.refresh(second, { scope })).error).toBe("invalid_scope");
    for (const tokens of [first, second]) {
      expect(tokens.scope).toBe("");
      expect((await world.api(tokens.access_token, "GET", "/me")).status).toBe(403);
    }

    await sees(
      await person(`${world.base}/registry/?state=theirs&code=theirs`),
      "You are not signed in.",
    );
  });
}
