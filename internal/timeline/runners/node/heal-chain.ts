// Remembers how each locator was built, and builds it again with changes. The formats are in heal_wire.go.

import { fileURLToPath } from "node:url";
import type { Locator } from "@playwright/test";

export type Method = (this: object, ...args: unknown[]) => unknown;

export interface Site {
  file: string;
  line: number;
  column: number;
}

export interface Link {
  method: string;
  args: unknown[];
  site?: Site;
  /** The action that was given the selector, as in page.click(selector). */
  action?: string;
}

/** The root is a page or a frame. */
export interface Chain {
  root: object;
  links: Link[];
}

export interface Step {
  link?: number;
  set?: Record<string, unknown>;
  method?: string;
}

export const chains = new WeakMap<object, Chain>();

let depth = 0;

/** Whether the caller is Playwright or this adapter, working on a call that has been seen already. */
export const isNested = (): boolean => depth > 0;

export function nested<T>(work: () => T): T {
  depth++;
  try {
    return work();
  } finally {
    depth--;
  }
}

/** Playwright takes the first frame that is not its own for the place of a step, and of an error. */
export function leaveStacks(): void {
  const format = Error.prepareStackTrace;
  if (!format) return;
  Error.prepareStackTrace = (error, frames) =>
    format(
      error,
      frames.filter((frame) => frame.getFileName() !== __filename),
    );
}

export function callSite(): Site | undefined {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 16;
  const stack = new Error().stack ?? "";
  Error.stackTraceLimit = limit;
  for (const frame of stack.split("\n")) {
    const [, path = "", line, column] =
      /^\s*at (?:async )?(?:[^/\\]*? \()?(.*):(\d+):(\d+)\)?$/.exec(frame) ?? [];
    if (!line || /^node:|[\\/]node_modules[\\/]/.test(path)) continue;
    const file = path.startsWith("file:") ? fileURLToPath(path) : path;
    return { file, line: Number(line), column: Number(column) };
  }
  return undefined;
}

const builders = `locator getByRole getByLabel getByPlaceholder getByText getByAltText getByTitle getByTestId
  filter visible first last nth and or describe frameLocator contentFrame owner`.split(/\s+/);

/** Replaces a method, if this version of Playwright has it. */
export function wrap(prototype: object, name: string, make: (original: Method) => Method): void {
  const original = Reflect.get(prototype, name);
  if (typeof original === "function") Reflect.set(prototype, name, make(original));
}

export function watchBuilders(prototype: object, isRoot: boolean): void {
  for (const method of builders) {
    wrap(
      prototype,
      method,
      (original) =>
        function (...args) {
          if (isNested()) return original.apply(this, args);
          const built = nested(() => original.apply(this, args)) as object;
          const base = isRoot ? { root: this, links: [] } : chains.get(this);
          // In outer.locator(inner), the inner one's calls carry on from the outer's.
          const inner = method === "locator" && args.length === 1 && chains.get(args[0] as object);
          const added = inner ? inner.links : [{ method, args, site: callSite() }];
          if (base) chains.set(built, { root: base.root, links: [...base.links, ...added] });
          return built;
        },
    );
  }
}

/** Names each argument by its place, and each option by that and its key: "0", "1.name". */
export function described({ args, ...link }: Link): object {
  const values: Record<string, object> = {};
  const add = (slot: string, value: unknown) => {
    const inner = chains.get(value as object);
    if (inner) values[slot] = { kind: "locator", links: inner.links.map(described) };
    else if (value instanceof RegExp) values[slot] = { kind: "pattern", text: String(value) };
    else if (typeof value === "string") values[slot] = { kind: "string", text: value };
    else if (typeof value === "object" && !slot.includes("."))
      for (const [key, member] of Object.entries(value ?? {})) add(`${slot}.${key}`, member);
    else if (value !== undefined) values[slot] = { kind: "other", text: String(value) };
  };
  for (const [place, value] of args.entries()) add(String(place), value);
  return { ...link, values };
}

export function argumentsOf({ links }: Chain, { link, set }: Step): unknown[] {
  const args = [...(links[link ?? -1]?.args ?? [])];
  for (const [slot, value] of Object.entries(set ?? {})) {
    const [place, key] = slot.split(".");
    args[Number(place)] = key ? { ...(args[Number(place)] as object), [key]: value } : value;
  }
  return args;
}

export function build(chain: Chain, steps: Step[]): Locator {
  const follow = (from: object, step: Step) =>
    Reflect.get(from, step.method ?? chain.links[step.link ?? -1]?.method ?? "").apply(
      from,
      argumentsOf(chain, step),
    );
  return nested(() => steps.reduce(follow, chain.root)) as Locator;
}
