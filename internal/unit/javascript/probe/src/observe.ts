// Everything about a run that a test could assert, and whether a mutant changes any of it.

import type { Attempt, Watcher } from "./attempt";
import { callsOf } from "./build";
import { memberOfResult } from "./describe/declarations";
import { encode, encodeError, encodeFields } from "./encode";
import { type Call, type Effect, isObject, type Outcome, type Value } from "./model";
import { run, STOP } from "./runtime";
import { outside } from "./world/outside";
import { pins } from "./world/pins";

const LOOKING_STEPS = 5000;
const MOST_CALLS = 10;

/** Looks at values without counting the marks, steps and pins that their getters take. */
export function look<T>(work: () => T): T | undefined {
  const { hits, stepsLeft, stopped, line } = run;
  Object.assign(run, { hits: new Set(), stepsLeft: LOOKING_STEPS });
  try {
    return work();
  } catch (error) {
    if (error !== STOP) throw error;
    return undefined;
  } finally {
    Object.assign(run, { hits, stepsLeft, stopped, line });
  }
}

/** An input as effects: an object by its fields, as the test knows its class already. */
function parts(shown: Value, effect: Omit<Effect, "value">): Effect[] {
  if (shown.k !== "instance") return [{ ...effect, value: shown }];
  return (shown.fields ?? []).map(({ value, ...step }) => ({
    ...effect,
    key: `${effect.key}.${step.name}`,
    path: [step],
    value,
  }));
}

function inputs({ given, receiver, args }: Attempt): Effect[] {
  const effects = isObject(receiver?.value)
    ? parts(encodeFields(receiver.value), { key: "self", of: "receiver" })
    : [];
  for (const [index, { value }] of args.entries()) {
    const effect = { key: `arg.${given.call.args?.[index].name}`, of: "argument", index };
    if (typeof value === "object" && value !== null) effects.push(...parts(encode(value), effect));
  }
  return effects;
}

type Named = [name: string, value: Value];

const inputsOf = (call: Call): Named[] => [
  ...(call.on ? [["", call.on] as Named] : []),
  ...(call.args ?? []).map(({ name, value }): Named => [name, value]),
];

/** The stand-in functions in a value, in the order of Go's Case.StandIns, each with its nearest name. */
function standIns([name, value]: Named): Named[] {
  if (value.k === "func") return [[name, value]];
  const keys = (value.keys ?? []).map((key): Named => [name, key]);
  const items = (value.items ?? []).map((item, i): Named => [value.keys?.[i].v ?? name, item]);
  const calls = [...(value.call ? [value.call] : []), ...(value.then ?? [])];
  return [...keys, ...items, ...calls.flatMap(inputsOf)].flatMap(standIns);
}

/** The calls that the stand-in functions have had, but for some. */
function callbacks(call: Call, skipped: Value[]): Effect[] {
  return inputsOf(call)
    .flatMap(standIns)
    .flatMap(([name, value], index) => {
      const calls = callsOf.get(value);
      if (!calls || calls.length > MOST_CALLS || skipped.includes(value)) return [];
      return [{ key: `callback.${name}`, of: "callback", index, name, value: encode(calls) }];
    });
}

function world(): Effect[] {
  const effect = (of: string, name: string, value: unknown) => ({
    key: `${of}.${name}`,
    of,
    name,
    value: encode(value),
    changed: true,
  });
  return [
    ...[...outside.printed].map(([name, calls]) =>
      effect(/warn|err/.test(name) ? "stderr" : "stdout", name, calls),
    ),
    ...[...outside.written].map(([name, value]) => effect("env", name, value)),
    ...(outside.requests.length > 0 ? [effect("requests", "", outside.requests)] : []),
  ];
}

const placeOf = (effect: Effect) => `${effect.key} ${effect.index}`;

export class Observer implements Watcher {
  private earlier = new Map<string, string>();
  private seen: Partial<Outcome> = {};

  /** Whether the inputs have been seen as they are before the call. A mutant's run has no need of that. */
  constructor(private hasLooked = false) {}

  before(attempt: Attempt): boolean {
    if (this.hasLooked) return true;
    const effects = look(() => [...inputs(attempt), ...callbacks(attempt.given.call, [])]) ?? [];
    this.earlier = new Map(effects.map((effect) => [placeOf(effect), JSON.stringify(effect.value)]));
    this.hasLooked = true;
    // Looking may change an object, as reading a cache does, so the call gets new ones.
    return !effects.some((effect) => effect.path !== undefined);
  }

  after(attempt: Attempt): void {
    this.seen = look(() => this.describe(attempt)) ?? { status: "invalid" };
  }

  private describe(attempt: Attempt): Partial<Outcome> {
    const { result, failure, consume, awaited, given } = attempt;
    // What a function does with a callback that is its own argument shows in its result, if it has one.
    const own = result === undefined ? [] : (given.call.args ?? []).map((arg) => arg.value);
    const effects = [...inputs(attempt), ...callbacks(given.call, own)];
    for (const effect of effects)
      effect.changed = JSON.stringify(effect.value) !== this.earlier.get(placeOf(effect));
    const seen = { consume, awaited, effects: [...effects, ...world()] };
    if (failure) return { ...seen, ...encodeError(failure.error) };
    const shown = memberOfResult(given.call, result) ?? encode(result);
    const at = [attempt.receiver, ...attempt.args].findIndex((input) => input?.value === result);
    return {
      ...seen,
      result: shown,
      same: at >= 0 && isObject(result) && shown.k === "instance" ? at - 1 : undefined,
    };
  }

  finish(attempt: Attempt, outcome: Outcome): Outcome {
    if (!hasEnded(outcome)) return outcome;
    const after = look(() => attempt.after.map(encode));
    // The engine's own messages change from one version to the next.
    const message = outcome.status === "raised" ? this.seen.message : undefined;
    const world = pins.used.size > 0 ? [...pins.used.values()] : undefined;
    return after
      ? { ...outcome, ...this.seen, world, after, message, chance: pins.chance }
      : { status: "invalid" };
  }
}

export const hasEnded = ({ status }: Outcome) => /^(returned|raised|crashed|misused)$/.test(status);

/** Keys have no order to a test. */
function inOrder(_key: string, value: Value): unknown {
  if (value?.k !== "dict") return value;
  return (value.keys ?? [])
    .map((key, i) => [key.v, value.items?.[i]] as const)
    .sort(([a = ""], [b = ""]) => (a < b ? -1 : 1));
}

/** What a test of a run compares, given the effects that it looks at. */
export function asserted(outcome: Outcome, keys: Set<string>, withMessage: boolean): string {
  const effects = outcome.effects
    ?.filter((effect) => keys.has(effect.key))
    .map((effect) => [effect.key, effect.value]);
  const { result, same, error, after, message } = outcome;
  return JSON.stringify(
    [hasEnded(outcome), result, same, error, after, effects, withMessage && message],
    inOrder,
  );
}
