// What the scripts of both formats may need. See jstest/library.go for how these are printed.

/** Escapes braces too, which would otherwise be read as a variable. */
export function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1).replace(/\{/g, '\\u007b');
}

export function asJson(value: unknown): string {
  const strings = /"(?:[^"\\]|\\.)*"/g;
  return JSON.stringify(value).replace(strings, (text) => text.replace(/\{/g, '\\u007b'));
}

export function withoutBraces(address: string): string {
  return address.replace(/[{}]/g, encodeURIComponent);
}
