// Playwright's workers: the fixtures that watch the browser and the test's own HTTP calls.

import type { Browser, test as playwrightTest, TestInfo } from "@playwright/test";
import { Attempt, otherwise } from "./attempt";
import { healer } from "./heal";
import { host } from "./host";
import { Interceptor } from "./intercept";
import { allow } from "./origins";
import { bodiesRead, capture, onEachPage, unlisted, watchContext } from "./playwright-page";
import { traceID } from "./playwright-steps";
import { complain, folder, safely } from "./spool";

type Test = typeof playwrightTest;

const attempts = new WeakMap<TestInfo, Attempt>();
const captured = new WeakSet<TestInfo>();

function attemptOf(info: TestInfo): Attempt {
  const attempt =
    attempts.get(info) ?? new Attempt(traceID(process.ppid, info.testId, info.retry, info.workerIndex));
  attempts.set(info, attempt);
  return attempt;
}

async function intercept(browser: Browser): Promise<Interceptor> {
  const session = await unlisted(browser, () => browser.newBrowserCDPSession());
  const interceptor = new Interceptor((method, params) =>
    unlisted(session, () => session.send(method, params)),
  );
  session.on("Fetch.requestPaused", (event) => interceptor.paused(event));
  return interceptor;
}

/** A browser that was connected to may serve other workers too, whose requests are not this test's. */
async function watchBrowser(browser: Browser, isShared: boolean): Promise<void> {
  const original = browser.newContext;
  let interceptor: Interceptor | undefined;
  browser.newContext = (options) =>
    original.call(browser, options).then(async (context) => {
      safely(() => allow(options?.baseURL));
      safely(() => watchContext(context));
      await interceptor?.update().catch(complain);
      return context;
    });
  if (!isShared && browser.browserType().name() === "chromium") interceptor = await intercept(browser);
}

/** Runs before each fixture that could close the page. */
async function beforeClosing(info: TestInfo, owner: object): Promise<void> {
  await bodiesRead();
  if (info.status === info.expectedStatus || info.status === "skipped" || captured.has(info)) return;
  if (await unlisted(owner, () => capture(attemptOf(info)))) captured.add(info);
}

let extended = false;

export function withFixtures(test: Test): Test {
  // The reporter's process loads the test files too, but runs no test.
  if (!folder || extended || process.env.TEST_WORKER_INDEX === undefined) return test;
  extended = true;
  safely(() => host(globalThis));
  const running = () => {
    try {
      return test.info();
    } catch {
      return undefined; // between tests
    }
  };
  otherwise(() => {
    const info = running();
    safely(() => allow(info?.project.use.baseURL));
    return info && attemptOf(info);
  });
  safely(() => onEachPage(healer(running)));
  // A limit of their own keeps these fixtures' time from counting against the test's.
  const quiet = { box: true, timeout: 0 } as const;
  return test.extend<{ _testwright: undefined }>({
    browser: [
      async ({ browser, connectOptions }, use) => {
        await watchBrowser(browser, Boolean(connectOptions)).catch(complain);
        await use(browser);
      },
      { scope: "worker", ...quiet },
    ],
    _testwright: [
      async ({ baseURL, playwright }, use, info) => {
        allow(baseURL);
        await use(undefined);
        await beforeClosing(info, playwright).catch(complain);
        safely(() => attemptOf(info).settle());
      },
      { auto: true, ...quiet },
    ],
    context: [
      async ({ context }, use, info) => {
        safely(() => watchContext(context));
        await use(context);
        await beforeClosing(info, context).catch(complain);
      },
      { scope: "test", ...quiet },
    ],
    page: [
      async ({ page }, use, info) => {
        safely(() => watchContext(page.context()));
        await use(page);
        await beforeClosing(info, page).catch(complain);
      },
      { scope: "test", ...quiet },
    ],
  });
}
