// Resolves a locator to the elements that Playwright would find, fast enough to run inside a click.

import { attribute, childNodesOf, isVisible, referenced, squeeze } from "./dom";
import type { Locator } from "./model";
import { nameOf } from "./name";
import { isHiddenFromRoles, roleOf, selectorOfRole } from "./role";
import type { View } from "./view";

type Scope = Element | Document;
type Matcher = (text: string) => boolean;

/** The first matches of a locator, up to limit. */
export function find(view: View, locator: Locator, limit = Number.POSITIVE_INFINITY): Element[] {
  const { nth } = locator;
  const wanted = nth === undefined ? limit : nth < 0 ? Number.POSITIVE_INFINITY : nth + 1;
  const hasText = locator.has_text ? containing(locator.has_text) : undefined;
  const found = new Set<Element>();
  for (const scope of locator.within ? find(view, locator.within) : [document]) {
    const keep = (element: Element) => !hasText || hasText(view.text(element));
    for (const element of matches(view, locator, scope, keep)) {
      if (locator.visible && !isVisible(element)) continue;
      if (found.add(element).size >= wanted) break;
    }
    if (found.size >= wanted) break;
  }
  return nth === undefined ? [...found] : [...found].slice(nth).slice(0, 1);
}

export function findsOnly(view: View, locator: Locator, element: Element): boolean {
  const found = find(view, locator, 2);
  return found.length === 1 && found[0] === element;
}

/** keep is a cheap test, and is applied before the costly ones. */
function* matches(view: View, locator: Locator, scope: Scope, keep: (element: Element) => boolean) {
  const [pool, test] = search(view, locator, scope);
  for (const element of pool) {
    view.spend(1);
    if (keep(element) && test(element)) yield element;
  }
}

/** The elements that a strategy looks at, and what it asks of each. */
function search(view: View, locator: Locator, scope: Scope): [Iterable<Element>, (e: Element) => boolean] {
  const { by, value } = locator;
  switch (by) {
    case "css":
      return [view.select(value, scope), () => true];
    case "xpath":
      return [evaluateXPath(value, scope), () => true];
    case "role":
      return [view.select(selectorOfRole(value), scope), roleTest(view, locator)];
    case "text":
      return [innermost(view, locator, scope instanceof Element ? scope : scope.documentElement), () => true];
    case "label": {
      const matcher = textMatcher(value, locator);
      const pool = view.select(
        "[aria-label],[aria-labelledby],input,select,textarea,button,output,meter,progress",
        scope,
      );
      return [pool, (element) => labelsOf(view, element).some(matcher)];
    }
    default: {
      const name = by === "testid" ? (locator.attribute ?? "data-testid") : by;
      const whole = (by === "testid" || locator.exact) && !locator.pattern;
      const matcher: Matcher = whole ? (text) => text === value : textMatcher(value, locator);
      return [view.select(`[${CSS.escape(name)}]`, scope), (element) => matcher(attribute(element, name))];
    }
  }
}

/** Matches a part of a text, in any case and with any spacing. */
export function containing(part: string): Matcher {
  const source = squeeze(part).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(source.replaceAll(" ", "\\s+"), "i");
  return (text) => pattern.test(text);
}

function textMatcher(wanted: string, { pattern, exact }: Locator): Matcher {
  if (pattern) return RegExp.prototype.test.bind(new RegExp(wanted));
  const whole = squeeze(wanted);
  return exact ? (text) => squeeze(text) === whole : containing(wanted);
}

/** The texts by which getByLabel knows an element. */
export function labelsOf(view: View, element: Element): string[] {
  const references = referenced(element, "aria-labelledby");
  const own = attribute(element, "aria-label");
  if (references.length === 0 && own.trim()) return [own];
  const labels = references.length > 0 ? references : (view.labelled().get(element) ?? []);
  return labels.map((label) => view.text(label));
}

/** The elements whose text matches, and no child's does. */
function* innermost(view: View, locator: Locator, top: Element): Generator<Element> {
  const matcher = textMatcher(locator.value, locator);
  const mayHold: Matcher = locator.pattern ? (text) => text !== "" : containing(locator.value);
  function* descend(element: Element): Generator<Element> {
    const children = childNodesOf(element).filter((node) => node instanceof Element);
    view.spend(children.length);
    const holders = children.filter((child) => mayHold(view.text(child)));
    if (matcher(view.text(element)) && !holders.some((child) => matcher(view.text(child)))) yield element;
    for (const holder of holders) yield* descend(holder);
  }
  if (mayHold(view.text(top))) yield* descend(top);
}

function roleTest(view: View, locator: Locator): (element: Element) => boolean {
  const { name, value: role } = locator;
  if (!name) return (element) => roleOf(element) === role && !isHiddenFromRoles(element);
  const matcher = textMatcher(name, locator);
  const words = locator.pattern ? [] : (name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []);
  return (element) =>
    mayBeNamed(view, element, words) && roleOf(element) === role && matcher(nameOf(view, element).text);
}

/** Rules out, without computing its name, an element that lacks a word of the name wanted. */
function mayBeNamed(view: View, element: Element, words: string[]): boolean {
  if (element.hasAttribute("aria-labelledby")) return true;
  const labels = view.labelled().get(element) ?? [];
  let material = labels.reduce((text, label) => text + view.text(label) + label.innerHTML, "");
  if (element instanceof HTMLInputElement && /^(submit|reset|file|image)$/.test(element.type)) return true;
  if (element.firstElementChild || element.shadowRoot) {
    view.spend(3);
    if (element.shadowRoot || element.querySelector("slot,input,[aria-labelledby]")) return true;
    material += element.innerHTML;
  }
  material += view.text(element) + attribute(element, "aria-label") + attribute(element, "title");
  if (element.localName === "input" || element.localName === "textarea") {
    material += attribute(element, "placeholder");
  } else if (!material.trim()) return true; // its name may come from a style sheet, or from alt
  const lower = material.toLowerCase();
  return words.every((word) => lower.includes(word)) || view.names.has(element);
}

function evaluateXPath(path: string, scope: Scope): Element[] {
  const relative = scope instanceof Element && path.startsWith("/") ? `.${path}` : path;
  const result = document.evaluate(relative, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: result.snapshotLength }, (_, i) => result.snapshotItem(i));
  return nodes.filter((node) => node instanceof Element);
}
