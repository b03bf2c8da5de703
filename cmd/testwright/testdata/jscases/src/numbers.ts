export function classify(x: number): string {
  if (Number.isNaN(x)) return "not a number";
  if (Object.is(x, -0)) return "negative zero";
  if (x === 0) return "zero";
  if (!Number.isFinite(x)) return "infinite";
  return Number.isInteger(x) ? "whole" : "fraction";
}

export function compare(a: number, b: number): number {
  if (a < b) return -1;
  if (a >= b) return 1;
  return NaN;
}

export const negate = (x: number) => -x;

export function remainder(n: number): string {
  if (n % 7 === -3 && n < -100) return "truncated";
  return "other";
}

export function wraps(n: number): string {
  if (n > 0 && (n | 0) < 0) return "wrapped";
  if (n >>> 28 === 5 && (n & 0xff) === 0x2a) return "pattern";
  return "plain";
}

export function fee(amount: bigint): bigint {
  if (amount > 9007199254740993n) return amount / 1000n;
  return amount % 1000n === 777n ? 0n : 5n;
}

export function dead(n: number): string {
  if (n > 10) {
    if (n < 5) return "never";
    return "large";
  }
  return "small";
}
