// Answers the requests of one session, on a copy of the module of its own.

import { Attempt, USUAL_STEPS } from "./attempt";
import { exportedState } from "./describe/definitions";
import { moduleKey, register, useCopy } from "./exports";
import { Copy } from "./loader";
import { type Case, type Outcome, UNDEFINED } from "./model";
import { asserted, hasEnded, Observer } from "./observe";
import { run } from "./runtime";
import { trace } from "./trace/tracer";
import { progress } from "./wire";
import { guard, takeViolations } from "./world/guard";
import { beginWorld } from "./world/outside";
import { isSame, snapshot } from "./world/snapshot";

export interface Request {
  cases: Case[];
  wanted?: number[];
  steps?: number;
  variant?: number;
  trials?: { mutant: number; cases?: number[]; first?: boolean }[];
  watched?: string[];
}

/** Which module to load, and in which variant of the world. */
export interface Subject {
  path: string;
  setup: string;
  variant: number;
}

const IMPORT_STEPS = 200_000_000;
const TRACED_STEPS = 3000;

export async function loadCopy({ path, setup, variant }: Subject): Promise<Copy> {
  const copy = new Copy(path);
  const { mutant, tracing } = run;
  Object.assign(run, { mutant: -1, tracing: false, stepsLeft: IMPORT_STEPS, stopped: "" });
  guard.isImporting = true;
  beginWorld([], variant);
  try {
    await copy.load(setup);
    register(copy);
    return copy;
  } finally {
    guard.isImporting = false;
    Object.assign(run, { mutant, tracing });
  }
}

export class Session {
  private copy?: Copy;
  private cleanState: unknown[] = [];

  constructor(private readonly subject: Subject) {}

  private state(copy: Copy): unknown[] {
    return snapshot([...copy.looks.flatMap((look) => look()), ...exportedState()]);
  }

  /** Runs a case on a module that is as its import left it, unless keepsState is set. */
  private async attempt(
    given: Case,
    steps: number,
    variant = 0,
    observer?: Observer,
    keepsState = false,
  ): Promise<Outcome> {
    if (!this.copy) {
      this.copy = await loadCopy(this.subject);
      this.cleanState = this.state(this.copy);
      takeViolations();
    }
    useCopy(this.copy);
    let attempt = new Attempt(given);
    let outcome = await attempt.run(steps, variant, observer);
    if (attempt.wasRehearsal) {
      if (!keepsState && !isSame(this.state(this.copy), this.cleanState)) this.copy = undefined;
      return this.attempt(given, steps, variant, observer, keepsState);
    }
    if (attempt.endless && !run.tracing) {
      attempt = new Attempt(given, attempt.endless);
      outcome = await attempt.run(steps, variant, observer);
    }
    outcome = observer?.finish(attempt, outcome) ?? outcome;
    if (keepsState || isSame(this.state(this.copy), this.cleanState)) return outcome;
    this.copy = undefined;
    return {
      ...outcome,
      dirty: [{ kind: "state", at: { module: moduleKey(this.subject.path), name: "*" }, value: UNDEFINED }],
    };
  }

  private async each<T>(cases: Case[], work: (given: Case) => Promise<T>): Promise<T[]> {
    const results = [];
    for (const [i, given] of cases.entries()) {
      progress(i, 0);
      results.push(await work(given));
    }
    return results;
  }

  async run({ cases, wanted, steps }: Request): Promise<Outcome[]> {
    run.wanted = new Set(wanted ?? []);
    const runs = await this.each(cases, (given) => this.attempt(given, steps || USUAL_STEPS));
    run.wanted = new Set();
    return runs;
  }

  observe({ cases, variant }: Request): Promise<Outcome[]> {
    return this.each(cases, (given) => this.attempt(given, USUAL_STEPS, variant, new Observer()));
  }

  trace({ cases }: Request): Promise<object[]> {
    return this.each(cases, async (given) => {
      trace.reset();
      run.tracing = true;
      await this.attempt(given, TRACED_STEPS);
      run.tracing = false;
      // No path is exact: a number may always be NaN, which the solver does not know.
      return { terms: trace.terms, path: trace.path, hints: trace.hints, exact: false };
    });
  }

  async kill({ cases, trials, watched }: Request): Promise<number[][]> {
    const originals = new Map<number, (mutant: number) => Promise<boolean>>();
    const results = [];
    for (const [i, trial] of (trials ?? []).entries()) {
      const killers = [];
      for (const at of trial.cases ?? []) {
        progress(i, at);
        const tells = originals.get(at) ?? (await this.detector(cases[at], watched ?? []));
        originals.set(at, tells);
        if (await tells(trial.mutant)) killers.push(at);
        if (trial.first && killers.length > 0) break;
      }
      results.push(killers);
    }
    return results;
  }

  /** Returns a function that says whether a test of a case would fail with a mutant. */
  private async detector(given: Case, watched: string[]): Promise<(mutant: number) => Promise<boolean>> {
    const original = await this.attempt(given, USUAL_STEPS, 0, new Observer());
    const keys = new Set([
      ...watched,
      ...(original.effects ?? []).filter((e) => e.changed).map((e) => e.key),
    ]);
    const withMessage = original.message !== undefined;
    const expected = asserted(original, keys, withMessage);
    return async (mutant) => {
      if (!hasEnded(original)) return false;
      run.mutant = mutant;
      const mutated = await this.attempt(given, (original.steps ?? 0) * 10 + 500, 0, new Observer(true));
      run.mutant = -1;
      return asserted(mutated, keys, withMessage) !== expected;
    };
  }

  /** Says whether what some cases leave in the module changes the outcome of any of them. */
  async interferes({ cases }: Request): Promise<boolean[]> {
    const summary = async (given: Case, keepsState: boolean) => {
      const outcome = await this.attempt(given, USUAL_STEPS, 0, new Observer(true), keepsState);
      return asserted(outcome, new Set(outcome.effects?.map((effect) => effect.key)), true);
    };
    const alone = await this.each(cases, (given) => summary(given, false));
    for (const order of [[...cases.keys()], [...cases.keys()].reverse()]) {
      for (const at of order) {
        progress(at, 0);
        if ((await summary(cases[at], true)) !== alone[at]) return [true];
      }
    }
    return [false];
  }
}
