// Playwright's main process: attempts, steps, assertions and the tests' output.

import type { Reporter, Suite, TestCase, TestError, TestResult, TestStep } from "@playwright/test/reporter";
import { Attempt, type Head, type Status } from "./attempt";
import { writeRoster } from "./heal-roster";
import { actionOf, assertionOf, plainStep, traceID, withoutTyping } from "./playwright-steps";
import { folder, now, randomHex, safely, writeServerLog } from "./spool";
import { cap, type Failure, framesOf, maxText } from "./values";

function head(test: TestCase): Head {
  const [, project, , ...titles] = test.titlePath();
  const { file, line } = test.location;
  const names = { test_name: test.title, suite_name: titles.slice(0, -1).filter(Boolean).join(" > ") };
  return { runner: "playwright", ...names, file_path: file, line, project };
}

const messageOf = (error: TestError) => withoutTyping(cap(error.message ?? error.value ?? "", maxText));

/** A timeout comes as two errors, of which the second says where the test stood. */
function failureOf(errors: TestError[]): Failure {
  const placed = errors.find((error) => error.location) ?? errors[0];
  return {
    message: [...new Set([errors[0], placed])].map((error) => (error ? messageOf(error) : "")).join("\n\n"),
    stack_trace: framesOf(placed?.stack ?? ""),
    file: placed?.location?.file,
    line: placed?.location?.line,
  };
}

function statusOf(test: TestCase, result: TestResult): Status {
  const died = result.errors.some((error) => /worker process exited unexpectedly/i.test(error.message ?? ""));
  if (died || result.status === "interrupted") return "crashed";
  if (result.status === "skipped") return "skipped";
  return result.status === test.expectedStatus ? "passed" : "failed";
}

/** expect.poll and toPass try again and again, and only their own outcome counts. */
const isRetried = (step: TestStep | undefined): boolean =>
  step !== undefined &&
  (step.category === "expect" || /^Expect "(poll|toPass)/.test(step.title) || isRetried(step.parent));

interface Running {
  attempt: Attempt;
  /** The steps that have begun and not ended, with their ids. */
  steps: Map<TestStep, string>;
  failedAt?: number;
}

function recordStep(running: Running, step: TestStep): void {
  const { attempt, steps } = running;
  const start = step.startTime.getTime();
  const end = step.duration < 0 ? now() : start + step.duration;
  const parent = step.parent && steps.get(step.parent);
  const place = { id: steps.get(step), parent, file: step.location?.file, line: step.location?.line };
  steps.delete(step);
  if (!step.parent && step.title === "Before Hooks") attempt.bodyStart = end;
  if (!step.parent && step.title === "After Hooks") attempt.bodyEnd = start;
  if (step.category === "test.attach") return;
  if (step.category !== "expect") {
    const event = (step.category === "pw:api" && actionOf(step)) || plainStep(step);
    const error = step.error && cap(messageOf(step.error));
    attempt.add({ ...event, ...place, duration_ms: end - start, error }, start);
  } else if (isRetried(step.parent)) {
    return;
  } else if (step.error) {
    // It stands at the moment when it gave up, after everything that it waited for.
    attempt.add(
      { type: "assertion:failed", ...assertionOf(step), ...failureOf([step.error]), ...place },
      end,
    );
    running.failedAt ??= end;
  } else if (step.duration >= 0) {
    attempt.pass(() => ({ ...assertionOf(step), ...place, duration_ms: end - start }), start);
  }
}

/** Playwright passes on the output of its webServer with the server's name, dimmed, before each line. */
function recordServerOutput(text: string): void {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the colour codes are what marks the name.
  const name = /^(\x1b\[2m\[[^\]]*\] \x1b\[22m|\[WebServer\] )/gm;
  const lines = text.replace(name, "");
  if (lines !== text) writeServerLog(lines);
}

/** Both the environment and the configuration may name this reporter. */
let recorder: PlaywrightReporter | undefined;

export class PlaywrightReporter implements Reporter {
  private readonly running = new Map<TestResult, Running>();
  private readonly latest = new Map<TestCase, string>();
  private root?: Suite;

  private record(work: () => void): void {
    if (recorder === this) safely(work);
  }

  printsToStdio(): boolean {
    return false;
  }

  onBegin(_: unknown, root: Suite): void {
    const runsNothing = process.argv.includes("--list") || process.argv.includes("merge-reports");
    if (folder && !runsNothing) recorder = this;
    this.root = root;
  }

  onTestBegin(test: TestCase, result: TestResult): void {
    this.record(() => {
      const id = traceID(process.pid, test.id, result.retry, result.workerIndex);
      const retry = {
        retry_count: result.retry,
        parent_trace_id: result.retry ? this.latest.get(test) : undefined,
      };
      const attempt = new Attempt(id, result.startTime.getTime());
      attempt.start({ ...head(test), ...retry, worker: String(result.workerIndex) });
      this.latest.set(test, id);
      this.running.set(result, { attempt, steps: new Map() });
    });
  }

  onStepBegin(_: TestCase, result: TestResult, step: TestStep): void {
    this.record(() => this.running.get(result)?.steps.set(step, randomHex(8)));
  }

  onStepEnd(_: TestCase, result: TestResult, step: TestStep): void {
    const running = this.running.get(result);
    if (running) this.record(() => recordStep(running, step));
  }

  private output(source: string, chunk: string | Buffer, result: TestResult | undefined): void {
    this.record(() => {
      if (!result) return recordServerOutput(chunk.toString());
      const message = cap(chunk.toString().trimEnd(), maxText);
      const level = source === "stderr" ? "ERROR" : "INFO";
      if (message) this.running.get(result)?.attempt.add({ type: "console", source, level, message });
    });
  }

  onStdOut(chunk: string | Buffer, _?: TestCase, result?: TestResult): void {
    this.output("stdout", chunk, result);
  }

  onStdErr(chunk: string | Buffer, _?: TestCase, result?: TestResult): void {
    this.output("stderr", chunk, result);
  }

  onTestEnd(test: TestCase, result: TestResult): void {
    const running = this.running.get(result);
    if (!running) return;
    this.running.delete(result);
    this.record(() => {
      for (const step of [...running.steps.keys()].reverse()) recordStep(running, step);
      const { attempt } = running;
      const unexplained = { message: `expected to be ${test.expectedStatus}, and was ${result.status}` };
      attempt.fail(
        result.errors.length > 0 ? failureOf(result.errors) : unexplained,
        running.failedAt ?? attempt.bodyEnd,
      );
      attempt.end(statusOf(test, result));
    });
  }

  /** A file that does not load, for one. It comes before onBegin. */
  onError(error: TestError): void {
    if (!folder || !error.location || (recorder ?? this) !== this) return;
    recorder = this;
    const names = { test_name: "(outside any test)", suite_name: "", file_path: error.location.file };
    this.record(() =>
      new Attempt()
        .start({ runner: "playwright", ...names })
        .fail(failureOf([error]))
        .end(),
    );
  }

  onEnd(): void {
    this.record(() => {
      const neverRan = this.root?.allTests().filter((test) => !this.latest.has(test)) ?? [];
      for (const test of neverRan) new Attempt().start(head(test)).end("skipped");
      if (this.root) writeRoster(this.root, this.latest);
    });
  }
}
