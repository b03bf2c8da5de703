// Models of the functions on numbers and dates.

import { TRUE } from "../model";
import { choose, index, less, type Model, model, NOTHING, termOf, text } from "./models";
import { arithmetic, isSymbolic, numeric, signed, traceBinary, whole } from "./operations";
import { trace } from "./tracer";

for (const name of ["floor", "ceil", "trunc"])
  model(
    Math,
    name,
    termOf(({ args }) => whole(numeric(args[0]), name)),
  );
model(
  Math,
  "round",
  termOf(({ args }) => {
    const term = numeric(args[0]);
    return trace.sort(term) === "int" ? term : whole(arithmetic("add", term, trace.constant(0.5)), "floor");
  }),
);
model(
  Math,
  "abs",
  termOf(({ args }) => arithmetic("abs", numeric(args[0]))),
);
model(
  Math,
  "sqrt",
  termOf(({ args }) => trace.term("sqrt", "real", [numeric(args[0])])),
);
model(
  Math,
  "pow",
  termOf(({ args }) => arithmetic("pow", numeric(args[0]), numeric(args[1]))),
);
model(
  Math,
  "imul",
  termOf(({ args }) => signed(arithmetic("mul", index(args[0]), index(args[1])))),
);
model(
  Math,
  "min",
  termOf(({ args }) => args.map(numeric).reduce((a, b) => choose(less(b, a), b, a))),
);
model(
  Math,
  "max",
  termOf(({ args }) => args.map(numeric).reduce((a, b) => choose(less(a, b), b, a))),
);
model(
  Math,
  "sign",
  termOf(({ args }) => {
    const [x, zero] = [numeric(args[0]), trace.constant(0)];
    return choose(less(x, zero), trace.constant(-1), choose(less(zero, x), trace.constant(1), zero));
  }),
);

/** A test that some odd number fails, or passes. */
const oddity =
  (odd: number, oddGives: boolean): Model =>
  ({ args: [box = NOTHING], result }) => ({
    flips: trace.swap(box, result === oddGives ? 1 : odd).concat(box.sym?.flips ?? []),
  });

for (const owner of [globalThis, Number]) {
  model(owner, "isNaN", oddity(Number.NaN, true));
  model(owner, "isFinite", oddity(Number.POSITIVE_INFINITY, false));
}
model(Number, "isInteger", oddity(1.5, false));
model(Number, "isSafeInteger", oddity(2 ** 53, false));
model(Object, "is", ({ args: [a = NOTHING, b = NOTHING] }) => ({
  flips: [...trace.swap(a, b.value), ...trace.swap(b, a.value)],
}));

model(globalThis, "Number BigInt parseFloat parseInt", ({ site, args: [box = NOTHING, base], result }) => {
  if (typeof box.value !== "string")
    return isSymbolic(box) ? { term: Number.isInteger(box.value) ? numeric(box) : undefined } : undefined;
  const isNumber = !Number.isNaN(result);
  const flips = trace.swap(box, isNumber ? "a" : "1");
  const [digits, radix] = base?.value === 16 ? ["[0-9a-fA-F]+", "16"] : ["-?[0-9]+", "10"];
  const isWhole = new RegExp(`^${digits}$`).test(box.value);
  if (isWhole || !isNumber)
    trace.branch(site, trace.term("matches", "bool", [box.sym?.term], `^${digits}$`), isWhole);
  if (!isNumber) for (const hint of flips) trace.hint(site + TRUE, hint);
  if (!isSymbolic(box) || !isNumber) return { flips };
  return { term: isWhole ? trace.term("parseint", "int", [text(box)], radix) : numeric(box), flips };
});
model(globalThis, "Boolean", ({ args: [box = NOTHING] }) => ({
  term: trace.truth(box),
  flips: box.sym?.flips,
}));
model(globalThis, "String", ({ args: [box = NOTHING], result }) =>
  traceBinary(0, "+", { value: "" }, box, result),
);
model(Number.prototype, "toString", ({ self, args, result }) =>
  args.length === 0 ? traceBinary(0, "+", { value: "" }, self, result) : undefined,
);
model(Date.prototype, "getTime valueOf", ({ self, result }) => ({ term: trace.measure(self.value, result) }));

// The search runs in UTC, where local time is the same. The first day of 1970 was a Thursday.
for (const [part, unit, count, first] of [
  ["Seconds", 1e3, 60, 0],
  ["Minutes", 6e4, 60, 0],
  ["Hours", 36e5, 24, 0],
  ["Day", 864e5, 7, 4],
] as const) {
  model(
    Date.prototype,
    `get${part} getUTC${part}`,
    termOf(({ self }) => {
      const units = arithmetic(
        "add",
        arithmetic("floordiv", numeric(self), trace.constant(unit)),
        trace.constant(first),
      );
      return arithmetic("mod", units, trace.constant(count));
    }),
  );
}
