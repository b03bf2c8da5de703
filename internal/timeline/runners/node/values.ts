// Values as text. They are capped here, where they arise, and reading them runs none of the user's code.

import { inspect } from "node:util";

const maxValue = 2000;
const maxPreview = 200;
export const maxText = 16000;

export function cap(text: string, limit = maxValue): string {
  return text.length > limit ? `${text.slice(0, limit)}… (${text.length} characters)` : text;
}

export const isPrimitive = (value: unknown): boolean =>
  value === null || (typeof value !== "object" && typeof value !== "function");

/** A value of an assertion that passed. An object is not looked into: a getter could flip the verdict. */
export function preview(value: unknown): string {
  return isPrimitive(value) ? cap(String(value), maxPreview) : `[${typeof value}]`;
}

/** The same as it would stand in source code. */
export const literal = (value: unknown): string =>
  typeof value === "string" ? `"${preview(value)}"` : preview(value);

const inspection = {
  depth: 4,
  maxArrayLength: 50,
  maxStringLength: 500,
  breakLength: 100,
  customInspect: false,
  getters: false,
};

export function inspected(value: unknown): string {
  if (typeof value === "string") return cap(value);
  try {
    return cap(inspect(value, inspection));
  } catch {
    return preview(value);
  }
}

/** A small copy that JSON can hold, whatever the value: cycles end at the depth, and BigInts become text. */
export function plain(value: unknown, depth = 5, budget = { values: 500 }): unknown {
  budget.values--;
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (typeof value === "string") return cap(value);
  if (typeof value !== "object" || depth === 0 || budget.values < 0) return preview(value);
  if (Array.isArray(value)) return value.slice(0, 50).map((item) => plain(item, depth - 1, budget));
  if (Object.prototype.toString.call(value) !== "[object Object]") return inspected(value);
  const members = Object.keys(value).slice(0, 50);
  return Object.fromEntries(
    members.map((name) => {
      const member = Object.getOwnPropertyDescriptor(value, name);
      return [cap(name, maxPreview), member?.get ? "[getter]" : plain(member?.value, depth - 1, budget)];
    }),
  );
}

export interface Failure {
  message: string;
  stack_trace?: string;
  expected?: string;
  actual?: string;
  file?: string;
  line?: number;
  url?: string;
  page_state?: string;
}

interface Compared {
  expected?: unknown;
  actual?: unknown;
}

interface Thrown extends Compared {
  message?: unknown;
  stack?: unknown;
  matcherResult?: Compared;
}

/** Reads what was thrown: an error of Jest, Chai or node:assert, or anything else. */
export function failureOf(thrown: unknown): Failure {
  if (isPrimitive(thrown)) return { message: inspected(thrown) };
  try {
    const error = thrown as Thrown;
    const { expected, actual } = error.matcherResult ?? error;
    const failure: Failure = {
      message: typeof error.message === "string" ? cap(error.message, maxText) : inspected(error),
      stack_trace: typeof error.stack === "string" ? framesOf(error.stack) : undefined,
    };
    if (expected === undefined && actual === undefined) return failure;
    return { ...failure, expected: inspected(expected), actual: inspected(actual) };
  } catch {
    return { message: inspected(thrown) };
  }
}

/** The frames of a stack, without the message that heads it, which can be of any size. */
export function framesOf(stack: string): string {
  const start = stack.search(/^ +at /m);
  return start < 0 ? "" : cap(stack.slice(start), maxText);
}

const ownFrame = /\n +at .*testwright-adapters.*(\n +at AsyncLocalStorage\.run .*)?/g;

/** Takes the adapter out of an error's stack, so that the runner prints what it would have printed. */
export function hideOwnFrames<T>(thrown: T): T {
  try {
    const error = thrown as Thrown;
    if (typeof error.stack === "string" && error.stack.includes("testwright-adapters")) {
      error.stack = error.stack.replace(ownFrame, "");
    }
  } catch {
    // It is not an error, or it is frozen.
  }
  return thrown;
}
