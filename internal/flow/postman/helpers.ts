// What a collection's scripts may need. See jstest/library.go for how these are printed.
import { type Answer, fail } from '../jstest/helpers';

type Variables = {
  get(name: string): any;
  set(name: string, value: unknown): void;
  replaceIn(text: string): string;
};

declare const pm: {
  variables: Variables;
  collectionVariables: Variables;
  request: { method: string; url: object };
  response: {
    code: number;
    responseTime: number;
    text(): string;
    headers: { all(): { key: string; value: string }[] };
  };
  execution: { setNextRequest(name: null): void; skipRequest(): void };
  test(title: string, body: () => void): void;
};

export function env(name: string): string {
  const value = pm.variables.get(name) ?? '';
  return value === '' ? fail(`Set the variable ${name}`) : String(value);
}

/** Takes a server's address from the first of these variables that is set. */
export function server(names: string[]): string {
  const address = names.map((name) => pm.variables.get(name)).find(Boolean);
  return (address ?? env(String(names[0]))).replace(/\/$/, '');
}

/** Ends the run before it sends anything, if it lacks a variable. */
export function configure(settings: VoidFunction) {
  try {
    settings();
  } catch (error) {
    pm.test('the variables are set', () => fail((error as Error).message));
    pm.execution.setNextRequest(null);
    pm.execution.skipRequest();
  }
}

/** Postman looks for variables again in the values that it puts into a request. */
export function refuseNested(names: string[]) {
  const request = JSON.stringify(pm.request);
  for (const name of names.filter((name) => request.includes(`{{${name}}}`))) {
    const value = String(pm.variables.get(name));
    if (pm.variables.replaceIn(value) !== value) {
      fail(`Postman would change the value of ${name}, which names a variable`);
    }
  }
}

/** They are the collection's variables too, so that requests can be sent one by one. */
export function savedValues(): any {
  return new Proxy(Object.create(null), {
    get: (_, name) =>
      pm.variables.get(String(name)) ?? fail(`No earlier request gave ${String(name)}`),
    set(_, name, value) {
      pm.collectionVariables.set(String(name), value);
      pm.variables.set(String(name), value);
      return true;
    },
  });
}

export function readAnswer(): Partial<Answer> {
  const headers = Object.create(null);
  for (const { key, value } of pm.response.headers.all()) {
    const name = key.toLowerCase();
    headers[name] = name in headers ? `${headers[name]}, ${value}` : value;
  }
  return {
    name: 'the answer',
    body: pm.response.text(),
    headers,
    ms: pm.response.responseTime,
  };
}
