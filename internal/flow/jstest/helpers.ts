// What generated tests of every framework may need. See library.go for how these are printed.

export type Relation =
  | 'equals'
  | 'differs from'
  | 'reads as'
  | 'does not read as'
  | 'is less than'
  | 'is at most'
  | 'is more than'
  | 'is at least'
  | 'contains'
  | 'matches'
  | 'exists';

export type Shape = null | string | Shape[] | { [key: string]: Shape };

export type Message = { name: string; body: string };

export type Sent = {
  method: string;
  url: string;
  sent: string;
  began: number;
  isFetch?: boolean;
};

export type Answer = Message &
  Sent & { status: number; headers: Record<string, string>; ms: number };

export type Exchange = Sent & { answer?: Answer; failure?: string };

export type RequestLog = ReturnType<typeof requestLog>;

export type SocketEvent = { kind: string; url: string; payload?: string };

export type SocketLog = ReturnType<typeof socketLog>;

export type SocketOptions = {
  earlier?: boolean;
  prefix?: string;
  timeout?: number;
};

export type FrameCheck = (frame: Message) => void;

export function fail(reason: string): never {
  throw new Error(reason);
}

/** Stands for a value that the test cannot have. */
export function unavailable(reason: string): any {
  throw new Error(reason);
}

/** Returns a value that must be there. */
export function present<T>(value: T, what: string): NonNullable<T> {
  return value ?? fail(`There is no ${what}`);
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : String(JSON.stringify(value));
}

export function quoteRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export function quoteCSS(text: string): string {
  return text.replace(/[\\"\n\r\f]/g, (it) => `\\${it.charCodeAt(0).toString(16)} `);
}

export function firstGroup(pattern: RegExp, value: unknown): string {
  const match = pattern.exec(asText(value));
  return present(match?.[1] ?? match?.[0], `match for ${pattern}`);
}

/** Joins a server and a path, unless that is a whole address already. */
export function addressAt(base: string | undefined, path: string): string {
  if (/^https?:\/\//i.test(path)) return path;
  if (!base) return fail(`Set BASE_URL to the server that has ${path}`);
  return `${base.replace(/\/$/, '')}/${path.replace(/^\//, '')}`;
}

/** In a pattern, {name} stands for anything but a slash. */
export function patternSource(pattern: string): string {
  const pieces = pattern.split(/\{[^{}/]*\}/);
  return pieces.map(quoteRegExp).join('[^/?#]+');
}

/** The query and the fragment count only if the pattern has them. */
export function urlPattern(base: string | undefined, pattern: string): RegExp {
  if (!pattern.startsWith('/')) return new RegExp(`^${quoteRegExp(pattern)}$`);
  const [address = '', ...fragment] = pattern.split('#');
  const server = base ? quoteRegExp(base.replace(/\/$/, '')) : '\\w+://[^/]+';
  const query = address.includes('?') ? '' : '(\\?[^#]*)?';
  const end = fragment.length ? `#${patternSource(fragment.join('#'))}$` : '(#|$)';
  return new RegExp(`^${server}${patternSource(address)}${query}${end}`);
}

export function valueAt(value: unknown, path: string[]): unknown {
  for (const key of path) {
    if (typeof value !== 'object' || value === null) return undefined;
    value = Object.getOwnPropertyDescriptor(value, key)?.value;
  }
  return value;
}

/** Reads test data from the top of a dataset, or else from one of its records. */
export function testValue(dataset: unknown, path: string, record = ''): any {
  for (const from of [dataset, valueAt(dataset, record.split('.'))]) {
    const value = valueAt(from, path.split('.')) ?? valueAt(from, [path]);
    if (value !== undefined) return value;
  }
  return fail(`The test data has no ${path}`);
}

export function sameValue(a: unknown, b: unknown): boolean {
  if (!a || !b || typeof a !== 'object' || typeof b !== 'object') return a === b;
  const keys = Object.keys(a).concat(Object.keys(b));
  const same = (key: string) => sameValue(valueAt(a, [key]), valueAt(b, [key]));
  return Array.isArray(a) === Array.isArray(b) && keys.every(same);
}

export function holds(actual: unknown, relation: Relation, expected: unknown) {
  const plain = (value: unknown) =>
    asText(value).replace(/^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$/, '$1$2');
  const number = (value: unknown) => {
    const found = /(\B-)?\d+(,\d{3})*(\.\d+)?/.exec(asText(value));
    return Number(found?.[0].replace(/,/g, ''));
  };
  if (actual === undefined) return false;
  switch (relation) {
    case 'equals':
      return sameValue(actual, expected);
    case 'differs from':
      return !sameValue(actual, expected);
    case 'reads as':
      return plain(actual) === plain(expected);
    case 'does not read as':
      return plain(actual) !== plain(expected);
    case 'is less than':
      return number(actual) < number(expected);
    case 'is at most':
      return number(actual) <= number(expected);
    case 'is more than':
      return number(actual) > number(expected);
    case 'is at least':
      return number(actual) >= number(expected);
    case 'contains':
      return Array.isArray(actual)
        ? actual.some((item) => sameValue(item, expected))
        : asText(actual).includes(asText(expected));
    case 'matches':
      return (expected as RegExp).test(asText(actual));
    case 'exists':
      return true;
  }
}

export function expectThat(what: string, actual: unknown, relation: Relation, expected?: unknown) {
  if (holds(actual, relation, expected)) return;
  const show = (value: unknown) =>
    value instanceof RegExp ? value : JSON.stringify(value)?.slice(0, 500);
  const wanted = `${relation} ${show(expected) ?? ''}`.trim();
  fail(`Check ${what}\nExpected: ${wanted}\nReceived: ${show(actual) ?? 'nothing'}`);
}

export function jsonOf(message: Message): unknown {
  try {
    return JSON.parse(message.body);
  } catch {
    return fail(`Expected JSON in ${message.name}, not: ${message.body.slice(0, 200)}`);
  }
}

/** The path is dotted, or a list of keys. */
export function fieldOf(message: Message, path: string | string[]): any {
  const keys = typeof path === 'string' ? path.split('.') : path;
  return valueAt(jsonOf(message), keys);
}

export function expectField(
  message: Message,
  path: string | string[],
  relation: Relation,
  expected?: unknown,
) {
  const what = `${[path].flat().join('.') || 'the JSON'} in ${message.name}`;
  expectThat(what, fieldOf(message, path), relation, expected);
}

export function expectHeader(answer: Answer, name: string, relation: Relation, expected?: unknown) {
  const what = `the header ${name} in ${answer.name}`;
  expectThat(what, answer.headers[name], relation, expected);
}

export function expectBody(message: Message, relation: Relation, expected?: unknown) {
  const body = relation === 'exists' ? message.body || undefined : message.body;
  expectThat(`the text of ${message.name}`, body, relation, expected);
}

export function expectWithin(answer: Answer, ms: number) {
  expectThat(`the milliseconds until ${answer.name}`, answer.ms, 'is at most', ms);
}

/** Reads what a request sent: its query, or else its JSON or form body. */
export function sentValue(request: Sent, path: string[]): unknown {
  const name = path.join('.');
  const inQuery = new URL(request.url).searchParams.get(name);
  if (inQuery !== null) return inQuery;
  try {
    return valueAt(JSON.parse(request.sent), path);
  } catch {
    const part = `; name="${quoteRegExp(name)}"\r\n\r\n([^]*?)\r\n--`;
    const inForm = new URLSearchParams(request.sent).get(name);
    return new RegExp(part).exec(request.sent)?.[1] ?? inForm ?? undefined;
  }
}

export function expectSent(answer: Answer, path: string[], relation: Relation, expected?: unknown) {
  const request = `${answer.method} ${new URL(answer.url).pathname}`;
  const what = `${path.join('.') || 'the body'} as sent by ${request}`;
  expectThat(what, sentValue(answer, path), relation, expected);
}

export function expectNoGraphQLErrors(answer: Answer) {
  const results = [jsonOf(answer)].flat();
  const errors = results.flatMap((result) => valueAt(result, ['errors']) ?? []);
  expectThat(`the GraphQL errors in ${answer.name}`, errors, 'equals', []);
}

export function shapeFaults(value: unknown, shape: Shape, at: string): string[] {
  const typeOf = (it: unknown) => (it === null ? 'null' : Array.isArray(it) ? 'array' : typeof it);
  if (shape === null) return [];
  const wanted = typeof shape === 'string' ? shape : typeOf(shape);
  if (value === undefined) return [`${at} is missing`];
  if (wanted !== 'any' && wanted !== typeOf(value)) {
    return [`${at} is ${typeOf(value)}, not ${wanted}`];
  }
  if (typeof shape === 'string') return [];
  return Object.entries(shape).flatMap(([key, inner]) =>
    Array.isArray(value) && Object.keys(shape).length === 1
      ? value.flatMap((item, i) => shapeFaults(item, inner, `${at}[${i}]`))
      : shapeFaults(valueAt(value, [key]), inner, `${at}.${key}`),
  );
}

/**
 * Checks keys and their types. More keys are allowed. A list of one shape is
 * for every item, and a longer one goes by position.
 */
export function expectShape(message: Message, shape: Shape) {
  const faults = shapeFaults(jsonOf(message), shape, 'body').slice(0, 10);
  if (faults.length) fail(`Check the shape of ${message.name}\n${faults.join('\n')}`);
}

/** A GraphQL operation without a name goes by its first field. */
export function isOperation(request: Sent, match: string): boolean {
  const wanted = match.split(' ')[2];
  const batch = request.sent.startsWith('[') && sentValue(request, []);
  const places = Array.isArray(batch) ? batch.map((_, i) => [`${i}`]) : [[]];
  const names = places.map((place) => {
    const sent = sentValue(request, [...place, 'query']);
    const query = String(sent).replace(/#.*/g, '');
    return (
      sentValue(request, [...place, 'operationName']) ||
      /(?:^|\})\s*(?:query|mutation|subscription)\s+(\w+)/.exec(query)?.[1] ||
      /\{\s*(?:\w+\s*:\s*)?(\w+)/.exec(query)?.[1]
    );
  });
  return !wanted || names.includes(wanted);
}

export function hasQuery(request: Sent, match: string): boolean {
  const pairs = /\?(\S+)/.exec(match)?.[1]?.split('&') ?? [];
  return pairs.every((pair) => {
    const [name = '', value = ''] = pair.split('=');
    const { searchParams } = new URL(request.url);
    const values = searchParams.getAll(decodeURIComponent(name));
    if (/^\{.*\}$/.test(value)) return values.length > 0;
    return values.includes(decodeURIComponent(value));
  });
}

/** A match is "METHOD /path", with * for any method or path. */
export function isMatch(request: Sent, match: string): boolean {
  if (match === 'a fetch') return request.isFetch === true;
  if (!hasQuery(request, match)) return false; // only with hasQuery
  if (!isOperation(request, match)) return false; // only with isOperation
  const [method, path = '*'] = match.split(/[ ?]/);
  const pattern = new RegExp(path === '*' ? '' : `^${patternSource(path)}$`);
  const { pathname } = new URL(request.url);
  return [request.method, '*'].includes(`${method}`) && pattern.test(pathname);
}

export function answerTo(request: Sent, status: number): Answer {
  const name = `the answer to ${request.method} ${new URL(request.url).pathname}`;
  const ms = Date.now() - request.began;
  return { ...request, name, status, ms, headers: {}, body: '' };
}

/** Keeps requests, so that a check finds one however early it was answered. */
export function requestLog() {
  const all: Exchange[] = [];
  let start = 0;
  const answerOf = (match: string, among: Exchange[], index: number) => {
    const matches = among.filter((it) => isMatch(it, match));
    const [found] = matches.filter((it) => !it.failure).slice(index);
    const name = `the answer to ${match}`;
    if (found?.answer) return { ...found.answer, name };
    if (found) return fail(`Expected ${name}, but none came`);
    const seen = among
      .filter((it) => it.isFetch || it.method !== 'GET' || it.failure)
      .map((it) => `${it.method} ${it.url.split('?')[0]} ${it.failure ?? ''}`);
    const times = index > 0 ? ` ${index + 1} times` : '';
    const sent = seen.slice(-10).join('\n  ') || 'nothing';
    return fail(`Expected the request ${match}${times}\nSent:\n  ${sent}`);
  };
  return {
    add: (request: Exchange) => all.push(request),
    /** Makes next() pass over the requests so far. */
    mark() {
      start = all.length;
    },
    next: (match: string, skip = 0) => answerOf(match, all.slice(start), skip),
    latest: (match: string) => answerOf(match, all, -1),
  };
}

/** Keeps frames, so that a check finds one however early it came. */
export function socketLog() {
  const all: SocketEvent[] = [];
  let start = 0;
  return {
    add: (event: SocketEvent) => all.push(event),
    /** Makes find() pass over the events so far. */
    mark() {
      start = all.length;
    },
    find(kind: string, path: string, options: SocketOptions, check?: FrameCheck) {
      const { earlier, prefix = '' } = options;
      const pattern = new RegExp(`^${path === '*' ? '.*' : patternSource(path)}$`);
      const faults: string[] = [];
      for (const event of all.slice(earlier ? 0 : start)) {
        if (event.kind !== kind || !pattern.test(new URL(event.url).pathname)) continue;
        const { payload = '' } = event;
        if (!payload.startsWith(prefix)) continue;
        try {
          return check?.({
            name: 'the frame',
            body: payload.slice(prefix.length),
          });
        } catch (fault) {
          faults.push((fault as Error).message);
        }
      }
      const what = /sent|received/.test(kind) ? `to have ${kind} a fitting frame` : `to be ${kind}`;
      fail([`Expected the WebSocket ${path} ${what}`, ...faults.slice(-3)].join('\n\n'));
    },
  };
}
