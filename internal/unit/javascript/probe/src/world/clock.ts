// A clock that stands still, and timers that fire as soon as nothing else can happen.

import timers from "node:timers";
import timerPromises from "node:timers/promises";
import { promisify } from "node:util";
import { give, runtime } from "../runtime";
import { trace } from "../trace/tracer";
import { guard, refuse } from "./guard";
import { pins } from "./pins";

const RealDate = Date;
const { setImmediate: realImmediate } = timers;

const USUAL_MOMENT = "2024-01-15T12:00:00";
const DAY = 86_400_000;

interface Timer {
  at: number;
  every?: number;
  fire: () => void;
}

export const clock = {
  /** Whether the code reads dates in the local time zone. Dates in tests are then local too. */
  isLocal: false,
  /** Milliseconds that timers have moved it on by. */
  elapsed: 0,
  timers: new Map<number, Timer>(),
  lastTimer: 0,
  /** How often a stopwatch has been read. */
  readings: 0,

  begin(): void {
    clock.elapsed = clock.lastTimer = clock.readings = 0;
    clock.timers.clear();
  },
  /** Fires the earliest timer, and returns whether there was one. */
  fireNext(): boolean {
    const [first] = [...clock.timers].sort((a, b) => a[1].at - b[1].at);
    if (!first) return false;
    const [id, timer] = first;
    clock.elapsed = timer.at;
    if (timer.every) timer.at += timer.every;
    else clock.timers.delete(id);
    timer.fire();
    return true;
  },
};

/** Lets every promise that can settle do so. */
export const flush = () => new Promise((resolve) => realImmediate(resolve));

function now(): number {
  if (guard.isImporting) return RealDate.parse(`${USUAL_MOMENT}Z`) + pins.variant * (37 * DAY + 3_723_456);
  const usual = { k: "datetime", v: USUAL_MOMENT + (clock.isLocal ? "" : "+00:00") };
  const moment = pins.build(pins.use({ kind: "clock", name: "Date", value: usual }).value ?? usual) as Date;
  const time = moment.getTime();
  return give(time + clock.elapsed, clock.elapsed === 0 ? { term: trace.measure(moment, time) } : undefined);
}

function schedule(repeats: boolean) {
  return (callback: (...args: unknown[]) => void, delay?: number, ...args: unknown[]) => {
    if (typeof callback !== "function")
      throw new TypeError('The "callback" argument must be of type function');
    pins.use({ kind: "clock", name: "timers" });
    const [id, wait] = [++clock.lastTimer, Math.max(Number(delay) || 0, Number(repeats))];
    clock.timers.set(id, {
      at: clock.elapsed + wait,
      every: repeats ? wait : undefined,
      fire: () => callback(...args),
    });
    return new Timeout(id);
  };
}

class Timeout {
  readonly #id: number;
  constructor(id: number) {
    this.#id = id;
  }
  ref = () => this;
  unref = () => this;
  [Symbol.toPrimitive]() {
    return this.#id;
  }
}

export const isTimer = (value: unknown) => value instanceof Timeout;

export function installClock(): void {
  RealDate.now = now;
  globalThis.Date = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct(target, args, subclass) {
      if (args.length > 0) return Reflect.construct(target, args, subclass);
      const time = runtime.box(now());
      const date: Date = Reflect.construct(target, [time.value], subclass);
      trace.shadow(date).measure = time;
      return date;
    },
  });
  RealDate.prototype.constructor = Date;
  const clear = (timer: unknown) => void clock.timers.delete(Number(timer));
  const fakes = {
    setTimeout: schedule(false),
    setInterval: schedule(true),
    clearTimeout: clear,
    clearInterval: clear,
  };
  // No runner's fake timers reach these, so a test would really wait.
  const sleep = (delay = 0, value?: unknown) =>
    delay > 100
      ? refuse(`sleeps for ${delay} ms where no fake timer can skip it`)
      : flush().then(() => value);
  Object.assign(fakes.setTimeout, { [promisify.custom]: sleep });
  Object.assign(timerPromises, { setTimeout: sleep });
  Object.assign(globalThis, fakes);
  const stopwatch = () => {
    pins.chance = true;
    return ++clock.readings * (1 + pins.variant * 1234);
  };
  performance.now = process.uptime = stopwatch;
  process.hrtime = Object.assign((): [number, number] => [0, stopwatch()], {
    bigint: () => BigInt(stopwatch()),
  });
}
