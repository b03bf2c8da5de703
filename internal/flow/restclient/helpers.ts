// What httpyac's scripts may need. See jstest/library.go for how these are printed.
import { type Answer, expectThat, fail } from '../jstest/helpers';

declare const $context: { variables: Record<string, string | undefined> };
declare const process: { pid: number; env: Record<string, string | undefined> };
declare const Buffer: {
  from(text: string, encoding: string): object;
  byteLength(body: unknown): number;
};

export function given(name: string): string | undefined {
  return $context.variables[name] || process.env[name];
}

export function env(name: string): string {
  return given(name) || fail(`Set the variable ${name}`);
}

/** Takes a server's address from the first of these variables that is set. */
export function server(names: string[]): string {
  const address = names.map(given).find(Boolean);
  return (address ?? env(String(names[0]))).replace(/\/$/, '');
}

export function expectStatus(response: any, status: number) {
  expectThat('the status', response.statusCode, 'equals', status);
}

export function readAnswer(response: any): Partial<Answer> {
  const headers = Object.create(null);
  for (const [name, value] of Object.entries(response.headers)) {
    headers[name] = [value].flat().join(', ');
  }
  return {
    name: 'the answer',
    body: response.body,
    headers,
    ms: response.timings.total,
  };
}

export function readCookies(request: any): Record<string, string> {
  const cookies = request.options.cookieJar?.toJSON().cookies ?? [];
  return Object.fromEntries(cookies.map((cookie: any) => [cookie.key, cookie.value]));
}

/** Hides a character from httpyac, which reads what it puts into a request again as a template. */
export function hidden(character: string): string {
  return `~${process.pid}~${character.charCodeAt(0)}~`;
}

export function asIs(text: string): string {
  return text.replace(/\{/g, hidden);
}

/** Puts back what was hidden, just before the request is sent. */
export function reveal(request: any) {
  const mark = new RegExp(`~${process.pid}~(\\d+)~`, 'g');
  const shown = (text: string) => text.replace(mark, (_, code) => String.fromCharCode(code));
  for (const [name, value] of Object.entries(request.headers)) {
    if (typeof value === 'string') request.headers[name] = shown(value);
  }
  const { body } = request;
  if (typeof body === 'string') request.body = shown(body);
  else if (body) request.body = Buffer.from(shown(body.toString('latin1')), 'latin1');
}

/** A browser posts again only after a 307 or a 308. httpyac also would after a 302. */
export function redirectAsBrowser(request: any) {
  if (request.method !== 'POST') return;
  let posts = true;
  const postAgain = (next: any, response: any) => {
    posts &&= response.statusCode >= 307;
    if (!posts) return;
    Object.assign(next, { method: 'POST', body: request.body });
    next.headers['content-length'] = String(Buffer.byteLength(request.body ?? ''));
  };
  request.options ??= {};
  request.options.methodRewriting = false;
  request.options.hooks ??= {};
  request.options.hooks.beforeRedirect ??= [];
  request.options.hooks.beforeRedirect.push(postAgain);
}
