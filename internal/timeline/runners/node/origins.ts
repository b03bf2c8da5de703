// Which addresses may be told a trace id. A third party must never get one.

const listed = new Set((process.env.TESTWRIGHT_SPOOL_ORIGINS ?? "").split(" ").filter(Boolean));
const loopback = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

export const propagating = !process.env.TESTWRIGHT_SPOOL_NO_TRACEPARENT;

function parse(address: string): URL | undefined {
  try {
    const url = new URL(address);
    return url.protocol === "http:" || url.protocol === "https:" ? url : undefined;
  } catch {
    return undefined;
  }
}

/** Adds the origin of a suite's base URL. */
export function allow(address: string | undefined): void {
  const url = address ? parse(address) : undefined;
  if (url) listed.add(url.origin);
}

export function isAllowed(address: string): boolean {
  const url = parse(address);
  return propagating && url !== undefined && (loopback.test(url.hostname) || listed.has(url.origin));
}

/** Wildcards that match every allowed address, and few others. */
export function wildcards(): string[] {
  const local = ["localhost*", "*.localhost*", "127.*", "[::1]*"].map((host) => `http*://${host}`);
  return [...local, ...[...listed].map((origin) => `${origin}/*`)];
}

/** The flags say "sampled": without that, a backend's SDK would drop the trace. */
export const traceparent = (trace: string, span: string): string => `00-${trace}-${span}-01`;
