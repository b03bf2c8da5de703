// What the probe's rewriting must not change. A test of any of these fails if it does.
const Base = class {
  static made = "base";
  greet(name: string) {
    return `hello ${name}`;
  }
};

class Child extends Base {
  #seen = 0;
  static #count = (n: number) => n + 1;
  constructor(private readonly mark = "!") {
    super();
  }
  override greet(name: string) {
    this.#seen ||= Child.#count(1);
    this.#seen++;
    return super.greet(name) + this.mark + this.#seen + (#seen in this);
  }
}

const tag = (parts: TemplateStringsArray, ...values: unknown[]) => parts.raw.join("|") + values.length;
const offset = await Promise.resolve(3);

export const classes = () => new Child().greet(Child.made);

export function patterns() {
  const { a = 1, b: [c, , d = 4] = [2, 3], ...rest } = { e: 5 } as { a?: number; b?: number[]; e: number };
  let [x, y] = [a, c];
  [x, y] = [y, x];
  const target = { n: 1, list: [1, 2] as (number | undefined)[], get twice() { return this.n * 2; } };
  target.n += 2, target.list[0]!++;
  delete target.list[1];
  return { x, y, d, rest, twice: target.twice, list: target.list, [`k${x}`]: tag`a\n${y}b`, offset };
}

export function chains() {
  const order: string[] = [];
  const note = <T>(name: string, value: T) => (order.push(name), value);
  const absent = note("absent", undefined as { f(x: number): { g: number } } | undefined);
  const present = { n: 2, f(x: number) { return this.n + x; }, h: undefined as (() => number) | undefined };
  const named = () => 0;
  return [absent?.f(note("skipped", 1)).g, present?.f?.(note("used", 1)), present.h?.(), typeof Symbol, named.name, order];
}

export function jumps() {
  const seen: (number | string)[] = [];
  outer: for (let i = 0, j = 3; i < j; i++) {
    for (const key in { p: 1, q: 2 }) {
      try {
        switch (i) {
          case 0:
            seen.push(key);
          case 1:
            continue outer;
          default:
            break outer;
        }
      } finally {
        seen.push(i);
      }
    }
  }
  do seen.push(hoisted());
  while (seen.length < 6);
  return seen;
  function hoisted() {
    return -(2 ** 2);
  }
}

export const lazily = async () => (await import("node:path")).posix.join("a", "b");
