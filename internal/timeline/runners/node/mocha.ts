// Mocha, and Cypress, whose reporters get the events of a Mocha runner.

import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type Mocha from "mocha";
import { Attempt, type Head, SuiteHooks } from "./attempt";
import { type Chai, host, loaded, watchChai, watchConsole } from "./host";
import { folder, guarded, now, safely } from "./spool";
import { failureOf } from "./values";

function suiteName(suite: Mocha.Suite | undefined): string {
  return suite ? [suiteName(suite.parent), suite.title].filter(Boolean).join(" > ") : "";
}

/** Cypress names the file on the root suite only. */
function fileOf(part: Mocha.Runnable | Mocha.Suite | undefined): string {
  return part ? (part.file ?? fileOf(part.parent)) : "";
}

/** Follows one run. Mocha says that a test has ended before its afterEach hooks, so the next event ends it. */
class Run {
  private readonly hooks = new SuiteHooks();
  private open?: { attempt: Attempt; test: Mocha.Runnable; skipped?: boolean; ended?: number };
  private retried?: { id: string; count: number };
  private count = 0;
  private endHook?: (error?: string) => void;

  constructor(private readonly name: string) {}

  private head(test: Mocha.Runnable): Head {
    return {
      runner: this.name,
      test_name: test.title,
      suite_name: suiteName(test.parent),
      file_path: fileOf(test),
    };
  }

  close(): void {
    const { open } = this;
    this.open = undefined;
    open?.attempt.end(open.skipped && !open.attempt.failure ? "skipped" : undefined, open.ended);
  }

  test(test: Mocha.Runnable): void {
    this.close();
    const retry = { retry_count: this.retried?.count, parent_trace_id: this.retried?.id };
    const attempt = this.hooks.begin({ ...this.head(test), ...retry });
    this.open = { attempt, test };
    this.count = this.retried?.count ?? 0;
    this.retried = undefined;
  }

  /** Mocha's parallel mode and Cypress hand over copies, so the same test may be another object. */
  private isOpen(test: Mocha.Runnable): boolean {
    const open = this.open?.test;
    if (!open || open === test) return open === test;
    return this.open?.ended === undefined && open.title === test.title;
  }

  hookStarted(hook: Mocha.Hook): void {
    const name = (hook.originalTitle ?? hook.title).replaceAll('"', "");
    if (/^(before|after) all/.test(name)) this.close();
    if (name.startsWith("after all")) {
      this.endHook = this.hooks.closingHook(name);
      return;
    }
    const { open } = this;
    const [attempt, start] = [open?.attempt ?? this.hooks.opening(this.head(hook)), now()];
    this.endHook = (error) => {
      attempt.hook(name, start, error);
      if (!open) return;
      if (name.startsWith("before")) attempt.bodyStart = now();
      else {
        attempt.bodyEnd ??= start;
        open.ended = now();
      }
    };
  }

  hookEnded(error?: string): void {
    this.endHook?.(error);
    this.endHook = undefined;
  }

  passed(): void {
    if (this.open) this.open.ended = now();
  }

  pending(test: Mocha.Runnable): void {
    if (this.open && this.isOpen(test)) {
      Object.assign(this.open, { skipped: true, ended: now() });
      return;
    }
    this.close();
    new Attempt().start(this.head(test)).end("skipped");
  }

  retry(error: unknown): void {
    if (!this.open) return;
    this.open.attempt.fail(failureOf(error));
    this.open.ended = now();
    this.retried = { id: this.open.attempt.id, count: this.count + 1 };
  }

  /** A hook that fails before a test fails that test. Any other is a failure of its own, as Mocha counts. */
  failed(runnable: Mocha.Runnable, error: unknown): void {
    const failure = failureOf(error);
    const isTest = (runnable as Mocha.Test).type === "test";
    if (!isTest) this.hookEnded(failure.message);
    if (this.open && (isTest ? this.isOpen(runnable) : this.open.ended === undefined)) {
      this.open.attempt.fail(failure);
      this.open.ended = now();
    } else {
      (this.hooks.claim() ?? new Attempt()).start(this.head(runnable)).fail(failure).end();
    }
  }

  suiteEnded(): void {
    this.close();
    this.retried = undefined;
  }

  ended(): void {
    this.close();
    this.hooks.claim()?.drop();
  }
}

/** Uses nothing but the events that Mocha documents for reporters. */
function follow(runner: Mocha.Runner, name: string): void {
  const run = new Run(name);
  const listeners: Record<string, (runnable: never, error: unknown) => void> = {
    test: (test) => run.test(test),
    hook: (hook) => run.hookStarted(hook),
    "hook end": () => run.hookEnded(),
    pass: () => run.passed(),
    pending: (test) => run.pending(test),
    retry: (test: Mocha.Test, error) => run.retry(error ?? test.err),
    fail: (runnable, error) => run.failed(runnable, error),
    "suite end": () => run.suiteEnded(),
    end: () => run.ended(),
  };
  // First in line, since a reporter may rewrite an error, or end the process.
  for (const [event, listener] of Object.entries(listeners)) {
    runner.prependListener(event, guarded(listener) as () => void);
  }
}

const fromProject = () => createRequire(join(process.cwd(), "package.json"));

/** The Mocha that is running, which need not be the one nearest the working folder. */
function runningMocha(): typeof Mocha | undefined {
  for (const from of [() => createRequire(realpathSync(process.argv[1] ?? "")), fromProject]) {
    try {
      const found = from()("mocha");
      return found.Runner ? found : found.default;
    } catch {
      // Try the next place.
    }
  }
  return undefined;
}

/** Chai 5 and later are ES modules, which the cache of require does not list. */
function chais(): Chai[] {
  const found = loaded<Chai>(/[\\/]chai[\\/](index|lib[\\/]chai)\.js$/);
  try {
    const canRequireESM = (process.features as { require_module?: boolean }).require_module;
    return found.length === 0 && canRequireESM ? [fromProject()("chai")] : found;
  } catch {
    return found;
  }
}

function watchTests(): void {
  host(globalThis);
  watchConsole(console);
  chais().forEach(watchChai);
}

let injected = false;

/** What `--require` runs. */
export function injectMocha(): void {
  const outer = process.env.TESTWRIGHT_SPOOL_HOST;
  if (!folder || injected || (outer && outer !== String(process.pid))) return;
  const prototype = safely(runningMocha)?.Runner.prototype;
  if (!prototype) return;
  injected = true;
  const original = prototype.run;
  let busy = false;
  prototype.run = function (this: Mocha.Runner, ...args) {
    // A run within a run is a test of some plugin.
    if (!busy) {
      busy = true;
      safely(() => {
        this.prependListener("start", guarded(watchTests));
        this.prependListener("end", () => {
          busy = false;
        });
        follow(this, "mocha");
      });
    }
    return original.apply(this, args);
  };
}

type Reporter = new (
  runner: Mocha.Runner,
  options?: Mocha.MochaOptions,
) => Pick<Mocha.reporters.Base, "done">;

/** Records, and leaves the printing to the reporter that its option `reporter` names. */
export class MochaReporter {
  done?: Mocha.reporters.Base["done"];

  constructor(runner: Mocha.Runner, options?: Mocha.MochaOptions) {
    const inCypress = "electron" in process.versions;
    if (folder && !injected) {
      safely(() => {
        if (!inCypress) runner.prependListener("start", guarded(watchTests));
        follow(runner, inCypress ? "cypress" : "mocha");
      });
    }
    const name: string = options?.reporterOptions?.reporter ?? "spec";
    // Cypress carries a Mocha of its own, which cannot be resolved from the project.
    const mochas = [
      runningMocha(),
      ...loaded<typeof Mocha>(/[\\/]mocha[^\\/]*[\\/](lib[\\/]mocha|index)\.js$/),
    ];
    const builtIn = mochas.find((mocha) => mocha?.reporters)?.reporters as
      | Record<string, Reporter>
      | undefined;
    if (!builtIn && name === "spec") return;
    const printer = new (builtIn?.[name] ?? (fromProject()(name) as Reporter))(runner, options);
    this.done = printer.done?.bind(printer);
  }
}
