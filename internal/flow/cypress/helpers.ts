// What generated Cypress tests may need. See ../jstest/library.go for how these are printed.

import {
  type Answer,
  answerTo,
  asText,
  type Exchange,
  expectThat,
  type FrameCheck,
  fail,
  holds,
  isMatch,
  type Relation,
  requestLog,
  type SocketLog,
  type SocketOptions,
  socketLog,
} from '../jstest/helpers';
import { isShown, locate, type Query, textIn, tidy } from './locate';

export type Work = () => unknown;

export type FindOptions = { or?: Query[]; timeout?: number };

export type Elements = Cypress.Chainable<JQuery>;

export type FindElements = () => Elements;

export type RequestOptions = Partial<Cypress.RequestOptions> & { url: string };

export type Upload = Cypress.FileReference | Cypress.FileReference[];

export type DialogAnswer = { accept: boolean; text?: string };

export type Print = (...parts: unknown[]) => void;

export type Point = { x?: number; y?: number };

/** The body runs in its turn, so it can use what earlier steps have saved. */
export function step(title: string, body: Work) {
  cy.log(title);
  cy.then(() => {
    body();
  });
}

export function env(name: string): string {
  return asText(Cypress.env(name) ?? fail(`Set the variable CYPRESS_${name}`));
}

export function serverOf(variable: string, otherwise?: string): string {
  const address = Cypress.env(variable) || otherwise;
  if (!address) fail(`Set CYPRESS_${variable} to the server's address`);
  return address.replace(/\/$/, '');
}

export function baseUrl() {
  return Cypress.config('baseUrl') ?? undefined;
}

/** Tries until nothing is thrown. */
export function eventually(check: Work, timeout = 10_000) {
  cy.wrap(null, { log: false, timeout }).should(() => {
    check();
  });
}

/** What the first of the queries that finds anything finds at this moment. */
export function findAll(query: Query, { or = [] }: FindOptions = {}) {
  const page = Cypress.$('html').get(0) as Element;
  const results = [query, ...or].map((it) => locate(page, it));
  return results.find((elements) => elements.length > 0) ?? [];
}

export function findShown(query: Query, options: FindOptions = {}) {
  return findAll(query, options).filter(isShown);
}

/** Waits for exactly one element, and finds it anew if the page replaces it. */
export function find(query: Query, options: FindOptions = {}): Elements {
  const { timeout = Cypress.config('defaultCommandTimeout') } = options;
  const elements = () => Cypress.$(findAll(query, options) as HTMLElement[]);
  const sought = JSON.stringify(query, (_, it) => (it?.source ? `${it}` : it));
  return cy
    .wrap({ elements }, { log: false })
    .invoke({ log: false, timeout }, 'elements')
    .should((found) => {
      expect(found.length, `the number of ${sought}`).to.equal(1);
    });
}

export function textOf(found: JQuery): string {
  if (found.length !== 1) fail(`Expected one element, not ${found.length}`);
  return tidy(found.toArray().map(textIn).join(''));
}

/** Fills, selects or ticks, as the kind of field asks. */
export function setField(query: Query, value: string, options: FindOptions = {}) {
  const isOn = !/^(false|no|off|0|)$/i.test(value);
  const isThere = () => findAll(query, options).length || fail('Found no field');
  eventually(isThere, options.timeout);
  cy.then(() => {
    const found = Cypress.$(findAll(query, options) as HTMLElement[]);
    const field = cy.wrap(found, { log: false });
    if (found.is('select')) field.select(value);
    else if (found.is(':radio, :checkbox')) {
      if (found.length > 1) field.check(value);
      else if (isOn) field.check();
      else field.uncheck();
    } else if (!value) field.clear();
    else field.clear().type(value, { parseSpecialCharSequences: false, log: false });
  });
}

/** Gives files to the input that a click would have opened a dialog for. */
export function chooseFiles(button: FindElements, files: Upload) {
  const inputs: HTMLElement[] = [];
  cy.window({ log: false }).then((win) => {
    const note = (event: Event) => {
      const target = event.composedPath()[0] as HTMLInputElement;
      if (target.type !== 'file') return;
      event.preventDefault();
      inputs.push(target);
    };
    win.addEventListener('click', note, true);
  });
  button().click();
  eventually(() => inputs[0] ?? fail('The click opened no file dialog'));
  cy.then(() => cy.wrap(inputs[0]).selectFile(files, { force: true }));
}

/** Sends the events of both kinds of dragging: the browser's, and by mouse. */
export function drag(from: FindElements, to: FindElements, start: Point = {}, end: Point = {}) {
  const dataTransfer = new DataTransfer();
  const pressed = { button: 0, buttons: 1, dataTransfer, force: true };
  const fire = (found: FindElements, at: Point, events: string) => {
    for (const name of events.split(' ')) found().trigger(name, { ...pressed, ...at });
  };
  from().then((found) => {
    if (found.closest('[draggable=true], a[href], img').length) {
      fire(from, start, 'dragstart');
      fire(to, end, 'dragenter dragover drop');
      cy.then(() => found.get(0)?.dispatchEvent(new DragEvent('dragend', { bubbles: true })));
    } else {
      fire(from, start, 'pointerdown mousedown');
      fire(to, end, 'pointermove mousemove pointermove mousemove');
      fire(to, end, 'pointerup mouseup');
    }
  });
}

export function bodyText(body: unknown): string {
  const isBytes = Object.prototype.toString.call(body).includes('ArrayBuffer');
  if (isBytes) return new TextDecoder().decode(body as ArrayBuffer);
  return asText(body ?? '');
}

export function headersOf(headers: Record<string, unknown>) {
  const join = (value: unknown) => [value].flat().join('\n');
  return Cypress._.mapValues(headers, join);
}

/** Logs requests, and the answers to those that fit `keep`. */
export function watchNetwork(keep: string[]) {
  const log = requestLog();
  cy.intercept({ url: /./ }, (request) => {
    const exchange: Exchange = {
      method: request.method,
      url: request.url,
      sent: bodyText(request.body),
      isFetch: ['fetch', 'xhr'].includes(request.resourceType),
      began: Date.now(),
    };
    log.add(exchange);
    if (!keep.some((match) => isMatch(exchange, match))) return;
    // An answer from the cache would have no body to check.
    delete request.headers['if-none-match'];
    delete request.headers['if-modified-since'];
    request.on('response', ({ statusCode, headers, body }) => {
      const content = { headers: headersOf(headers), body: bodyText(body) };
      exchange.answer = { ...answerTo(exchange, statusCode), ...content };
    });
  });
  return log;
}

export function expectStatus(answer: Answer, status: number) {
  const seen = answer.status === 304 && status === 200 ? 200 : answer.status;
  expect(seen, `the status of ${answer.name}`).to.equal(status);
}

export function send(options: RequestOptions) {
  const { method = 'GET', url, body } = options;
  return cy.request({ ...options, failOnStatusCode: false }).then((response) => {
    const began = Date.now() - response.duration;
    const whole = url.startsWith('/') ? `${baseUrl()}`.replace(/\/$/, '') + url : url;
    const request = { method, url: whole, sent: bodyText(body), began };
    const headers = headersOf(response.headers);
    return {
      ...answerTo(request, response.status),
      headers,
      body: bodyText(response.body),
    };
  });
}

export function watchSockets() {
  const log = socketLog();
  cy.on('window:before:load', (win) => {
    const text = (data: unknown) => (typeof data === 'string' ? data : '');
    win.WebSocket = class extends win.WebSocket {
      constructor(address: string | URL, protocols?: string | string[]) {
        super(address, protocols);
        const add = (kind: string, data?: unknown) =>
          log.add({ kind, url: this.url, payload: text(data) });
        const transmit = this.send.bind(this);
        this.send = (data) => {
          add('sent', data);
          transmit(data);
        };
        this.addEventListener('open', () => add('opened'));
        this.addEventListener('message', ({ data }) => add('received', data));
        this.addEventListener('close', () => add('closed'));
      }
    };
  });
  return log;
}

export function expectSocket(
  sockets: SocketLog,
  kind: string,
  path: string,
  options: SocketOptions = {},
  check?: FrameCheck,
) {
  eventually(() => sockets.find(kind, path, options, check), options.timeout);
}

/** Collects console lines of these levels. Uncaught exceptions are errors. */
export function watchConsole(levels: string[], allowed: RegExp[] = []) {
  const lines: string[] = [];
  const add = (level: string, line: string, ...others: string[]) => {
    const isAllowed = (text: string) => allowed.some((it) => it.test(text));
    if (levels.includes(level) && ![line, ...others].some(isAllowed)) lines.push(line);
  };
  cy.on('window:before:load', ({ console }) => {
    const watch = (level: string, print: Print) => {
      return (...parts: unknown[]) => {
        add(level, parts.map(String).join(' '));
        print(...parts);
      };
    };
    console.error = watch('error', console.error);
    console.warn = watch('warning', console.warn);
  });
  cy.on('uncaught:exception', ({ name, message }) => {
    // Cypress quotes the page's own message inside its advice.
    const own = /^ *> (.*)/m.exec(message)?.[1] ?? message;
    add('error', `Uncaught ${name}: ${own}`, `${name}: ${own}`, own);
    return false;
  });
  return {
    /** An error may follow the last step, so the page first gets a moment. */
    expectNone() {
      const end = Date.now() + 500;
      eventually(() => Date.now() > end || fail('The page is not yet idle'));
      cy.then(() => {
        expect(lines, `the console's ${levels.join('s and ')}s`).to.eql([]);
      });
    },
  };
}

/** A dialog that has no answer waiting is dismissed. */
export function watchDialogs() {
  let answers: DialogAnswer[] = [];
  const messages: string[] = [];
  const answer = (message = '') => answers[messages.push(message) - 1];
  cy.on('window:alert', (message) => void answer(message));
  cy.on('window:confirm', (message) => answer(message)?.accept ?? false);
  cy.on('window:before:load', (win) => {
    win.prompt = (message, offered = '') => {
      const { accept = false, text = offered } = answer(message) ?? {};
      return accept ? text : null;
    };
  });
  return {
    messages,
    answer(next: DialogAnswer[]) {
      answers = next;
      messages.length = 0;
    },
    expectShown(timeout?: number) {
      const what = 'the number of dialogs';
      const check = () => expectThat(what, messages.length, 'is at least', answers.length);
      eventually(check, timeout);
    },
  };
}

/** cy.getCookie does not wait, so this asks again until the time is up. */
export function expectCookie(
  name: string,
  relation: Relation,
  expected?: unknown,
  timeout = 10_000,
) {
  const ask = (end: number) => {
    cy.getCookie(name, { log: false }).then((cookie) => {
      if (Date.now() < end && !holds(cookie?.value, relation, expected)) ask(end);
      else expectThat(`the cookie ${name}`, cookie?.value, relation, expected);
    });
  };
  cy.then(() => ask(Date.now() + timeout));
}

export function downloaded(name: string): string {
  return `${Cypress.config('downloadsFolder')}/${name}`;
}

/** Starts from the cookies and the local storage in a file of Playwright's. */
export function restoreStorage(file: string) {
  cy.readFile(file, { log: false }).then(({ cookies = [], origins = [] }) => {
    for (const { name, value, domain, path, secure, httpOnly } of cookies) {
      cy.setCookie(name, value, { domain, path, secure, httpOnly, log: false });
    }
    cy.on('window:before:load', (win) => {
      for (const site of origins) {
        if (site.origin !== win.location.origin) continue;
        for (const { name, value } of site.localStorage.splice(0)) {
          win.localStorage.setItem(name, value);
        }
      }
    });
  });
}
