import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";

const UNPACKED = join(import.meta.dirname, "../../.toolmask/prometheus/usr/bin/prometheus");

/** Starts Debian's Prometheus on a loopback port, and waits until it has scraped its only target: itself. */
export async function startPrometheus() {
  const program = [UNPACKED, "/usr/bin/prometheus"].find((path) => existsSync(path));
  if (!program) throw new Error("Prometheus is missing. Run: .ci/unpack-prometheus");
  const folder = mkdtempSync(join(tmpdir(), "toolmask-prometheus-"));
  const config = (targets: string[]) => {
    const job = { job_name: "prometheus", scrape_interval: "1s", static_configs: [{ targets }] };
    writeFileSync(join(folder, "config.yml"), JSON.stringify({ scrape_configs: [job] }));
  };
  config([]);
  const args = [
    "--config.file=config.yml",
    "--storage.tsdb.path=data",
    "--web.listen-address=127.0.0.1:0",
  ];
  const child = spawn(program, args, { cwd: folder, env: {}, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await closed;
    rmSync(folder, { recursive: true, force: true });
  });
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (log += text));
  const patience = { timeout: 120_000, interval: 200 };
  const LISTENING = /msg="Listening on" address=(127\.0\.0\.1:\d+)/;
  await vi.waitFor(() => {
    expect(log).toMatch(LISTENING);
    expect(log).toContain("Server is ready");
  }, patience);
  const address = LISTENING.exec(log)![1]!;
  config([address]);
  child.kill("SIGHUP");
  const url = `http://${address}`;
  await vi.waitFor(async () => {
    const answer = await fetch(`${url}/api/v1/query?query=prometheus_build_info`);
    expect((await answer.json()).data.result).toHaveLength(1);
  }, patience);
  return { url, address };
}
