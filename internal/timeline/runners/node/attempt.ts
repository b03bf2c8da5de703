// An attempt is one try of one test. This file also knows which attempt the running code belongs to.

import { AsyncLocalStorage } from "node:async_hooks";
import { now, randomHex, write } from "./spool";
import { cap, type Failure } from "./values";

export type Status = "passed" | "failed" | "skipped" | "crashed";

/** The fields of timeline.Attempt that an adapter knows at the start. */
export interface Head {
  runner: string;
  test_name: string;
  suite_name: string;
  file_path: string;
  line?: number;
  project?: string;
  worker?: string;
  retry_count?: number;
  parent_trace_id?: string;
}

/** A timeline.Event, without its time. */
export interface Event {
  type: string;
  [field: string]: unknown;
}

const maxName = 1000;
const maxEvents = 5000;
const maxPasses = 100;

const running = new Set<Attempt>();
const concurrent = new AsyncLocalStorage<Attempt>();
let fallback: () => Attempt | undefined = () => undefined;

/** The attempt that the caller works for, if that can be told. */
export function current(): Attempt | undefined {
  return concurrent.getStore() ?? (running.size === 1 ? running.values().next().value : fallback());
}

/** Says whose the work is when no attempt of this process is running. */
export function otherwise(find: () => Attempt | undefined): void {
  fallback = find;
}

export class Attempt {
  bodyStart?: number;
  bodyEnd?: number;
  failure?: Failure;
  /** Requests that await their answer, each as the function that records it without one. */
  readonly unanswered = new Set<() => void>();
  private failedAt?: number;
  private events = 0;
  private passes = 0;

  constructor(
    readonly id = randomHex(16),
    readonly startedAt = now(),
  ) {}

  /** May be called again, to name an attempt that began with a suite's hooks. */
  start(head: Head): this {
    running.add(this);
    const names = { test_name: cap(head.test_name, maxName), suite_name: cap(head.suite_name, maxName) };
    const attempt = { worker: String(process.pid), ...head, ...names };
    write({ kind: "start", id: this.id, at: this.startedAt, attempt });
    return this;
  }

  /** Following asynchronous work slows every promise, so only concurrent tests are run through this. */
  own<T>(work: () => T): T {
    running.delete(this); // what runs outside this call is no longer its work
    return concurrent.run(this, work);
  }

  add(event: Event, at = now()): void {
    if (++this.events <= maxEvents) write({ kind: "event", id: this.id, at, event });
    else if (this.events === maxEvents + 1) {
      write({ kind: "note", text: `only the first ${maxEvents} events of an attempt are kept` });
    }
  }

  /** A loop may assert a million times, so the event is made only if it will be kept. */
  pass(details: () => object, at?: number): void {
    if (++this.passes <= maxPasses) this.add({ type: "assertion:passed", ...details() }, at);
    else if (this.passes === maxPasses + 1) {
      write({ kind: "note", text: `only the first ${maxPasses} passing assertions of an attempt are kept` });
    }
  }

  hook(name: string, start: number, error?: string): void {
    this.add({ type: "step", category: "hook", name, duration_ms: now() - start, error }, start);
  }

  /** Adds a hook that ran after the attempt's end, such as afterAll, to its teardown. */
  lateHook(name: string, start: number): void {
    this.hook(name, start);
    write({ kind: "teardown", id: this.id, at: now(), body_end: start });
  }

  /** The first failure is the cause, and later ones are its consequences. */
  fail(failure: Failure, at = now()): this {
    this.failure ??= failure;
    this.failedAt ??= at;
    return this;
  }

  settle(): void {
    for (const giveUp of this.unanswered) giveUp();
  }

  end(status: Status = this.failure ? "failed" : "passed", at = now()): void {
    this.settle();
    running.delete(this);
    const phases = { body_start: this.bodyStart, body_end: this.bodyEnd };
    const failed =
      status === "passed" || status === "skipped" ? {} : { failure: this.failure, failed_at: this.failedAt };
    write({ kind: "end", id: this.id, at, status, ...phases, ...failed });
  }

  /** Withdraws an attempt that began with a suite's hooks, when no test followed them. */
  drop(): void {
    running.delete(this);
    write({ kind: "drop", id: this.id });
  }
}

/** Gives the time of a suite's own hooks to the test that follows them, or to the one before. */
export class SuiteHooks {
  private early?: Attempt;
  private last?: Attempt;
  private closing = false;

  constructor() {
    otherwise(() => (this.closing ? this.last : undefined));
  }

  /** The attempt that a before-all hook works for. If the hook crashes, it keeps the name given here. */
  opening(head: Head): Attempt {
    this.early ??= new Attempt().start(head);
    return this.early;
  }

  /** Takes the attempt that the hooks began, if they did. */
  claim(): Attempt | undefined {
    const { early } = this;
    this.early = undefined;
    return early;
  }

  begin(head: Head): Attempt {
    const early = this.claim();
    if (early) early.bodyStart = now();
    this.last = (early ?? new Attempt()).start(head);
    return this.last;
  }

  /** Call it as an after-all hook begins, and its result as the hook ends. */
  closingHook(name: string): () => void {
    const start = now();
    this.claim()?.drop();
    this.closing = true;
    return () => {
      this.closing = false;
      this.last?.lateHook(name, start);
    };
  }
}
