// Keeps the time that healing takes from counting against a test.

import { performance } from "node:perf_hooks";
import type { TestInfo } from "@playwright/test";

const elapsed = performance.now.bind(performance);

/** A hook or a fixture may have a limit of its own, which only Playwright's private state shows. */
function running(info: TestInfo): { slot: { timeout: number }; deadline: number } | undefined {
  return Reflect.get(info, "_timeoutManager")?._running;
}

const limitOf = (info: TestInfo) => running(info)?.slot.timeout ?? info.timeout;

/** In milliseconds, or 0 for no limit. */
export function timeLeft(info: TestInfo): number {
  const deadline = running(info)?.deadline;
  return limitOf(info) && Math.max(deadline ? deadline - elapsed() : info.timeout, 1);
}

export function extend(info: TestInfo, milliseconds: number): void {
  if (milliseconds && limitOf(info)) info.setTimeout(Math.max(limitOf(info) + milliseconds, 1));
}

const owed = new WeakMap<TestInfo, number>();

/** Gives time back in whole seconds, so that the limit in an error stays a round number. */
export function refund(info: TestInfo, milliseconds: number): void {
  const total = (owed.get(info) ?? 0) + Math.max(milliseconds, 0);
  owed.set(info, total % 1000);
  extend(info, total - (total % 1000));
}
