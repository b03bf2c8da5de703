// The same awkward tests for each JavaScript runner. equal is that runner's own assertion.
const http = require("node:http");
const { setTimeout: sleep } = require("node:timers/promises");

const get = (path, headers) =>
  new Promise((resolve) => http.get(process.env.ECHO + path, { headers }, (r) => resolve(r.resume())));

module.exports = ({ describe, it, beforeAll, beforeEach, afterEach, afterAll, equal, deepEqual }) => {
  describe("hooks", () => {
    beforeAll(() => sleep(30));
    beforeEach(() => sleep(30));
    afterEach(() => sleep(30));
    afterAll(() => sleep(30));
    it("is timed", () => equal(1, 1));
  });

  describe("traps", () => {
    it.skip("is skipped", () => {});

    it("prints and reports", () => {
      console.log("hello %d", 42);
      globalThis.testwright?.event("cart", { items: 2 });
    });

    it("has a getter", () => {
      let reads = 0;
      const value = {
        get next() {
          return ++reads;
        },
      };
      equal(value, value);
      globalThis.testwright?.event("getter", value);
      equal(reads, 0);
    });

    it("freezes the clock", async () => {
      const real = Date.now;
      Date.now = performance.now = () => 0;
      globalThis.testwright?.event("frozen");
      await sleep(30);
      Date.now = real;
      delete performance.now;
    });

    it("has awkward values", () => {
      const cycle = { big: 2n ** 70n, text: "x".repeat(20_000_000) };
      cycle.self = cycle;
      globalThis.testwright?.event("awkward", cycle);
      equal(cycle.text, cycle.text);
      deepEqual(cycle.big, 2n ** 70n);
    });

    it("breaks the adapter", () => {
      const { proxy, revoke } = Proxy.revocable({}, {});
      revoke();
      globalThis.testwright?.event("revoked", proxy);
    });

    it("fails in colour", () => {
      throw new Error("\u001b[31mred\u001b[39m");
    });

    it("calls", async () => {
      await fetch(`${process.env.ECHO}/one`);
      await get("/two");
      await get("/third-party", { host: "elsewhere.test" });
      await get("/listed", { host: "listed.test" });
      await get("/own", { traceparent: "mine" });
    });
  });
};
