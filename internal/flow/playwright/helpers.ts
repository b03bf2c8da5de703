// What generated Playwright tests may need. See ../jstest/library.go for how these are printed.

import { appendFileSync, readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import {
  type APIRequestContext,
  type BrowserContext,
  type Dialog,
  type Download,
  expect,
  type Locator,
  type Page,
  type Request,
  type Response,
  selectors,
  test,
} from '@playwright/test';
import {
  type Answer,
  answerTo,
  asText,
  type Exchange,
  expectShape,
  expectThat,
  type FrameCheck,
  fail,
  isMatch,
  present,
  type Relation,
  type RequestLog,
  requestLog,
  type Sent,
  type Shape,
  type SocketLog,
  type SocketOptions,
  socketLog,
} from '../jstest/helpers';

export type SendOptions = Parameters<APIRequestContext['fetch']>[1];

export type ResponseOptions = { status?: number; shape?: Shape; skip?: number; timeout?: number };

export type Attempt<T> = () => T | Promise<T>;

export type KeptBody = Sent & { body: string; taken?: boolean };

export type Filter = (request: Sent) => boolean;

export type PageListener = (page: Page) => void;

export type DialogAnswer = { accept: boolean; text?: string };

export type Upload = { name: string; mimeType: string; buffer: Buffer };

export type FormEntry = [string, string | Upload];

export type TabStorage = Record<string, string>;

export function env(name: string): string {
  return process.env[name] ?? fail(`Set the environment variable ${name}`);
}

export function serverOf(variable: string, otherwise?: string): string {
  const address = process.env[variable] || otherwise;
  return address?.replace(/\/$/, '') || fail(`Set ${variable} to the server's address`);
}

/** Finds a file from the folder of this test. */
export function pathOf(file: string): string {
  return resolve(dirname(test.info().file), file);
}

/** Closes a context and returns its state. That leaves out sessionStorage, which goes into `tab`. */
export async function takeSession(context: BrowserContext, tab: TabStorage) {
  const read = () => ({ [location.origin]: JSON.stringify({ ...sessionStorage }) });
  Object.assign(tab, await context.pages()[0]?.evaluate(read));
  const state = await context.storageState({ indexedDB: true });
  await context.close();
  return state;
}

/** Fills the sessionStorage of the tab's first page. */
export async function restoreTabStorage(page: Page, tab: TabStorage) {
  const restore = (it: TabStorage) => {
    const items = it[location.origin];
    if (!items || document.referrer || history.length > 2 || sessionStorage.length > 0) return;
    Object.assign(sessionStorage, JSON.parse(items));
  };
  await page.addInitScript(restore, tab);
}

export function useTestIdAttribute(name: string) {
  selectors.setTestIdAttribute(name);
}

export function pause(ms: number) {
  return new Promise((done) => setTimeout(done, ms));
}

/** Tries until nothing is thrown. */
export async function eventually<T>(attempt: Attempt<T>, timeout = 10_000, what?: string) {
  const results: T[] = [];
  const keep = async () => results.push(await attempt());
  await expect(keep, what).toPass({ timeout, intervals: [20, 50, 100] });
  return results[0] as T;
}

export async function expectSoon(
  what: string,
  read: Attempt<unknown>,
  relation: Relation,
  expected?: unknown,
  timeout?: number,
) {
  const check = async () => expectThat(what, await read(), relation, expected);
  await eventually(check, timeout, what);
}

export function eachPage(context: BrowserContext, listener: PageListener) {
  context.pages().forEach(listener);
  context.on('page', listener);
}

/** Logs requests, and the content of the answers to those that fit `keep`. */
export async function watchNetwork(context: BrowserContext, keep: string[] = []) {
  const log = requestLog();
  const open = new Map<Request, Exchange>();
  const bodies: KeptBody[] = [];
  const isKept = (it: Sent) => keep.some((match) => isMatch(it, match));
  context.on('request', (request) => {
    const isFetch = ['fetch', 'xhr'].includes(request.resourceType());
    const exchange = { ...sentAs(request.method(), request.url(), request.postData()), isFetch };
    log.add(exchange);
    open.set(request, exchange);
  });
  context.on('requestfailed', (request) => {
    const exchange = open.get(request);
    if (exchange) exchange.failure = request.failure()?.errorText;
  });
  context.on('response', async (response) => {
    const exchange = open.get(response.request());
    if (!exchange) return;
    open.delete(response.request());
    const answer = answerTo(exchange, response.status());
    const loaded = pageLoad(context, response).catch(() => {});
    if (isKept(exchange)) {
      const same = bodies.filter((it) => !it.taken && it.url === answer.url);
      const kept = same.find((it) => it.sent === answer.sent) ?? same[0];
      if (kept) kept.taken = true;
      answer.body = kept?.body ?? (await response.text().catch(() => ''));
      answer.headers = await response.allHeaders().catch(() => response.headers());
    }
    await loaded;
    exchange.answer = answer;
  });
  await keepBodies(context, bodies, isKept); // only with keepBodies
  return log;
}

export function sentAs(method: string, url: string, body?: string | null): Sent {
  return { method, url, sent: body ?? '', began: Date.now() };
}

/** Chromium drops a body when the page leaves or does not read it, so it is read on its way in. */
export async function keepBodies(context: BrowserContext, bodies: KeptBody[], isKept: Filter) {
  const watch = async (page: Page) => {
    const cdp = await context.newCDPSession(page);
    cdp.on('Fetch.requestPaused', async ({ requestId, request, responseHeaders }) => {
      const sent = { ...sentAs(request.method, request.url, request.postData), isFetch: true };
      const isStream = responseHeaders?.some((it) => it.value.startsWith('text/event-stream'));
      if (isKept(sent) && !isStream) {
        const got = await cdp.send('Fetch.getResponseBody', { requestId }).catch(() => null);
        const encoding = got?.base64Encoded ? 'base64' : 'utf8';
        if (got) bodies.push({ ...sent, body: Buffer.from(got.body, encoding).toString() });
      }
      await cdp.send('Fetch.continueRequest', { requestId }).catch(() => {});
    });
    await cdp.send('Fetch.enable', {
      patterns: [
        { resourceType: 'XHR', requestStage: 'Response' },
        { resourceType: 'Fetch', requestStage: 'Response' },
      ],
    });
  };
  const tryToWatch = (page: Page) => watch(page).catch(() => {}); // other browsers have no CDP
  context.on('page', tryToWatch);
  await Promise.all(context.pages().map(tryToWatch));
}

/** Waits until the page that a response brings, if any, has run its scripts. */
export async function pageLoad(context: BrowserContext, response: Response) {
  const isRedirect = response.status() >= 300 && response.status() < 400;
  const isPage = response.headers()['content-type']?.includes('html');
  if (!response.request().isNavigationRequest()) return;
  if (!isRedirect && !isPage) return;
  const limit = { timeout: 5000 };
  try {
    const frame = response.frame();
    return frame.parentFrame() ?? frame.page().waitForEvent('load', limit);
  } catch {
    // A new tab has no frame yet.
    const tab = await context.waitForEvent('page', limit);
    return tab.waitForLoadState('load', limit);
  }
}

export async function expectResponse(
  network: RequestLog,
  match: string,
  want: ResponseOptions = {},
) {
  const answer = await eventually(() => network.next(match, want.skip), want.timeout);
  if (want.status) expectStatus(answer, want.status);
  if (want.shape) expectShape(answer, want.shape); // only with expectShape
  return answer;
}

/** A 304 passes for a 200, since that depends on the cache. */
export function expectStatus(answer: Answer, status: number) {
  const seen = answer.status === 304 && status === 200 ? 200 : answer.status;
  expect(seen, `the status of ${answer.name}`).toBe(status);
}

export async function send(
  api: APIRequestContext,
  method: string,
  url: string,
  options: SendOptions = {},
): Promise<Answer> {
  const began = Date.now();
  const response = await api.fetch(url, { method, ...options });
  const data = options.data ?? options.form ?? options.multipart ?? '';
  const exchange = {
    method,
    url: new URL(url, response.url()).href,
    sent: Buffer.isBuffer(data) ? data.toString() : asText(data),
    began,
  };
  const answer = answerTo(exchange, response.status());
  return {
    ...answer,
    headers: response.headers(),
    body: await response.text(),
  };
}

export function uploadOf(path: string, mimeType = 'application/octet-stream'): Upload {
  return { name: basename(path), mimeType, buffer: readFileSync(path) };
}

export function formData(entries: FormEntry[]) {
  const form = new FormData();
  for (const [name, value] of entries) {
    if (typeof value === 'string') form.append(name, value);
    else {
      const bytes = new Uint8Array(value.buffer);
      form.append(name, new File([bytes], value.name, { type: value.mimeType }));
    }
  }
  return form;
}

/** The result waits for the page's pending timers of up to a second. */
export async function watchTimers(context: BrowserContext) {
  await context.addInitScript(() => {
    const start = window.setTimeout;
    let due = 0;
    window.setTimeout = new Proxy(start, {
      apply(target, self, args) {
        const ms = Number(args[1]);
        if (ms <= 1000) due = Math.max(due, performance.now() + ms);
        return Reflect.apply(target, self, args);
      },
    });
    const timersDone = () => new Promise((done) => start(done, due - performance.now()));
    Reflect.set(window, 'timersDone', timersDone);
  });
  return (page: Page) => page.evaluate('window.timersDone?.()').catch(() => {});
}

export function watchSockets(context: BrowserContext) {
  const log = socketLog();
  eachPage(context, (page) =>
    page.on('websocket', (socket) => {
      const url = socket.url();
      const first = { kind: 'connecting', url };
      // A socket is announced before its handshake, and a refusal soon after.
      const settle = (kind: string) => {
        if (first.kind === 'connecting') first.kind = kind;
      };
      const add = (kind: string, payload = '') => {
        settle('opened');
        log.add({ kind, url, payload });
      };
      log.add(first);
      setTimeout(settle, 1000, 'opened');
      socket.on('socketerror', () => settle('refused'));
      socket.on('framesent', (frame) => add('sent', `${frame.payload}`));
      socket.on('framereceived', (frame) => add('received', `${frame.payload}`));
      socket.on('close', () => add('closed'));
    }),
  );
  return log;
}

export async function expectSocket(
  sockets: SocketLog,
  kind: string,
  path: string,
  options: SocketOptions = {},
  check?: FrameCheck,
) {
  await eventually(() => sockets.find(kind, path, options, check), options.timeout);
}

/** Collects console lines of these levels. Uncaught exceptions are errors. */
export function watchConsole(context: BrowserContext, levels: string[], allowed: RegExp[] = []) {
  const lines: string[] = [];
  let busy = 0;
  let lastActive = 0;
  const add = (line: string, ...others: string[]) => {
    const isAllowed = (text: string) => allowed.some((it) => it.test(text));
    const [first = ''] = line.split('\n');
    if (![line, ...others].some(isAllowed) && !lines.includes(first)) lines.push(first);
  };
  const count = (change: number) => (request: Request) => {
    if (request.resourceType() === 'eventsource') return;
    busy += change;
    lastActive = Date.now();
  };
  context.on('request', count(1));
  context.on('requestfinished', count(-1));
  context.on('requestfailed', count(-1));
  context.on('console', (line) => {
    const { url } = line.location();
    if (!levels.includes(line.type()) || url.endsWith('/favicon.ico')) return;
    add(`${line.text()} (${url})`, line.text(), url);
  });
  eachPage(context, (page) =>
    page.on('pageerror', ({ name, message, stack }) => {
      const url = /\w+:\/\/\S+?(?=:\d+:\d+)/.exec(stack ?? '')?.[0] ?? message;
      const text = name ? `${name}: ${message}` : message;
      if (levels.includes('error')) add(`Uncaught ${text}`, text, message, url);
    }),
  );
  return {
    /** An error may follow the last step, so the page first gets to be idle. */
    async expectNone() {
      const began = Date.now();
      const isIdle = () => busy <= 0 && Date.now() - Math.max(began, lastActive) > 500;
      const isOver = () => isIdle() || lines.length > 0 || Date.now() - began > 2000;
      await expect.poll(isOver, { intervals: [100], timeout: 0 }).toBe(true);
      expect(lines, `the console's ${levels.join('s and ')}s`).toEqual([]);
    },
  };
}

/** Answers the next dialogs. The result waits for their messages. */
export function answerDialogs(context: BrowserContext, answers: DialogAnswer[]) {
  const messages: string[] = [];
  const listener = async (dialog: Dialog) => {
    const answer = answers[messages.length];
    if (messages.push(dialog.message()) === answers.length) context.off('dialog', listener);
    await (answer?.accept ? dialog.accept(answer.text ?? dialog.defaultValue()) : dialog.dismiss());
  };
  context.on('dialog', listener);
  return async (timeout?: number) => {
    const what = 'the number of dialogs';
    await expectSoon(what, () => messages.length, 'equals', answers.length, timeout);
    return messages;
  };
}

export function watchDownloads(context: BrowserContext) {
  const all: Download[] = [];
  let start = 0;
  eachPage(context, (page) => page.on('download', (it) => all.push(it)));
  const last = (among: Download[]) => present(among[among.length - 1], 'download');
  return {
    /** Makes next() pass over the downloads so far. */
    mark() {
      start = all.length;
    },
    next: () => last(all.slice(start)),
    latest: () => last(all),
  };
}

export async function contentOf(file: string | Download) {
  return readFileSync(typeof file === 'string' ? file : await file.path(), 'utf8');
}

/** Returns the first of the locators that finds something, once one does. */
export async function firstFound(locators: Locator[], timeout?: number) {
  const pick = async () => {
    for (const locator of locators) if (await locator.count()) return locator;
    return fail(`Found none of: ${locators.join(', ')}`);
  };
  if (timeout === 0) return pick().catch(() => locators[0] as Locator);
  return eventually(pick, timeout);
}

export async function textOf(locator: Locator) {
  const texts = await locator.allTextContents();
  if (texts.length !== 1) fail(`Expected one ${locator}, but found ${texts.length}`);
  return texts.join('').replace(/\s+/g, ' ').trim();
}

export async function typeAtEnd(field: Locator, text: string, timeout?: number) {
  await field.focus({ timeout });
  await field.evaluate((element) => {
    const input = element as HTMLInputElement;
    if (typeof input.selectionStart === 'number') {
      input.setSelectionRange(input.value.length, input.value.length);
    } else getSelection()?.modify('move', 'forward', 'documentboundary');
  });
  await field.page().keyboard.type(text);
}

/** Fills, selects or ticks, as the kind of field asks. */
export async function setField(field: Locator, value: string, timeout?: number) {
  await field.first().waitFor({ timeout });
  const type = await field.first().evaluate((it) => (it as HTMLInputElement).type);
  const isOn = !/^(false|no|off|0|)$/i.test(value);
  const choice = field.and(field.page().locator(`[value=${JSON.stringify(value)}]`));
  if (type?.startsWith('select')) await field.selectOption(value, { timeout });
  else if (type !== 'radio' && type !== 'checkbox') await field.fill(value, { timeout });
  else if ((await field.count()) > 1) await choice.check({ timeout });
  else await field.setChecked(isOn, { timeout });
}

export async function storedValue(page: Page, storage: string, key: string) {
  const read = (it: string[]) => Reflect.get(window, `${it[0]}`).getItem(it[1]);
  return (await page.evaluate(read, [storage, key])) ?? undefined;
}

export async function cookieValue(jar: BrowserContext | APIRequestContext, name: string) {
  const cookies = 'newPage' in jar ? await jar.cookies() : (await jar.storageState()).cookies;
  return cookies.find((cookie) => cookie.name === name)?.value;
}

/** Columns arrive as PostgreSQL prints them, but for true and false. */
export async function runQuery(sql: string, values: unknown[] = []) {
  const { Client } = await import('pg');
  const client = new Client({ connectionString: env('DATABASE_URL') });
  const getTypeParser = (type: number) => (text: string) =>
    type === 16 ? `${text === 't'}` : text;
  await client.connect();
  try {
    return (await client.query({ text: sql, values, types: { getTypeParser } })).rows;
  } finally {
    await client.end();
  }
}

/** Reads a column of the first row; * is the first column. */
export async function queryValue(column: string, sql: string, values: unknown[] = []) {
  const [first] = await runQuery(sql, values);
  const found = present(first, `row for ${sql}`);
  return column === '*' ? Object.values(found)[0] : found[column];
}

export async function queryCount(sql: string, values: unknown[] = []) {
  return (await runQuery(sql, values)).length;
}

/** Lets a check fail without ending the test, and notes what it saw. */
export async function soft(tag: string, observe: Attempt<unknown>, check: Attempt<unknown>) {
  let failure = '';
  try {
    await check();
  } catch (error) {
    failure = (error as Error).message;
  }
  const seen = await Promise.resolve()
    .then(observe)
    .catch(() => null);
  appendFileSync(env('TESTWRIGHT_OUTCOMES'), `${JSON.stringify({ tag, failure, seen })}\n`);
}
