import assert from "node:assert/strict";
import { callMask } from "toolmask";
import * as v from "valibot";
import type { Contender, Context, Sample, Suite } from "../harness/suite.ts";
import { writeConfig } from "../harness/workerd-config.ts";
import { launch } from "../harness/workerd.ts";
import { BASE_URL, fetchPrice, PRICE, TENANT } from "../quote/job.ts";
import type { Env, Price } from "../quote/job.ts";
import { priceMask } from "../quote/mask.ts";
import { input, output } from "../quote/schemas.ts";
import { quoteUpstream } from "../quote/servers.ts";

function looped(name: string, call: () => Promise<Price>): Contender {
  async function measure(seconds: number): Promise<Sample> {
    const [began, before] = [performance.now(), process.cpuUsage()];
    let calls = 0;
    for (; performance.now() - began < seconds * 1000; calls++) {
      assert.equal((await call()).price, PRICE.price);
    }
    const { user, system } = process.cpuUsage(before);
    return { rate: (calls * 1000) / (performance.now() - began), cpu: (user + system) / calls };
  }
  return {
    name,
    async start({ seconds }) {
      assert.deepEqual(await call(), PRICE);
      await measure(seconds * 3);
      return () => measure(seconds);
    },
  };
}

async function contenders({ cleanup, folder }: Context): Promise<Contender[]> {
  const workers = { main: quoteUpstream() };
  const { origins } = cleanup.use(await launch(await writeConfig(folder, workers), workers));
  const env: Env = {
    API_KEY: "",
    UPSTREAM: { fetch: (url, init) => fetch(url.replace(BASE_URL, origins.main!), init) },
  };
  const args = { symbol: PRICE.symbol };
  const [Input, Output, mask] = [input(), output(), priceMask("stock_price")];
  return [
    looped("fetch+valibot", async () =>
      v.parse(Output, await fetchPrice(v.parse(Input, args).symbol, { env, tenant: TENANT })),
    ),
    looped("toolmask", () => callMask(mask, args, { env, headers: { "x-tenant-id": TENANT } })),
  ];
}

export const direct: Suite = {
  scenarios: [
    {
      name: "direct",
      title: "A direct call in Node",
      contenders,
      metric: "rate",
      against: ["fetch+valibot"],
    },
  ],
};
