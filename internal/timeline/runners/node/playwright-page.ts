// What happens in a browser context: requests, page loads, console lines, and the page at a failure.

import { setTimeout as realTimeout } from "node:timers";
import type { BrowserContext, Page, Request, Response, WebSocket } from "@playwright/test";
import { type Attempt, current, type Event } from "./attempt";
import { nested } from "./heal-chain";
import { guarded, now, randomHex, write } from "./spool";
import { cap, framesOf, maxText } from "./values";

const setTimer = realTimeout;

/** A page that hangs must not hang the report of it. */
export function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    setTimer(() => resolve(undefined), milliseconds).unref();
    work.then(resolve, () => resolve(undefined));
  });
}

/** Keeps the adapter's own calls out of the user's reports and traces, where Playwright has the means. */
export function unlisted<T>(owner: object, work: () => Promise<T>): Promise<T> {
  const wrap = Reflect.get(owner, "_wrapApiCall");
  return typeof wrap === "function" ? wrap.call(owner, work, { internal: true }) : work();
}

const contexts = new Set<BrowserContext>();
const tabs = new WeakMap<Page, number>();
const requests = new WeakMap<Request, { attempt: Attempt; finish: (outcome?: Outcome) => void }>();
const bodiesAwaited = new Set<Promise<unknown>>();

interface Outcome {
  response?: Response;
  body?: Buffer;
  error?: string;
  end?: number;
}

function bodyOf(bytes: Buffer | null | undefined, headers: Record<string, string>): object | undefined {
  if (!bytes?.length) return undefined;
  const media = { media_type: headers["content-type"]?.split(";")[0], size: bytes.length };
  if (!/json|xml|^text\/|urlencoded|graphql/.test(media.media_type ?? "")) return { ...media, binary: true };
  return { ...media, text: bytes.toString("utf8", 0, maxText), truncated: bytes.length > maxText };
}

/** Headers and bodies are kept for the application's own calls, and not for its images and scripts. */
const isCall = (request: Request) => /^(document|fetch|xhr)$/.test(request.resourceType());

function detailOf(request: Request, { response, body }: Outcome): object {
  const resource = request.resourceType();
  if (!isCall(request)) return { resource };
  const [sent, received] = [request.headers(), response?.headers()];
  const bodies = {
    request_body: bodyOf(request.postDataBuffer(), sent),
    response_body: bodyOf(body, received ?? {}),
  };
  return { resource, request_headers: sent, response_headers: received, ...bodies };
}

function tabOf(request: Request): number | undefined {
  try {
    return tabs.get(request.frame().page());
  } catch {
    return undefined; // a service worker's request has no frame
  }
}

function requested(request: Request): void {
  const attempt = current();
  if (!attempt || !request.url().startsWith("http")) return;
  const heard = now();
  const finish = (outcome: Outcome = {}) => {
    if (!attempt.unanswered.delete(finish)) return;
    // The browser's own time is better, since this process may hear of a request after the server has.
    const sent = request.timing().startTime;
    const start = sent > heard - 10_000 && sent < heard ? sent : heard;
    const event = {
      type: "network:request",
      method: request.method(),
      url: cap(request.url()),
      tab: tabOf(request),
    };
    const answer = {
      status: outcome.response?.status(),
      error: outcome.error,
      http: detailOf(request, outcome),
    };
    attempt.add({ ...event, ...answer, duration_ms: (outcome.end ?? now()) - start }, start);
  };
  attempt.unanswered.add(finish);
  requests.set(request, { attempt, finish });
}

function answered(response: Response): void {
  const [finish, end] = [requests.get(response.request())?.finish, now()];
  if (response.status() < 400 || !isCall(response.request())) {
    finish?.({ response });
    return;
  }
  requests.delete(response.request()); // its status is known, whatever becomes of its body
  const awaited = within(1000, response.body()).then(guarded((body) => finish?.({ response, body, end })));
  bodiesAwaited.add(awaited);
  void awaited.then(() => bodiesAwaited.delete(awaited));
}

/** Waits for the bodies of failed requests, which are gone once the context closes. */
export const bodiesRead = (): Promise<unknown> => Promise.all(bodiesAwaited);

const levels: Record<string, string> = { debug: "DEBUG", warning: "WARN", error: "ERROR", assert: "ERROR" };

function watchSocket(socket: WebSocket, add: (event: Event) => void): void {
  const [id, url] = [randomHex(8), cap(socket.url())];
  const frame = (type: string) =>
    guarded(({ payload }: { payload: string | Buffer }) => {
      const size = Buffer.byteLength(payload);
      const text = typeof payload === "string" ? payload.slice(0, maxText) : undefined;
      add({
        type,
        parent: id,
        url,
        payload: { size, text, binary: text === undefined, truncated: size > maxText },
      });
    });
  add({ type: "websocket:opened", id, url });
  socket.on("framesent", frame("websocket:sent"));
  socket.on("framereceived", frame("websocket:received"));
  socket.on(
    "close",
    guarded(() => add({ type: "websocket:closed", parent: id, url })),
  );
}

let pageListener: ((page: Page) => void) | undefined;

export function onEachPage(listener: typeof pageListener): void {
  pageListener = listener;
}

/** There is no listener for dialogs, because having one stops Playwright from dismissing them. */
function watchPage(page: Page, tab: number): void {
  tabs.set(page, tab);
  pageListener?.(page);
  const add = (event: Event) => current()?.add({ ...event, tab });
  const url = () => cap(page.url());
  if (tab > 0) add({ type: "tab:opened", url: url() });
  page.on(
    "websocket",
    guarded((socket) => watchSocket(socket, add)),
  );
  page.on(
    "load",
    guarded(() => add({ type: "page:load", url: url() })),
  );
  page.on(
    "framenavigated",
    guarded((frame) => frame.parentFrame() || add({ type: "page:navigated", url: url() })),
  );
  page.on(
    "pageerror",
    guarded((error) =>
      add({ type: "page:error", message: cap(error.message), stack_trace: framesOf(error.stack ?? "") }),
    ),
  );
  page.on(
    "console",
    guarded((line) => {
      const source = line.text().startsWith("Failed to load resource") ? "network" : "page";
      const text = { message: cap(line.text(), maxText), url: cap(line.location().url) };
      add({ type: "console", source, level: levels[line.type()] ?? "INFO", ...text });
    }),
  );
}

export function watchContext(context: BrowserContext): void {
  if (contexts.has(context)) return;
  contexts.add(context);
  let count = 0;
  const opened = guarded((page: Page) => watchPage(page, count++));
  context.pages().forEach(opened);
  context.on("page", opened);
  context.on("close", () => contexts.delete(context));
  context.on("request", guarded(requested));
  context.on("response", guarded(answered));
  context.on(
    "requestfailed",
    guarded((request) => requests.get(request)?.finish({ error: request.failure()?.errorText })),
  );
}

const captureLimit = 5000;

/** An outline shows what a password field holds, so without knowing those texts there is no outline. */
async function outline(page: Page): Promise<{ page_state: string; secrets: string[] }> {
  // `testwright heal` must not take these for the test's own.
  const find = (selector: string) => nested(() => page.locator(selector));
  const fields = find("input[type=password], input[autocomplete*=password]");
  const typed = await fields.evaluateAll((inputs) =>
    inputs.map((input) => (input as HTMLInputElement).value),
  );
  return {
    secrets: typed.filter(Boolean),
    page_state: cap(await find("body").ariaSnapshot(), maxText),
  };
}

/** Records the newest page, and reports whether there was one. */
export async function capture(attempt: Attempt): Promise<boolean> {
  const page = [...contexts].flatMap((context) => context.pages()).at(-1);
  if (!page) return false;
  const [image, state] = await Promise.all([
    within(captureLimit, page.screenshot({ caret: "initial", timeout: captureLimit })),
    within(captureLimit, outline(page)),
  ]);
  const failure = { url: cap(page.url()), page_state: state?.page_state };
  write({
    kind: "page",
    id: attempt.id,
    failure,
    secrets: state?.secrets,
    screenshot: image?.toString("base64"),
  });
  return true;
}
