// Tells whether a run has changed the variables of a module. It runs after every case, so it compares
// references and spells nothing.

const DEEPEST = 5;
const MOST_PARTS = 5000;

function partsOf(value: object): unknown[] {
  if (value instanceof Map) return [...value.keys(), ...value.values()];
  if (value instanceof Set || Array.isArray(value)) return [...value];
  if (value instanceof RegExp) return [value.lastIndex];
  if (value instanceof Date) return [value.getTime()];
  if (ArrayBuffer.isView(value))
    return [...new Uint8Array(value.buffer, value.byteOffset, Math.min(value.byteLength, 64))];
  // A getter could run the module's code.
  return Object.keys(value).flatMap((key) => [key, Object.getOwnPropertyDescriptor(value, key)?.value]);
}

/** Lists some values and all that they hold, the nearest first. */
export function snapshot(roots: unknown[]): unknown[] {
  const all = [...roots];
  for (let [depth, at] = [0, 0]; depth < DEEPEST; depth++) {
    for (const end = all.length; at < end && all.length < MOST_PARTS; at++) {
      const value = all[at];
      if (value === null || (typeof value !== "object" && (typeof value !== "function" || depth > 0)))
        continue;
      const parts = partsOf(value);
      all.push(parts.length, ...parts.slice(0, MOST_PARTS));
    }
  }
  return all;
}

export const isSame = (a: unknown[], b: unknown[]) =>
  a.length === b.length && a.every((x, i) => Object.is(x, b[i]));
