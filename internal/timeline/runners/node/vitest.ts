// Vitest: its own test runner class, extended through the hooks that it documents for custom runners.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { File, Suite, Task, Test, VitestRunner } from "@vitest/runner";
import { Attempt, type Head, SuiteHooks } from "./attempt";
import { type Chai, host, watchChai, watchConsole } from "./host";
import { folder, now, safely } from "./spool";
import { type Failure, failureOf, hideOwnFrames } from "./values";

type Hooks = Record<string, unknown[] | undefined>;

interface Vitest {
  Runner: new (config: unknown) => VitestRunner;
  bodyOf(test: Test): () => unknown;
  hooksOf(suite: Suite): Hooks | undefined;
  chai?: Chai;
}

function suiteName(suite: Suite | undefined): string {
  if (!suite || "filepath" in suite) return "";
  return [suiteName(suite.suite), suite.name].filter(Boolean).join(" > ");
}

function head(task: Task, name = task.name): Head {
  return {
    runner: "vitest",
    test_name: name,
    suite_name: suiteName(task.type === "suite" ? task : task.suite),
    file_path: task.file.filepath,
    line: task.location?.line,
    project: task.file.projectName || undefined,
  };
}

/** Vitest has turned both values into text by now, and a missing one into "undefined". */
function vitestFailure(error: unknown): Failure {
  const { expected, actual, ...failure } = failureOf(error);
  const values = expected === "undefined" && actual === "undefined" ? {} : { expected, actual };
  return { ...failure, ...values };
}

const isConcurrent = (task: Task | undefined): boolean =>
  task !== undefined && (task.concurrent === true || isConcurrent(task.suite));

interface Try {
  attempt: Attempt;
  errorsBefore: number;
  bodyEnd?: number;
  ended?: number;
}

/** Follows the tests of one worker. */
class Tests {
  private readonly hooks = new SuiteHooks();
  private readonly open = new Map<Test, Try>();
  private readonly seen = new WeakSet<Task>();
  private readonly closeHooks = new Map<Suite, () => void>();

  constructor(private readonly vitest: Vitest) {}

  private has(suite: Suite | undefined, hook: string): boolean {
    return Boolean(suite && this.vitest.hooksOf(suite)?.[hook]?.length);
  }

  private inherits(task: Task, hook: string): boolean {
    return task.suite
      ? this.has(task.suite, hook) || this.inherits(task.suite, hook)
      : this.has(task.file, hook);
  }

  suiteStarted(suite: Suite): void {
    this.closeSkipped();
    if (suite.mode === "run" && this.has(suite, "beforeAll")) this.hooks.opening(head(suite, "beforeAll"));
  }

  tryStarted(test: Test, retry: number): void {
    const before = this.open.get(test)?.attempt;
    this.close(test);
    this.closeSkipped();
    const link = retry > 0 ? { retry_count: retry, parent_trace_id: before?.id } : {};
    const attempt = this.hooks.begin({ ...head(test), ...link });
    if (attempt.bodyStart) attempt.hook("beforeAll", attempt.startedAt);
    this.seen.add(test);
    this.open.set(test, { attempt, errorsBefore: test.result?.errors?.length ?? 0 });
  }

  bodyStarted(test: Test): Attempt | undefined {
    const attempt = this.open.get(test)?.attempt;
    if (attempt && this.inherits(test, "beforeEach")) {
      attempt.hook("beforeEach", attempt.bodyStart ?? attempt.startedAt);
      attempt.bodyStart = now();
    }
    return attempt;
  }

  mark(test: Test, moment: "bodyEnd" | "ended"): void {
    const open = this.open.get(test);
    if (open) open[moment] = now();
  }

  /** The errors of all tries pile up in one list, so a try failed if the list grew. */
  private close(test: Test, isLast = false): void {
    const open = this.open.get(test);
    if (!open) return;
    this.open.delete(test);
    const { attempt, bodyEnd } = open;
    if (bodyEnd && this.inherits(test, "afterEach")) {
      attempt.bodyEnd = bodyEnd;
      attempt.hook("afterEach", bodyEnd);
    }
    const { state, errors = [] } = test.result ?? {};
    const error =
      isLast && state === "fail" ? (errors[open.errorsBefore] ?? errors[0]) : errors[open.errorsBefore];
    if (error && !(isLast && state === "pass")) attempt.fail(vitestFailure(error), bodyEnd);
    attempt.end(state === "skip" ? "skipped" : undefined, open.ended);
  }

  /** No hook follows a test that skips itself. */
  private closeSkipped(): void {
    for (const test of this.open.keys()) if (test.result?.state === "skip") this.close(test);
  }

  testEnded(test: Test): void {
    this.close(test, true);
    this.childEnded(test);
  }

  /** Nor does one announce afterAll: it is what runs between a suite's last child and its end. */
  private childEnded(child: Task): void {
    const suite = child.suite ?? child.file;
    if (suite === child || !this.has(suite, "afterAll")) return;
    const waiting = suite.tasks.some(
      (task) => task !== child && task.mode === "run" && !task.result?.duration,
    );
    if (!waiting) this.closeHooks.set(suite, this.hooks.closingHook("afterAll"));
  }

  suiteEnded(suite: Suite): void {
    this.closeSkipped();
    this.closeHooks.get(suite)?.();
    this.closeHooks.delete(suite);
    this.reportErrors(suite);
    this.childEnded(suite);
  }

  private reportErrors(suite: Suite): void {
    const error = suite.result?.errors?.[0];
    if (!error || this.seen.has(suite)) return;
    this.seen.add(suite);
    const attempt = this.hooks.claim() ?? new Attempt();
    attempt.start(head(suite, "(outside any test)")).fail(vitestFailure(error)).end();
  }

  /** Reports what never ran: skipped tests, and files that did not load. */
  finish(task: Task): void {
    this.hooks.claim()?.drop();
    if (task.type === "suite") {
      this.reportErrors(task);
      for (const child of task.tasks) this.finish(child);
    } else if (this.open.has(task)) {
      this.close(task, true);
    } else if (!this.seen.has(task)) {
      const attempt = new Attempt().start(head(task));
      if (task.result?.state === "fail") attempt.fail(vitestFailure(task.result.errors?.[0])).end();
      else attempt.end("skipped");
    }
  }
}

function extend(vitest: Vitest): Vitest["Runner"] {
  const tests = new Tests(vitest);
  return class extends vitest.Runner {
    override onBeforeRunSuite = (suite: Suite) => {
      safely(() => {
        host(globalThis);
        watchConsole(console);
        watchChai(vitest.chai);
        tests.suiteStarted(suite);
      });
      return super.onBeforeRunSuite?.(suite);
    };

    override onBeforeTryTask = (test: Test, options: { retry: number; repeats: number }) => {
      safely(() => tests.tryStarted(test, options.retry));
      return super.onBeforeTryTask?.(test, options);
    };

    override runTask = async (test: Test) => {
      const attempt = safely(() => tests.bodyStarted(test));
      const body = vitest.bodyOf(test);
      try {
        await (attempt && isConcurrent(test) ? attempt.own(body) : body());
      } catch (error) {
        throw hideOwnFrames(error);
      } finally {
        tests.mark(test, "bodyEnd");
      }
    };

    override onAfterRetryTask = (test: Test, options: { retry: number; repeats: number }) => {
      tests.mark(test, "ended");
      return super.onAfterRetryTask?.(test, options);
    };

    override onAfterRunTask = (test: Test) => {
      safely(() => tests.testEnded(test));
      return super.onAfterRunTask?.(test);
    };

    override onAfterRunSuite = (suite: Suite) => {
      safely(() => tests.suiteEnded(suite));
      return super.onAfterRunSuite?.(suite);
    };

    override onAfterRunFiles = (files: File[]) => {
      for (const file of files) safely(() => tests.finish(file));
      return super.onAfterRunFiles?.(files);
    };
  };
}

// biome-ignore lint/suspicious/noExplicitAny: the exports of a module whose version is the user's choice.
type Load = (url: string) => Promise<any>;
type Export = string | { import?: Export; default?: Export };

const target = (entry: Export | undefined): string =>
  typeof entry === "object" ? target(entry.import ?? entry.default) : (entry ?? "");

/** This file is outside the project, so `import "vitest"` would find nothing. */
async function loadVitest(load: Load): Promise<Vitest> {
  const manifest =
    process.env.TESTWRIGHT_SPOOL_VITEST ??
    createRequire(join(process.cwd(), "package.json")).resolve("vitest/package.json");
  const exports: Record<string, Export> = JSON.parse(readFileSync(manifest, "utf8")).exports;
  const entry = (name: string) => load(pathToFileURL(join(dirname(manifest), target(exports[name]))).href);
  const { TestRunner, chai } = await entry(".");
  if (TestRunner)
    return { Runner: TestRunner, bodyOf: TestRunner.getTestFn, hooksOf: TestRunner.getSuiteHooks, chai };
  const [{ VitestTestRunner }, { getFn, getHooks }] = [await entry("./runners"), await entry("./suite")];
  return { Runner: VitestTestRunner, bodyOf: getFn, hooksOf: getHooks, chai };
}

export async function vitestRunner(load: Load): Promise<Vitest["Runner"]> {
  const vitest = await loadVitest(load);
  return folder ? extend(vitest) : vitest.Runner;
}
