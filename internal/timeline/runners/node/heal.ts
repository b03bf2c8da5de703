// Under `testwright heal`, stands between a test and each call that uses a locator.

import type { Frame, Locator, Page, TestInfo } from "@playwright/test";
import { current } from "./attempt";
import {
  type Chain,
  callSite,
  chains,
  described,
  isNested,
  leaveStacks,
  type Method,
  nested,
  watchBuilders,
  wrap,
} from "./heal-chain";
import { timeLeft } from "./heal-clock";
import { watchHealth } from "./heal-page";
import { healSettings, type Settings } from "./heal-settings";
import { converse, type Perform } from "./heal-use";

/** A locator's methods, by the place of their options. A page's and a frame's take the selector first. */
const waiting = [
  `click dblclick tap hover check uncheck clear focus blur innerText innerHTML textContent inputValue isChecked
   isDisabled isEditable isEnabled waitFor waitForSelector scrollIntoViewIfNeeded selectText screenshot boundingBox
   elementHandle ariaSnapshot`,
  "fill type press pressSequentially selectOption setChecked setInputFiles getAttribute dragTo dragAndDrop _expect",
  "dispatchEvent evaluate evaluateHandle",
].map((names) => names.split(/\s+/));

const immediate = `isVisible isHidden count all allInnerTexts allTextContents evaluateAll elementHandles
  $ $$ $eval $$eval`.split(/\s+/);

/** A page has these too, with no selector. */
const notOnPages = ["screenshot", "ariaSnapshot", "evaluate", "evaluateHandle", "_expect"];

/** What is left for a call whose time went on waiting here, so that it can fail in its own words. */
const leastTimeout = 250;

interface Options {
  timeout?: number;
  state?: string;
  strict?: boolean;
  isNot?: boolean;
}

let settings: Settings | undefined;
let currentTest: () => TestInfo | undefined = () => undefined;

function defaultTimeout(page: Page, info: TestInfo): number {
  const limit = Reflect.get(page, "_timeoutSettings")?.timeout?.({});
  return limit?.timeout ?? limit ?? info.project.use.actionTimeout ?? 0;
}

function pageOf(root: object): Page {
  return "mainFrame" in root ? (root as Page) : (root as Frame).page();
}

/** place is that of the options, or -1 if the call does not wait. */
function through(
  chain: Chain | undefined,
  { method, args, place }: { method: string; args: unknown[]; place: number },
  call: (args: unknown[], repaired: Parameters<Perform>[0]) => unknown,
): unknown {
  const info = currentTest();
  if (!settings || !chain || !info || info.expectedStatus !== "passed") return call(args, undefined);
  const page = pageOf(chain.root);
  const options = (args[place] ?? {}) as Options;
  const isCheck = method === "_expect";
  const usual = isCheck
    ? (Reflect.get(info, "_projectInternal")?.expect?.timeout ?? 5000)
    : defaultTimeout(page, info);
  const timeout = options.timeout ?? usual;
  const use = {
    trace_id: current()?.id,
    test_id: info.testId,
    spec: info.file,
    test_dir: info.project.testDir,
    test: [info.project.name, ...info.titlePath.slice(1)].filter(Boolean),
    node: process.execPath,
    test_id_attribute: info.project.use.testIdAttribute,
    url: page.url(),
    method: isCheck ? args[0] : method,
    site: callSite(),
    links: chain.links.map(described),
    waits: place >= 0,
    negated: Boolean(options.isNot) || options.state === "hidden" || options.state === "detached",
    strict: options.strict ?? !chain.links[0]?.action,
    timeout_ms: timeout,
    own_timeout: timeout !== usual,
    left_ms: timeLeft(info),
  };
  return converse(settings, { info, page, chain }, use, async (repaired, waited) => {
    if (!waited || !timeout) return await call(args, repaired);
    const rest = Math.round(Math.max(timeout - waited, Math.min(leastTimeout, timeout)));
    try {
      return await call(Object.assign([...args], { [place]: { ...options, timeout: rest } }), repaired);
    } catch (error) {
      const restore = (text: string) => text.replace(`Timeout ${rest}ms`, `Timeout ${timeout}ms`);
      if (error instanceof Error)
        Object.assign(error, { message: restore(error.message), stack: restore(error.stack ?? "") });
      throw error;
    }
  });
}

function onLocator(method: string, place: number, original: Method): Method {
  return function (...given) {
    if (isNested()) return original.apply(this, given);
    const source = (args: unknown[]) =>
      through(chains.get(this), { method, args, place }, (args, repaired) =>
        nested(() => original.apply(repaired?.locator ?? this, args)),
      );
    if (method !== "dragTo") return source(given);
    return through(chains.get(given[0] as Locator), { method, args: given, place }, (args, repaired) =>
      source([repaired?.locator ?? args[0], ...args.slice(1)]),
    );
  };
}

function onPage(method: string, place: number, original: Method): Method {
  return function (...given) {
    if (isNested() || typeof given[0] !== "string") return original.apply(this, given);
    const links = [{ method: "locator", args: [given[0]], site: callSite(), action: method }];
    return through({ root: this, links }, { method, args: given, place }, (args, repaired) =>
      nested(() => original.apply(this, [repaired?.selector ?? args[0], ...args.slice(1)])),
    );
  };
}

/** Playwright exports none of these classes, so they are taken from the first page. */
function takeOver(page: Page): void {
  const [locator, frameLocator, ...roots] = [
    page.locator("html"),
    page.frameLocator("iframe"),
    page,
    page.mainFrame(),
  ].map((instance) => Object.getPrototypeOf(instance));
  leaveStacks();
  for (const prototype of [locator, frameLocator, ...roots])
    watchBuilders(prototype, roots.includes(prototype));
  for (const method of [...waiting.flat(), ...immediate]) {
    const place = waiting.findIndex((names) => names.includes(method));
    wrap(locator, method, (original) => onLocator(method, place, original));
    for (const root of notOnPages.includes(method) ? [] : roots)
      wrap(root, method, (original) => onPage(method, place < 0 ? place : place + 1, original));
  }
}

/** Returns what is to be told of each new page, if the run is under `testwright heal`. */
export function healer(test: () => TestInfo | undefined): ((page: Page) => void) | undefined {
  settings = healSettings();
  currentTest = test;
  let isFirst = true;
  return (
    settings &&
    ((page) => {
      if (isFirst) takeOver(page);
      isFirst = false;
      watchHealth(page, test);
    })
  );
}
