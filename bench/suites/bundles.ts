import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { bundle } from "../../cli/project/bundle.ts";
import type { Bundle } from "../../cli/project/bundle.ts";
import { findWorker, readProject } from "../../cli/project/config.ts";
import type { Contender, Sample, Suite } from "../harness/suite.ts";
import { build, ROOT } from "../harness/workerd-config.ts";
import { quoteServers } from "../quote/servers.ts";

function sized(name: string, make: () => Promise<Bundle>): Contender {
  const measure = async (): Promise<Sample> => {
    const { code, beside } = await make();
    const modules = Object.values(beside).map(({ path }) => readFileSync(path));
    const sizes = [code, ...modules].map((module) => gzipSync(module).length);
    return { gzip: sizes.reduce((sum, size) => sum + size) / 1000 };
  };
  return { name, start: async () => measure };
}

function shipped(name: string): Promise<Bundle> {
  return bundle(ROOT, findWorker(readProject(join(ROOT, "wrangler.toml")), name));
}

export const bundles: Suite = {
  scenarios: [
    {
      name: "bundle",
      title: "Bundle size",
      contenders: () => [
        ...quoteServers().map(({ name, workers }) => sized(name, () => build(workers.main))),
        sized("stock-price", () => shipped("stock-price")),
      ],
      metric: "gzip",
      against: ["sdk2"],
      rounds: () => 1,
    },
  ],
  targets: [
    {
      claim: "`bundle`: gzip KB of the stock-price Worker",
      value: (figure) => figure("bundle", "stock-price", "gzip"),
      bound: { atMost: 130 },
    },
  ],
};
