// One use of a locator under `testwright heal`: testwright looks at the page through it, and says how to go on.

import type { FrameLocator, Locator, Page, TestInfo } from "@playwright/test";
import { argumentsOf, build, type Chain, nested, type Step } from "./heal-chain";
import { extend, refund } from "./heal-clock";
import { Line } from "./heal-line";
import { isBusy, troublesOf } from "./heal-page";
import type { Settings } from "./heal-settings";
import { unlisted, within } from "./playwright-page";
import { now } from "./spool";

/** See order in heal_wire.go. */
interface Order {
  do: "evaluate" | "proceed" | "end";
  steps?: Step[];
  script: string;
  argument: unknown;
  hold?: boolean;
  waited_ms?: number;
}

/** Makes the user's call, on a repaired locator or selector if there is one, after a wait that counts against it. */
export type Perform = (
  repaired: { locator: Locator; selector: unknown } | undefined,
  waited: number,
) => unknown;

const evaluationLimit = 10_000;
const reprieve = 120_000;
const scripts = new Map<string, () => string>();

async function evaluate(chain: Chain, page: Page, { steps = [], script, argument }: Order): Promise<object> {
  // It is never called here. Playwright only takes its text.
  const source = scripts.get(script) ?? Object.assign(() => "", { toString: () => script });
  scripts.set(script, source);
  const elements = (built: Locator | FrameLocator) => ("evaluateAll" in built ? built : built.owner());
  const work = unlisted(page, async () =>
    nested(() => elements(build(chain, steps)).evaluateAll(source, argument)),
  );
  return { value: await within(evaluationLimit, work), closed: page.isClosed(), busy: isBusy(page) };
}

export async function converse(
  { port, token }: Settings,
  { info, page, chain }: { info: TestInfo; page: Page; chain: Chain },
  use: object,
  perform: Perform,
): Promise<unknown> {
  const line = Line.take(port);
  const say = (message: object) => line.exchange<Order>({ ...message, troubles: troublesOf(info) });
  let held = false;
  const obey = async (first: object) => {
    let order = await say(first);
    while (order?.do === "evaluate") {
      if (order.hold && !held) extend(info, reprieve);
      held ||= Boolean(order.hold);
      order = await say(await evaluate(chain, page, order));
    }
    return order;
  };

  let began = now();
  const { steps, waited_ms: waited = 0 } = (await obey({ token, use })) ?? {};
  refund(info, now() - began - waited);
  if (held) extend(info, -reprieve);
  let ok = false;
  try {
    const repaired = steps && {
      locator: build(chain, steps),
      selector: argumentsOf(chain, steps[0] ?? {})[0],
    };
    const result = await perform(repaired, waited);
    // An assertion does not throw here. It returns whether its condition holds.
    ok =
      !("matches" in Object(result)) ||
      Reflect.get(Object(result), "matches") !== Reflect.get(use, "negated");
    return result;
  } finally {
    began = now();
    await obey({ ok });
    refund(info, now() - began);
    line.release();
  }
}
