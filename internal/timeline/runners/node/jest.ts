// Jest: a testRunner that is jest-circus with one more listener.

import { createRequire } from "node:module";
import { join } from "node:path";
import { isPromise } from "node:util/types";
import type { JestEnvironment } from "@jest/environment";
import type { Circus, Config } from "@jest/types";
import { Attempt, current, type Head, SuiteHooks } from "./attempt";
import { host, loaded, printed } from "./host";
import { folder, now, safely } from "./spool";
import { failureOf, hideOwnFrames, literal, preview } from "./values";

type Test = Circus.TestEntry;
type Callable = (this: unknown, ...args: unknown[]) => unknown;

function suiteName(block: Circus.DescribeBlock): string {
  return block.parent ? [suiteName(block.parent), block.name].filter(Boolean).join(" > ") : "";
}

/** Circus pairs an error with one made where the test was declared, which is all that a timeout has. */
function circusFailure(entry: unknown) {
  const [error, declared] = Array.isArray(entry) ? entry : [entry];
  const failure = failureOf(hideOwnFrames(error));
  return { ...failure, stack_trace: failure.stack_trace || failureOf(declared).stack_trace };
}

/** Follows the tests of one file. */
class TestFile {
  private readonly hooks = new SuiteHooks();
  private readonly open = new Map<Test, Attempt>();
  private readonly tries = new Map<Test, { id: string; count: number }>();
  private readonly hookStarts = new Map<Circus.Hook, number[]>();
  private readonly earlyEnds = new WeakMap<Attempt, number>();
  private closeHook?: () => void;

  constructor(
    private readonly path: string,
    private readonly config: Config.ProjectConfig,
  ) {}

  private head(name: string, block?: Circus.DescribeBlock): Head {
    const where = { file_path: this.path, project: this.config.displayName?.name };
    return { runner: "jest", test_name: name, suite_name: block ? suiteName(block) : "", ...where };
  }

  private attemptOf(test: Test): Attempt {
    let attempt = this.open.get(test);
    if (attempt) return attempt;
    const before = this.tries.get(test);
    const retry = { retry_count: before?.count, parent_trace_id: before?.id };
    attempt = this.hooks.begin({ ...this.head(test.name, test.parent), ...retry });
    this.tries.set(test, { id: attempt.id, count: (before?.count ?? 0) + 1 });
    this.open.set(test, attempt);
    return attempt;
  }

  /** Jest 29 runs the bodies of concurrent tests long before it announces them, so a body keeps its own times. */
  private runConcurrent(test: Test, body: () => unknown): unknown {
    const isEarly = !this.open.has(test);
    const attempt = this.attemptOf(test);
    const result = attempt.own(body);
    const settled = () => this.earlyEnds.set(attempt, now());
    if (isEarly && isPromise(result)) result.then(settled, settled);
    return result;
  }

  private separate(block: Circus.DescribeBlock): void {
    for (const child of block.children) {
      if (child.type === "describeBlock") this.separate(child);
      else if (child.concurrent && child.fn.constructor.name !== "GeneratorFunction") {
        const body = child.fn as Callable;
        const run = (work: () => unknown) => this.runConcurrent(child, work);
        const owned: Callable = function (...args) {
          return run(() => body.apply(this, args));
        };
        child.fn = Object.defineProperty(owned, "length", { value: body.length }) as Test["fn"];
      }
    }
  }

  private hookStarted(hook: Circus.Hook): void {
    if (hook.type === "afterAll") {
      this.closeHook = this.hooks.closingHook(hook.type);
      return;
    }
    if (hook.type === "beforeAll") this.hooks.opening(this.head(hook.type, hook.parent));
    this.hookStarts.set(hook, [...(this.hookStarts.get(hook) ?? []), now()]);
  }

  private hookEnded(hook: Circus.Hook, test: Test | undefined, error?: unknown): void {
    const failure = error === undefined ? undefined : circusFailure([error, hook.asyncError]);
    if (hook.type === "afterAll") {
      this.closeHook?.();
      return;
    }
    // Each test of a file gets one beforeEach hook of Jest's own, which is declared by no file of the user's.
    const start = this.hookStarts.get(hook)?.shift() ?? now();
    if (!failure && hook === hook.parent.hooks[0] && !hook.parent.parent && hook.type === "beforeEach")
      return;
    const attempt = test ? this.attemptOf(test) : this.hooks.opening(this.head(hook.type, hook.parent));
    attempt.hook(hook.type, start, failure?.message);
    if (hook.type === "beforeEach") attempt.bodyStart = now();
    if (hook.type === "afterEach") attempt.bodyEnd ??= start;
    if (failure) attempt.fail(failure);
  }

  private done(test: Test): void {
    const attempt = this.attemptOf(test);
    this.open.delete(test);
    if (test.errors.length > 0) attempt.fail(circusFailure(test.errors[0]));
    attempt.end(test.errors.length > 0 ? "failed" : "passed", this.earlyEnds.get(attempt));
  }

  handle(event: Circus.Event, state: Circus.State): void {
    switch (event.name) {
      case "run_start":
        this.separate(state.rootDescribeBlock);
        break;
      case "hook_start":
        this.hookStarted(event.hook);
        break;
      case "hook_success":
        this.hookEnded(event.hook, event.test);
        break;
      case "hook_failure":
        this.hookEnded(event.hook, event.test, event.error);
        break;
      case "test_started":
      case "test_fn_start":
        this.attemptOf(event.test);
        break;
      case "test_fn_failure":
        this.attemptOf(event.test).fail(circusFailure([event.error, event.test.asyncError]));
        break;
      case "test_done":
        this.done(event.test);
        break;
      case "test_skip":
      case "test_todo":
        (this.open.get(event.test) ?? new Attempt().start(this.head(event.test.name, event.test.parent))).end(
          "skipped",
        );
        this.open.delete(event.test);
        break;
      case "run_finish":
        this.hooks.claim()?.drop();
        if (state.unhandledErrors.length > 0) this.broke(state.unhandledErrors[0]);
    }
  }

  /** An error that belongs to no test: the file did not load, or an afterAll hook failed. */
  broke(error: unknown): void {
    new Attempt().start(this.head("(outside any test)")).fail(circusFailure(error)).end();
  }
}

function passed(name: string, isNot: boolean, [actual, ...args]: unknown[]): object {
  return {
    assertion: `expect(${literal(actual)}).${isNot ? "not." : ""}${name}(${args.map(literal).join(", ")})`,
    expected: args.length > 0 ? preview(args[0]) : undefined,
    actual: preview(actual),
  };
}

/** Matchers that call the user's code or read the stack are left alone, since they would see the wrapper. */
function watchMatchers(global: object): void {
  const registry = Reflect.get(global, Symbol.for("$$jest-matchers-object"));
  const matchers: Record<string, Callable> = registry?.matchers ?? {};
  for (const [name, matcher] of Object.entries(matchers)) {
    if (/Snapshot|toThrow/.test(name)) continue;
    const watching: Callable = function (...args) {
      const result = matcher.apply(this, args) as { pass?: boolean } | undefined;
      const isNot = Boolean((this as { isNot?: boolean } | undefined)?.isNot);
      if (result?.pass === !isNot) safely(() => current()?.pass(() => passed(name, isNot, args)));
      return result;
    };
    for (const flag of Object.getOwnPropertySymbols(matcher)) {
      Object.defineProperty(watching, flag, { value: Reflect.get(matcher, flag) });
    }
    matchers[name] = watching;
  }
}

let watchingConsole = false;

/** Jest prints the caller of console.log. It counts frames from this function, so wrapping it shifts none. */
function watchConsole(): void {
  if (watchingConsole) return;
  watchingConsole = true;
  for (const { BufferedConsole } of loaded<{ BufferedConsole: { write: Callable } }>(
    /@jest.console.build.index\.js$/,
  )) {
    const original = BufferedConsole.write;
    BufferedConsole.write = function (...args) {
      safely(() => printed(String(args[1]), String(args[2])));
      return original.apply(this, args);
    };
  }
}

function listen(environment: JestEnvironment, file: TestFile): void {
  host(environment.global);
  watchConsole();
  const theirs = environment.handleTestEvent?.bind(environment) as Callable | undefined;
  const handle = (event: Circus.Event, state: Circus.State) => {
    if (event.name === "setup") safely(() => watchMatchers(environment.global));
    safely(() => file.handle(event, state));
  };
  // The environment's own handler goes first, because it may skip a test or change its errors.
  environment.handleTestEvent = ((event: Circus.Event, state: Circus.State) => {
    const result = theirs?.(event, state) as Promise<void> | undefined;
    if (event.name === "test_done" && result?.then) return result.then(() => handle(event, state));
    handle(event, state);
    return result;
  }) as JestEnvironment["handleTestEvent"];
}

/** The preload knows which jest-circus was meant. Without it, follow Jest's own dependencies. */
function circus(root: string): Callable {
  const resolve = (from: string, name: string) => createRequire(from).resolve(name);
  const path =
    process.env.TESTWRIGHT_SPOOL_CIRCUS ??
    ["jest", "jest-cli", "jest-config", "jest-circus/runner"].reduce(resolve, join(root, "package.json"));
  const runner = require(path);
  return runner.default ?? runner;
}

type Arguments = [Config.GlobalConfig, Config.ProjectConfig, JestEnvironment, unknown, string];

export function jestRunner(...args: Arguments): unknown {
  const [, config, environment, , path] = args;
  const run = circus(config.rootDir);
  if (!folder) return run(...args);
  const file = new TestFile(path, config);
  safely(() => listen(environment, file));
  return (run(...args) as Promise<unknown>).catch((error) => {
    safely(() => file.broke(error));
    throw error;
  });
}
