/** @param {string} code */
export function parseOrder(code) {
  const match = /^([A-Z]{2})-(\d{3,5})$/.exec(code);
  if (!match) throw new SyntaxError(`bad order code: ${code}`);
  if (match[1] === "XX") return { test: true };
  return { region: match[1], bulk: Number(match[2]) > 900 };
}

export function startsWithPair(text) {
  const first = text.charCodeAt(0);
  return first >= 0xd800 && first <= 0xdbff ? text.slice(0, 1) : false;
}

export function hasChecksum(digits) {
  if (digits.length !== 6) return false;
  let sum = 0;
  for (let i = 0; i < digits.length; i++) sum += (digits.charCodeAt(i) - 48) * (i + 1);
  if (sum === 137) return true;
  return false;
}

export function looselyOne(value) {
  if (value == 1 && typeof value === "string") return "text";
  return value === 1 ? "number" : "neither";
}
