// Tells `testwright heal` what became of each test. The format is Entry in heal.go.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Suite, TestCase } from "@playwright/test/reporter";
import { healSettings } from "./heal-settings";
import { folder } from "./spool";

/** The tests of a serial suite depend on each other, and can only be run again together. */
function seriesOf(test: TestCase): string | undefined {
  let outermost: Suite | undefined;
  for (let suite: Suite | undefined = test.parent; suite; suite = suite.parent) {
    if (Reflect.get(suite, "_parallelMode") === "serial") outermost = suite;
  }
  return outermost?.allTests()[0]?.id;
}

function outcomeOf(test: TestCase): string {
  if (test.outcome() !== "skipped") return test.ok() ? "passed" : "failed";
  return test.results.length > 0 && test.expectedStatus === "skipped" ? "skipped" : "not_run";
}

export function writeRoster(root: Suite, traceIDs: Map<TestCase, string>): void {
  if (!folder || !healSettings()) return;
  const projects = root.suites.flatMap((suite) => suite.project() ?? []);
  const supporting = new Set(projects.flatMap(({ dependencies, teardown }) => [...dependencies, teardown]));
  const tests = root.allTests().map((test) => ({
    id: test.id,
    trace_id: traceIDs.get(test),
    outcome: outcomeOf(test),
    series: seriesOf(test),
    supports: supporting.has(test.parent.project()?.name ?? ""),
  }));
  writeFileSync(join(folder, `${process.pid}.roster`), JSON.stringify(tests), { mode: 0o600 });
}
