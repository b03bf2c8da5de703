// Everything about a run that a test could assert, and whether a mutant changes any of it.

import type { Attempt, Watcher } from "./attempt";
import { callsOf } from "./build";
import { memberOfResult } from "./describe/types";
import { encode, encodeError, encodeFields } from "./encode";
import { type Effect, isObject, type Outcome, type Value } from "./model";
import { run, STOP } from "./runtime";
import { outside } from "./world/outside";
import { pins } from "./world/pins";

const LOOKING_STEPS = 5000;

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

/** The calls that the stand-in functions among an argument's members have had. */
function spied(value: unknown, effect: Omit<Effect, "value">): Effect[] {
  const members = typeof value === "function" ? [["", value] as const] : Object.entries(value as object);
  return members.flatMap(([name, member]) => {
    const calls = typeof member === "function" && callsOf.get(member);
    const path: Effect["path"] = [
      ...(name ? [{ by: "attr" as const, name }] : []),
      { by: "view", name: "calls" },
    ];
    return calls && calls.length < 10
      ? [{ ...effect, key: `${effect.key}.${name}()`, path, value: encode(calls) }]
      : [];
  });
}

function inputs({ given, receiver, args }: Attempt, withCalls: boolean): Effect[] {
  const effects = isObject(receiver?.value)
    ? parts(encodeFields(receiver.value), { key: "self", of: "receiver" })
    : [];
  for (const [index, { value }] of args.entries()) {
    if (!isObject(value)) continue;
    const { name, value: spelled } = given.call.args?.[index] ?? {};
    const effect = { key: `arg.${name}`, of: "argument", index };
    if (typeof value !== "function") effects.push(...parts(encode(value), effect));
    if (withCalls && (spelled?.k === "func" || spelled?.k === "dict")) effects.push(...spied(value, effect));
  }
  return effects;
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

  constructor(private readonly isMutant = false) {}

  before(attempt: Attempt): void {
    const effects = this.isMutant ? [] : (look(() => inputs(attempt, true)) ?? []);
    this.earlier = new Map(effects.map((effect) => [placeOf(effect), JSON.stringify(effect.value)]));
  }

  after(attempt: Attempt): void {
    this.seen = look(() => this.describe(attempt)) ?? { status: "invalid" };
  }

  private describe(attempt: Attempt): Partial<Outcome> {
    const { result, failure, consume, awaited, given } = attempt;
    // What a function does with a callback shows in its result, if it has one.
    const withCalls = result === undefined || attempt.args.some(({ value }) => typeof value === "object");
    const effects = inputs(attempt, withCalls).filter(
      (e) => result === undefined || e.path?.length !== 1 || e.path[0].name !== "calls",
    );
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
