// Records the test's own HTTP calls, and gives them a traceparent.

import { subscribe } from "node:diagnostics_channel";
import { errorMonitor } from "node:events";
import http from "node:http";
import { current } from "./attempt";
import { isAllowed, traceparent } from "./origins";
import { guarded, now, randomHex, safely } from "./spool";
import { cap } from "./values";

interface Outcome {
  status?: number;
  error?: string;
}

/** The requests under way, each with the function that records it. */
const calls = new WeakMap<object, (outcome: Outcome) => void>();

/** setHeader is missing when the request has a traceparent of its own, which must stay. */
function begin(request: object, method: string, url: string, setHeader?: (value: string) => void): void {
  const attempt = current();
  if (!attempt) return;
  const [start, id] = [now(), randomHex(8)];
  if (setHeader && isAllowed(url)) setHeader(traceparent(attempt.id, id));
  const finish = (outcome: Outcome = {}) => {
    if (!attempt.unanswered.delete(finish)) return;
    const event = { type: "network:request", id, method, url: cap(url), duration_ms: now() - start };
    attempt.add({ ...event, ...outcome }, start);
  };
  attempt.unanswered.add(finish);
  calls.set(request, finish);
}

function failed(request: object, error: NodeJS.ErrnoException): void {
  calls.get(request)?.({ error: cap(error.message || error.code || "failed") });
}

function listen<T>(channel: string, listener: (message: T) => void): void {
  subscribe(channel, guarded(listener) as (message: unknown) => void);
}

interface Answered {
  request: object;
  response: { statusCode: number };
}

const answered = ({ request, response }: Answered) => calls.get(request)?.({ status: response.statusCode });

interface UndiciRequest {
  origin: string | URL;
  method: string;
  path: string;
  headers: string | string[];
  upgrade?: string | null;
  addHeader(name: string, value: string): void;
}

function watchFetch(): void {
  listen("undici:request:create", ({ request }: { request: UndiciRequest }) => {
    if (request.upgrade || request.method === "CONNECT") return;
    const { headers, path } = request;
    const hasOwn = /^traceparent\b/im.test(Array.isArray(headers) ? headers.join("\n") : headers);
    const url = path.startsWith("/") ? new URL(request.origin).origin + path : path;
    begin(
      request,
      request.method,
      url,
      hasOwn ? undefined : (value) => request.addHeader("traceparent", value),
    );
  });
  listen("undici:request:headers", answered);
  listen("undici:request:error", ({ request, error }: { request: object; error: Error }) =>
    failed(request, error),
  );
}

function sending(request: http.ClientRequest): void {
  if (request.headersSent || request.hasHeader("upgrade") || request.method === "CONNECT") return;
  // A request to a proxy has the whole address as its path.
  const { path, protocol } = request;
  const url = path.startsWith("/")
    ? `${protocol}//${request.getHeader("host") ?? request.host}${path}`
    : path;
  const setHeader = (value: string) => void request.setHeader("traceparent", value);
  begin(request, request.method, url, request.hasHeader("traceparent") ? undefined : setHeader);
  request.once(errorMonitor, guarded(failed.bind(null, request)));
}

/** Node 20 announces a request only once its headers are fixed, so this takes the step that fixes them. */
function watchNodeHTTP(): void {
  const prototype = http.ClientRequest.prototype as http.ClientRequest & { _implicitHeader(): void };
  const original = prototype._implicitHeader;
  prototype._implicitHeader = function () {
    safely(() => sending(this));
    original.call(this);
  };
  listen("http.client.response.finish", answered);
}

let watching = false;

export function watchHTTP(): void {
  if (watching) return;
  watching = true;
  watchFetch();
  watchNodeHTTP();
}
