// Turns Playwright's steps into events. Its titles hold whatever was typed, passwords included, and a
// reporter cannot see the field, so no typed text is kept.

import { createHash } from "node:crypto";
import type { TestStep } from "@playwright/test/reporter";
import type { Event } from "./attempt";
import { folder } from "./spool";
import { cap, inspected } from "./values";

/** The reporter and the worker are two processes that must agree on an attempt's id without talking. */
export function traceID(runnerPID: number, testID: string, retry: number, worker: number): string {
  return createHash("sha256")
    .update([folder, runnerPID, testID, retry, worker].join("\n"))
    .digest("hex")
    .slice(0, 32);
}

/** Each kind, by its title today and by its method's name, which was the title before Playwright 1.53. */
const actions: [kind: string, title: RegExp][] = [
  ["navigate", /^(Navigate|\w+\.goto)\b/],
  ["back", /^(Go back|page\.goBack)\b/],
  ["forward", /^(Go forward|page\.goForward)\b/],
  ["reload", /^(Reload|page\.reload)\b/],
  ["click", /^(Click|Double click|Tap|[\w.]+\.(click|dblclick|tap))\b/],
  ["hover", /^(Hover|[\w.]+\.hover)\b/],
  [
    "input",
    /^(Fill|Type|Insert|Clear|Press sequentially|[\w.]+\.(fill|type|insertText|clear|pressSequentially))\b(?! cookies)/,
  ],
  ["press", /^(Press|Key down|Key up|[\w.]+\.press)\b/],
  ["select", /^(Select option|[\w.]+\.selectOption)\b/],
  ["check", /^(Check|[\w.]+\.check)\b/],
  ["uncheck", /^(Uncheck|[\w.]+\.uncheck)\b/],
  ["upload", /^(Set input files|[\w.]+\.setInputFiles)\b/],
  ["drag", /^(Drag and drop|[\w.]+\.(dragTo|dragAndDrop))\b/],
];

const secretField = /passw|passphrase|\bpass\b|pwd|secret|token|api.?key|\b(pin|otp|cvv|cvc)\b/i;

/** What newer versions report beside the title. */
type Step = TestStep & { subtitle?: string; params?: Record<string, unknown> };

const fullTitle = (step: Step): string => [step.title, step.subtitle].filter(Boolean).join(" ");

/** Splits the text out of a title such as `Fill "text" getByLabel('Name')`, where the locator is optional. */
function typing(step: Step): { name: string; text?: string } {
  const quoted = step.subtitle
    ? /^([^"]*) "(.*)"()$/s
    : /^([^"]*) "(.*)"((?: (?:getBy|locator|frameLocator).*)?)$/s;
  const match = quoted.exec(step.title);
  if (!match) return { name: fullTitle(step).replace(/^(keyboard\.\w+)\(.*/s, "$1") };
  return { name: [match[1], match[3]?.trim(), step.subtitle].filter(Boolean).join(" "), text: match[2] };
}

/** The call log of a failed action repeats the text. */
export const withoutTyping = (message: string): string =>
  message.replace(/\b(fill|type|pressSequentially|insertText)\(".*"\)/g, "$1(…)");

export function actionOf(step: Step): Event | undefined {
  const kind = actions.find(([, title]) => title.test(step.title))?.[0];
  if (!kind) return undefined;
  const type = `user:${kind}`;
  if (kind !== "input" && kind !== "press") return { type, name: cap(fullTitle(step)), action: { kind } };
  const { name, text = "" } = typing(step);
  // Single characters, one after another, could spell a password.
  if (kind === "press" && text.length > 1)
    return { type, name: cap(fullTitle(step)), action: { kind, value: text } };
  // Marked, the store learns the text, and removes it wherever else it turns up.
  const marked =
    kind === "input" && text && secretField.test(name) ? { value: text, secret: "password" } : {};
  return { type, name: cap(name), action: { kind, ...marked } };
}

export function assertionOf(step: Step): { assertion: string; expected?: string } {
  const [assertion, expected] = [cap(fullTitle(step)), step.params?.expected];
  const hidden = expected === undefined || (/toHaveValue/.test(assertion) && secretField.test(assertion));
  // A regular expression arrives as an empty object.
  return hidden || inspected(expected) === "{}"
    ? { assertion }
    : { assertion, expected: inspected(expected) };
}

export function plainStep(step: Step): Event {
  const category = step.category === "hook" || step.category === "fixture" ? step.category : "step";
  return { type: "step", category, name: cap(fullTitle(step)) };
}
