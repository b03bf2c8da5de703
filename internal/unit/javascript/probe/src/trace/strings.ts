// Models of the functions on strings and regular expressions.

import { type Hint, scalar, TRUE } from "../model";
import {
  type Invocation,
  index,
  length,
  type MaybeTerm,
  model,
  NOTHING,
  SPACE,
  slice,
  termOf,
  text,
  ZERO,
} from "./models";
import { arithmetic, isSymbolic } from "./operations";
import { re2 } from "./regex";
import { type Box, type Sym, trace } from "./tracer";

const strings = String.prototype;
model(strings, "toString valueOf normalize", ({ self, result }) =>
  result === self.value ? self.sym : undefined,
);
model(
  strings,
  "toLowerCase toLocaleLowerCase",
  termOf(({ self }) => trace.term("lower", "str", [text(self)])),
);
model(
  strings,
  "toUpperCase toLocaleUpperCase",
  termOf(({ self }) => trace.term("upper", "str", [text(self)])),
);
model(strings, "charAt at", ({ site, self, args }) => trace.character(site, self, args[0] ?? ZERO, "char"));
model(strings, "charCodeAt codePointAt", ({ site, self, args }) =>
  trace.character(site, self, args[0] ?? ZERO, "code"),
);
model(
  String,
  "fromCharCode fromCodePoint",
  termOf(({ args }) =>
    trace.term(
      "concat",
      "str",
      args.map((a) => trace.term("char", "str", [index(a)])),
    ),
  ),
);
model(
  strings,
  "concat",
  termOf(({ self, args }) => trace.term("concat", "str", [self, ...args].map(text))),
);
model(
  strings,
  "slice substring",
  termOf(({ self, args: [from = ZERO, to] }) =>
    slice(self, index(from), to?.value === undefined ? length(self) : index(to)),
  ),
);
model(
  strings,
  "substr",
  termOf(({ self, args: [from = ZERO, count] }) =>
    slice(
      self,
      index(from),
      count && from.value >= 0 ? arithmetic("add", index(from), index(count)) : length(self),
    ),
  ),
);
for (const [names, fromStart, fromEnd] of [
  ["trim", true, true],
  ["trimStart", true, false],
  ["trimEnd", false, true],
] as const) {
  model(
    strings,
    names,
    termOf(({ self }) => {
      const spaces = (op: string, isTrimmed: boolean) =>
        isTrimmed ? trace.term(op, "int", [text(self)], SPACE) : trace.constant(0);
      return slice(
        self,
        spaces("leading", fromStart),
        arithmetic("sub", length(self), spaces("trailing", fromEnd)),
      );
    }),
  );
}

/** Looks for one text in another, and hints at putting it there or taking it out. */
function search(
  name: string,
  put: (whole: string, part: string) => string,
  make: (call: Invocation) => MaybeTerm,
): void {
  model(strings, name, (call) => {
    const {
      self,
      args: [part = NOTHING],
    } = call;
    if (typeof part.value !== "string" || typeof self.value !== "string") return undefined;
    const changed = self.value.includes(part.value)
      ? self.value.replaceAll(part.value, "")
      : put(self.value, part.value);
    const flips = [...trace.swap(self, changed), ...(part.sym ? trace.swap(part, self.value[0]) : [])];
    return { term: termOf(make)(call)?.term, flips };
  });
}

const inside = (whole: string, part: string) => `${whole}${part}b`;
const pair =
  (op: string) =>
  ({ self, args }: Invocation) =>
    args.length === 1 ? trace.term(op, "bool", [text(self), text(args[0])]) : undefined;
search("startsWith", (whole, part) => part + whole, pair("prefix"));
search("endsWith", (whole, part) => whole + part, pair("suffix"));
search("includes", inside, pair("contains"));
search("indexOf", inside, ({ self, args }) =>
  trace.term("find", "int", [text(self), text(args[0]), index(args[1] ?? ZERO)]),
);
search("lastIndexOf", inside, ({ self, args }) =>
  args.length === 1 ? trace.term("rfind", "int", [text(self), text(args[0])]) : undefined,
);

/** Whether a pattern is found in a text. */
function matching(pattern: RegExp, subject: Box, isFound: boolean): Sym | undefined {
  if (typeof subject.value !== "string") return undefined;
  const source = re2(pattern.source, pattern.flags);
  const hint: Hint = { kind: "pattern", var: subject.sym?.input, from: scalar(subject.value), text: source };
  return {
    term: trace.term("matches", "bool", [subject.sym?.term], source),
    flips: isFound ? [...trace.swap(subject, "!"), hint] : [hint],
  };
}

/** Makes a decision of whether a pattern is found, where the result is more than that answer. */
function decideMatch(site: number, pattern: unknown, subject: Box, isFound: boolean): Sym | undefined {
  const sym = pattern instanceof RegExp ? matching(pattern, subject, isFound) : undefined;
  trace.branch(site, sym?.term, isFound);
  for (const hint of sym?.flips ?? []) trace.hint(site + Number(!isFound), hint);
  return sym && { flips: sym.flips };
}

/** Gives the groups of a match the terms of the places where their texts stand. */
function followGroups(match: RegExpExecArray | null, subject: Box): void {
  if (match?.index === undefined || !isSymbolic(subject)) return;
  let from = match.index;
  for (const [i, group] of match.entries()) {
    const at = group ? subject.value.indexOf(group, from) : -1;
    if (at < 0) continue;
    if (i > 0) from = at + group.length;
    trace.store(match, i, {
      value: group,
      sym: { term: slice(subject, trace.constant(at), trace.constant(at + group.length)) },
    });
  }
}

model(RegExp.prototype, "test", ({ self, args, result }) => matching(self.value, args[0] ?? NOTHING, result));
model(RegExp.prototype, "exec", ({ site, self, args: [subject = NOTHING], result }) => {
  followGroups(result, subject);
  return decideMatch(site, self.value, subject, result !== null);
});
model(strings, "match", ({ site, self, args, result }) => {
  followGroups(result, self);
  return decideMatch(site, args[0]?.value, self, result !== null);
});
model(strings, "search", ({ site, self, args, result }) =>
  decideMatch(site, args[0]?.value, self, result >= 0),
);
model(strings, "replace replaceAll", ({ site, self, args: [from = NOTHING, to], result }) => {
  const pattern = typeof from.value === "string" ? new RegExp(from.value.replace(/\W/g, "\\$&")) : from.value;
  if (!(pattern instanceof RegExp) || typeof self.value !== "string") return undefined;
  decideMatch(site, pattern, self, self.value.search(pattern) >= 0);
  const removed =
    to?.value === "" && pattern.flags === "g" && /^(\[[^\]]+\]|\\[dDsSwW]|[ ,_-])\+?$/.exec(pattern.source);
  if (removed)
    return {
      term: trace.term("without", "str", [self.sym?.term], re2(removed[1].replace(/^[^[].*/, "[$&]"), "")),
    };
  return result === self.value ? { term: self.sym?.term } : undefined;
});
model(strings, "split", ({ site, self, args: [by = NOTHING], result }) => {
  if (typeof by.value !== "string") return void decideMatch(site, by.value, self, result.length > 1);
  if (by.value !== "")
    for (const hint of trace.swap(self, inside(self.value, by.value))) trace.hint(site + TRUE, hint);
  if (by.value !== "") trace.splits.set(by.value, self);
  if (!isSymbolic(self) || result.length > 40) return undefined;
  const count =
    by.value === ""
      ? length(self)
      : arithmetic("add", trace.term("count", "int", [text(self), text(by)]), trace.constant(1));
  trace.shadow(result).measure = { value: result.length, sym: { term: count } };
  let from = trace.constant(0);
  for (const [i, value] of result.entries()) {
    const next =
      by.value === "" ? trace.constant(i + 1) : trace.term("find", "int", [text(self), text(by), from]);
    const to = i === result.length - 1 && by.value !== "" ? length(self) : next;
    trace.store(result, i, { value, sym: { term: slice(self, from, to) } });
    from = by.value === "" ? to : arithmetic("add", to, trace.constant(by.value.length));
  }
  return undefined;
});
