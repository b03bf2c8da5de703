import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import traps from "./traps.cjs";

// Compiling removes these lines, so the place of a failure is right only by the source map.
interface Compare {
  (actual: unknown, expected: unknown): void;
}

const equal: Compare = (actual, expected) => expect(actual).toBe(expected);
const deepEqual: Compare = (actual, expected) => expect(actual).toEqual(expected);
traps({ describe, it, beforeAll, beforeEach, afterEach, afterAll, equal, deepEqual });

it("compares", () => {
  expect(globalThis.userSetup).toBe(true);
  expect("Loading...").toBe("Pay Now");
});

let tries = 0;
it("is flaky", { retry: 1 }, () => expect(++tries).toBe(2));

it("skips itself", (context) => context.skip());

it.fails("fails as expected", () => expect(1).toBe(2));

for (const [name, pause] of [["slow", 40], ["quick", 10]] as const) {
  it.concurrent(`is concurrent and ${name}`, async () => {
    await new Promise((resolve) => setTimeout(resolve, pause));
    globalThis.testwright?.event(name);
  });
}
