// Adds traceparent to a Chromium's requests through the DevTools protocol. Playwright's own ways change
// the page: extraHTTPHeaders breaks valid cross-origin calls, and a route turns off the cache and CORS.

import { current } from "./attempt";
import { isAllowed, propagating, traceparent, wildcards } from "./origins";
import { now, randomHex, safely, write } from "./spool";
import { cap } from "./values";

export interface Paused {
  requestId: string;
  request: { url: string; method: string; headers: Record<string, string> };
}

type Send = (method: "Fetch.enable" | "Fetch.continueRequest", params: object) => Promise<unknown>;

function headersFor({ url, method, headers }: Paused["request"]): object[] | undefined {
  const attempt = current();
  const entries = Object.entries(headers).map(([name, value]) => ({ name, value }));
  if (!attempt || !isAllowed(url) || entries.some(({ name }) => /^traceparent$/i.test(name)))
    return undefined;
  const span = randomHex(8);
  write({ kind: "span", id: attempt.id, at: now(), event: { id: span, method, url: cap(url) } });
  return [...entries, { name: "traceparent", value: traceparent(attempt.id, span) }];
}

/** Works on the browser's own session, which sees popups, frames and workers from their first request. */
export class Interceptor {
  private patterns = "";

  constructor(private readonly send: Send) {}

  /** Call it again when an origin has been allowed. */
  async update(): Promise<void> {
    const wanted = wildcards();
    if (!propagating || this.patterns === wanted.join(" ")) return;
    this.patterns = wanted.join(" ");
    await this.send("Fetch.enable", { patterns: wanted.map((urlPattern) => ({ urlPattern })) });
  }

  paused({ requestId, request }: Paused): void {
    const resume = (headers?: object[]) => this.send("Fetch.continueRequest", { requestId, headers });
    // Chromium refuses some headers that it sent itself, and the request must go on even so.
    resume(safely(() => headersFor(request)))
      .catch(() => resume())
      .catch(() => {});
  }
}
