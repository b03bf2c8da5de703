// Runs one case in the stand-in world, and says how it ended.

import {
  argumentsOf,
  beginBuilding,
  build,
  isThenable,
  perform,
  performAndWait,
  prepare,
  settle,
  valuesOf,
} from "./build";
import { type Case, type Consume, type Dynamic, isObject, type Outcome } from "./model";
import { run, runtime, STOP } from "./runtime";
import type { Box } from "./trace/tracer";
import { SEEDED } from "./world/chance";
import { flush } from "./world/clock";
import { takeViolations } from "./world/guard";
import { beginWorld, outside } from "./world/outside";
import { pins } from "./world/pins";

export const USUAL_STEPS = 20_000;

// A longer iterator counts as endless, and a test takes only its first few items.
const MOST_ITEMS = 40;
const FIRST_ITEMS = 6;

/** Looks at a run's objects before and after the call under test. */
export interface Watcher {
  /** Returns whether the call is to be made. */
  before(attempt: Attempt): boolean;
  after(attempt: Attempt): void;
}

/** What went wrong where no caller could catch it. A test runner fails the whole file for that. */
const strays: unknown[] = [];
for (const event of ["unhandledRejection", "uncaughtException"])
  process.on(event, (error) => strays.push(error));

const ENDINGS: Record<string, Outcome> = {
  steps: { status: "hung", class: "Loop" },
  wait: { status: "hung", class: "Wait", detail: "its promise never settles" },
  timers: { status: "blocked", detail: "starts timers that never stop" },
  size: { status: "invalid", class: "RangeError", detail: "a value grew too large for a test" },
  prototype: {
    status: "unstable",
    detail: "it changes a built-in prototype, which would affect other tests",
  },
};

const ascending = (marks: Iterable<number>) => Array.from(Int32Array.from(marks).sort());

export class Attempt {
  receiver?: Box;
  args: Box[] = [];
  result: unknown;
  failure?: { error: unknown };
  consume: Consume = {};
  awaited = false;
  after: unknown[] = [];

  /** Whether its arguments were built. */
  private called = false;
  private hits = new Set<number>();
  private around = new Set<number>();
  /** If not 0, how many items of an iterator another attempt should take. */
  endless = 0;
  /** Whether it only built the inputs, for its watcher to look at. */
  wasRehearsal = false;

  constructor(
    readonly given: Case,
    private readonly first = 0,
  ) {}

  async run(steps: number, variant: number, watcher?: Watcher): Promise<Outcome> {
    beginWorld(this.given.world ?? [], variant);
    beginBuilding();
    Object.assign(run, { hits: this.around, stepsLeft: steps, stopped: "", line: 0 });
    for (const notes of [run.distances, run.partial, run.origins, run.deliberate]) notes.clear();
    strays.length = 0;
    try {
      await this.perform(watcher);
    } catch (error) {
      [this.called, this.failure] = [false, { error }];
    }
    await flush();
    const used = steps - Math.max(run.stepsLeft, 0);
    const outcome = { ...this.traces(), ...this.ending(), steps: used };
    Object.assign(run, { hits: new Set(), stepsLeft: Number.POSITIVE_INFINITY });
    return outcome;
  }

  private async perform(watcher?: Watcher): Promise<void> {
    const { before = [], call, after = [] } = this.given;
    for (const earlier of before) {
      await prepare(valuesOf(earlier));
      await performAndWait(earlier);
    }
    await prepare([call, ...after].flatMap(valuesOf));
    this.receiver = call.on && build(call.on);
    this.args = argumentsOf(call);
    this.wasRehearsal = watcher?.before(this) === false;
    if (this.wasRehearsal) return;
    outside.printed.clear();
    [run.hits, this.called] = [this.hits, true];
    try {
      this.result = perform(call, this.receiver, this.args).value;
      if (call.form !== "constructor") await this.finish();
    } catch (error) {
      this.failure = { error };
      if (!run.origins.has(error)) run.origins.set(error, run.line);
    }
    if (!run.stopped) watcher?.after(this);
    if (this.failure && !call.on) return;
    // Calls on a result go on with the function's own work; calls on a receiver are other methods'.
    if (call.on) run.hits = this.around;
    for (const later of after) {
      this.after.push((await performAndWait(later, this.receiver ?? { value: this.result })).value);
    }
  }

  /** Awaits a promise, and takes the items of an iterator. */
  private async finish(): Promise<void> {
    if (isThenable(this.result)) {
      this.awaited = true;
      this.result = (await settle(this.result)).value;
    }
    const source = this.result;
    if (!isObject(source) || typeof source.next !== "function" || source === this.receiver?.value) return;
    const isAsync = Symbol.asyncIterator in source;
    if (!isAsync && !(Symbol.iterator in source) && !this.given.call.fn.name.endsWith("]")) return;
    const items: unknown[] = [];
    this.result = items;
    this.consume = { how: this.first ? "first" : "all", count: this.first, async: isAsync };
    try {
      while (items.length < (this.first || MOST_ITEMS + 1)) {
        const step: Dynamic = isAsync ? (await settle(source.next())).value : source.next();
        if (step.done) return;
        items.push(step.value);
        runtime.tick();
      }
    } finally {
      if (!this.first && (items.length > MOST_ITEMS || run.stopped))
        this.endless = Math.min(items.length, FIRST_ITEMS);
    }
  }

  private traces(): Partial<Outcome> {
    const isStuck = run.stopped === "steps" && pins.used.has("patch Math.random");
    return {
      hits: ascending(this.hits),
      around: ascending([...this.around].filter((mark) => !this.hits.has(mark))),
      partial: run.partial.size > 0 ? ascending(run.partial) : undefined,
      distance: run.distances.size > 0 ? Object.fromEntries(run.distances) : undefined,
      world: pins.used.size > 0 ? [...pins.used.values()] : undefined,
      wishes: isStuck ? [SEEDED] : pins.wishes.length > 0 ? pins.wishes : undefined,
    };
  }

  private ending(): Outcome {
    const { refused, reads } = takeViolations();
    const error = this.failure?.error;
    const line = run.origins.get(error) ?? run.line;
    const place = {
      reads: reads.length > 0 ? reads : undefined,
      stack: this.failure && line ? [line] : undefined,
    };
    // With one draw for ever, code that draws until it gets another number cannot end.
    if (pins.impossible || (run.stopped && pins.used.has("patch Math.random"))) return { status: "invalid" };
    if (refused.length > 0) return { ...place, status: "blocked", detail: refused[0] };
    if (run.stopped) return this.called ? { ...place, ...ENDINGS[run.stopped] } : { status: "invalid" };
    if (strays.some((stray) => stray !== STOP)) {
      return {
        status: "unstable",
        detail: `it leaves an error that nothing can catch: ${messageOf(strays[0])}`,
      };
    }
    if (!this.failure) return { ...place, status: "returned", class: classOf(this.result) };
    const [name, detail] = [
      error instanceof Error ? error.constructor.name : "thrown value",
      messageOf(error),
    ];
    if (!this.called) return { status: "invalid", class: name, detail };
    if (detail.startsWith("Maximum call stack")) return { ...place, status: "hung", class: "RecursionError" };
    if (name === "ReferenceError" && BROWSER.test(detail))
      return { ...place, status: "blocked", detail: `needs a browser (${detail})` };
    const isMisuse = name === "TypeError" && !this.metOwnNull(detail);
    const status = isDeliberate(error) ? "raised" : isMisuse ? "misused" : "crashed";
    return { ...place, status, class: name, detail };
  }

  /** A null that no input held came from the code itself, as from a match that failed. That is a crash. */
  private metOwnNull(detail: string): boolean {
    return /^Cannot read properties of null\b/.test(detail) && !JSON.stringify(this.given).includes('"null"');
  }
}

export const BROWSER =
  /^(window|document|navigator|location|history|self|localStorage|sessionStorage|customElements|XMLHttpRequest|requestAnimationFrame|HTML\w*Element|Element|Node|DOMParser|Image) is not defined/;

const ENGINE_ERRORS = new Set<unknown>([TypeError, RangeError, SyntaxError, ReferenceError, URIError]);

/** Whether the code threw an error, or a library did on its behalf, and not the engine. */
function isDeliberate(error: unknown): boolean {
  return run.deliberate.has(error) || !(error instanceof Error) || !ENGINE_ERRORS.has(error.constructor);
}

export function messageOf(error: unknown): string {
  try {
    return String(error instanceof Error ? error.message : error).slice(0, 300);
  } catch {
    return "";
  }
}

/** Sorts a result coarsely. */
function classOf(value: unknown): string {
  if (value === undefined || value === null) return "nothing";
  if (typeof value === "boolean") return String(value);
  if (value === "" || (Array.isArray(value) && value.length === 0)) return "empty";
  // A result of NaN or an infinity mostly shows that an input was out of the function's domain.
  if (typeof value === "number") return value !== 0 && Number.isFinite(value) ? "number" : "zero";
  return Array.isArray(value) ? "array" : typeof value;
}
