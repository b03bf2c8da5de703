import { expect } from "chai";
import traps from "./traps.cjs";

const equal = (actual, expected) => void expect(actual).to.equal(expected);
const deepEqual = (actual, expected) => void expect(actual).to.eql(expected);
traps({ describe, it, beforeAll: before, beforeEach, afterEach, afterAll: after, equal, deepEqual });

it("compares", () => {
  expect(globalThis.userSetup).to.equal(true);
  expect("Loading...").to.equal("Pay Now");
});

let tries = 0;
it("is flaky", () => void expect(++tries).to.equal(2)).retries(1);

it("skips itself", function () {
  this.skip();
});

describe("broken", () => {
  beforeEach(() => {
    throw new Error("no database");
  });
  it("has a failing hook", () => {});
});
