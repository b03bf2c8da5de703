const equal = (actual, expected) => expect(actual).toBe(expected);
const deepEqual = (actual, expected) => expect(actual).toEqual(expected);
require("./traps.cjs")({ describe, it, beforeAll, beforeEach, afterEach, afterAll, equal, deepEqual });

test("compares", () => {
  expect(userSetup).toBe(true);
  expect("Loading...").toBe("Pay Now");
});

describe("retries", () => {
  let tries = 0;
  beforeAll(() => jest.retryTimes(1));
  describe("inner", () => {
    test("is flaky", () => expect(++tries).toBe(2));
  });
});

for (const [name, pause] of [["slow", 40], ["quick", 10]]) {
  test.concurrent(`is concurrent and ${name}`, async () => {
    await new Promise((resolve) => setTimeout(resolve, pause));
    globalThis.testwright?.event(name);
  });
}
