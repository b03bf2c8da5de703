// Kinds of form field.

import { attribute, cut, squeeze } from "../../../element/inpage/src/dom";
import type { Target } from "../../../element/inpage/src/model";

export type Field = HTMLInputElement | HTMLTextAreaElement;

export function isToggle(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
}

export function isFileInput(element: unknown): element is HTMLInputElement {
  return element instanceof HTMLInputElement && element.type === "file";
}

/** An input that has a picker or a slider, and whose keys therefore are not its value. */
export function isPicker(element: Element): boolean {
  return element instanceof HTMLInputElement && /^(date.*|time|month|week|color|range)$/.test(element.type);
}

export function isField(element: Element): element is Field {
  if (element instanceof HTMLTextAreaElement) return true;
  return (
    element instanceof HTMLInputElement &&
    !/^(checkbox|radio|file|submit|button|reset|image|hidden)$/.test(element.type)
  );
}

/** The field or the whole editable region that takes what is typed at an element. */
export function editorOf(element: Element): HTMLElement | undefined {
  if (isField(element)) return element.readOnly ? undefined : element;
  if (!(element instanceof HTMLElement) || !element.isContentEditable) return undefined;
  let host = element;
  while (host !== document.body && host.parentElement?.isContentEditable) host = host.parentElement;
  return host;
}

export function contentOf(editor: HTMLElement): string {
  if (isField(editor)) return editor.value;
  // An editor keeps a line break at its end, and turns spaces that would collapse into hard ones.
  // biome-ignore lint/performance/useDomNodeTextContent: only the rendered text has the line breaks
  return editor.innerText.replace(/\n+$/, "").replaceAll("\u00a0", " ");
}

/** Fields that were passwords once. "Show password" makes them plain text. */
export const passwords = new WeakSet<Element>();

const secretWords =
  /pass(word|wd|code|phrase)|pwd|secret|token|(api|access|private).?key|(^|[^a-z])(pin|otp|cvv|cvc|ssn)($|[^a-z])|one-time-code|cc-(number|csc)|card.?number/i;

export function isSecret(element: Element): boolean {
  if (!isField(element)) return false;
  if (element.type === "password" || passwords.has(element)) return true;
  const hints = ["name", "id", "autocomplete"].map((name) => attribute(element, name));
  if (hints.some((hint) => secretWords.test(hint))) return true;
  return /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
}

/** What to call the secret that a field takes, or nothing if it takes none. */
export function secretName(element: Element, { fingerprint }: Target): string | undefined {
  const label = cut(squeeze(fingerprint?.name ?? ""), 40);
  const labelledSecret = isField(element) && label.split(" ").length <= 3 && secretWords.test(label);
  if (!labelledSecret && !isSecret(element)) return undefined;
  return /[a-z]{3}/i.test(label) ? label : "password";
}
