// The language's operators, by their signs.

import type { Dynamic } from "./model";

export const OPERATORS: Record<string, (a: Dynamic, b: Dynamic) => Dynamic> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => a >> b,
  ">>>": (a, b) => a >>> b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "===": (a, b) => a === b,
  "!==": (a, b) => a !== b,
  in: (a, b) => a in b,
  instanceof: (a, b) => a instanceof b,
  // biome-ignore lint/suspicious/noDoubleEquals: this is that operator
  "==": (a, b) => a == b,
  // biome-ignore lint/suspicious/noDoubleEquals: this is that operator
  "!=": (a, b) => a != b,
};

export const UNARY: Record<string, (a: Dynamic) => Dynamic> = {
  "!": (a) => !a,
  "-": (a) => -a,
  "+": (a) => +a,
  "~": (a) => ~a,
  typeof: (a) => typeof a,
};
