// Spells JavaScript's regular expressions for Go.

const ESCAPES =
  /\\(?:u\{([\da-f]+)\}|u([\da-f]{4})|k<\w+>|(.))|\[\^\]|\(\?<?[=!](?:\\.|\[(?:\\.|[^\]])*\]|\([^()]*\)|[^()])*\)/gis;

/**
 * Returns a pattern in RE2 syntax. Lookarounds and back references, which RE2 lacks, are left out: the
 * result may then match more than the original, and only the real run decides.
 */
export function re2(source: string, flags: string): string {
  const pattern = source.replace(ESCAPES, (all, braced?: string, short?: string, letter?: string) => {
    const code = braced ?? short;
    if (code) return `\\x{${code}}`;
    if (all === "[^]") return "[\\s\\S]";
    if (letter === undefined || /[1-9]/.test(letter)) return "";
    if (letter === "0") return "\\x00";
    return /[dDwWsSbBfnrtvxpP!-/:-@[-`{-~]/.test(letter) ? all : letter;
  });
  // A limit that is there to stop runaway matching would only make the solver's automaton huge.
  const loose = pattern.replace(/\{([01]),(\d+)\}/g, (all, least, most) => (most > 32 ? "*+"[least] : all));
  const modes = flags.replace(/[^ims]/g, "");
  return (modes ? `(?${modes})` : "") + (flags.includes("y") ? `^(?:${loose})` : loose);
}
