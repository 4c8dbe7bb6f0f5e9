// Prints "N passed, N failed" for the folder that .ci/run filled. N counts tests. A skipped test
// is a failure, and so is a step that fails without a failed test to show for it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const folder = process.argv[2];
let passed = 0;
let failed = 0;
for (const file of readdirSync(folder).filter((name) => name.endsWith(".exit"))) {
  const step = basename(file, ".exit");
  const path = join(folder, `${step}.json`);
  const report = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
  const { numTotalTests = 0, numPassedTests = 0 } = report;
  const succeeded = readFileSync(join(folder, file), "utf8").trim() === "0";
  const failures = numTotalTests - numPassedTests || (succeeded ? 0 : 1);
  for (const test of (report.testResults ?? []).flatMap((one) => one.assertionResults)) {
    if (test.status === "passed" && test.failureMessages.length > 0)
      console.log(`Passed only on its second try: ${test.fullName}\n${test.failureMessages[0]}`);
  }
  if (failures > 0) console.log(`Failed step: ${step}`);
  passed += numPassedTests;
  failed += failures;
}
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 && passed > 0 ? 0 : 1;
