// Ranked locators for an element, each checked to match it alone.

import { controls, dialogs, headings, isVisible, lineage, squeeze, testIdAttributes } from "./dom";
import { containing, find, findsOnly } from "./find";
import { isItem, isRepeated, itemOf, keysOf, kindOf, shorten } from "./item";
import type { Locator } from "./model";
import { cost, type Option, optionsFor } from "./options";
import { roleOf } from "./role";
import { isFleeting, stableClasses, stableId } from "./stable";
import type { View } from "./view";

/** The work allowed for finding one good locator, and then for its alternatives. */
const budget = { first: 12_000, alternatives: 1_500 };
const mostLocators = 3;
const mostScopes = 4;

const regions = `${dialogs},form,fieldset,nav,main,aside,header,footer,section,table,[role],${testIdAttributes
  .map((name) => `[${name}]`)
  .join()}`;

export interface Wishes {
  /** See Circumstances. */
  textChanges?: boolean;
  /** The element is a container, whose text comes and goes. */
  textless?: boolean;
  /** Stop at the best locator. */
  one?: boolean;
}

/** The best come first. The last is a path, which is all that is left when the budget runs out. */
export function locate(view: View, element: Element, wishes: Wishes = {}): Locator[] {
  let search: Search | undefined;
  view.limited(budget.first, () => {
    search = new Search(view, element, wishes);
    search.best();
  });
  if (!wishes.one) view.limited(budget.alternatives, () => search?.alternatives());
  const found = (search?.found ?? []).sort((a, b) => a.cost - b.cost).map((option) => option.locator);
  if (wishes.one && found.length > 0) return found.slice(0, 1);
  return found.some((locator) => locator.by === "css") ? found : [...found, pathTo(view, element)];
}

class Search {
  readonly found: Option[] = [];
  private readonly item: Element | undefined;
  private readonly own: Option[];
  /** The options that have not been tried, cheapest first. */
  private queue: Option[];

  constructor(
    private readonly view: View,
    private readonly element: Element,
    wishes: Wishes,
  ) {
    this.item = itemOf(element);
    this.own = optionsFor(view, element, { inItem: !!this.item, textChanges: wishes.textChanges });
    if (wishes.textless) this.own = this.own.filter((option) => option.locator.by !== "text");
    const [key] = this.item ? keysOf(this.item) : [];
    this.queue = this.own.map((option) => ({
      ...option,
      cost: option.cost + (this.isLucky(option, key) ? cost.luck : 0),
    }));
    this.queue.sort((a, b) => a.cost - b.cost);
  }

  /** The only Delete button of a list is unique just until there is a second item. */
  private isLucky({ locator, text }: Option, key: string | undefined): boolean {
    if (!key || locator.value.startsWith("#")) return false;
    return !text || !(containing(key)(text) || containing(text)(key));
  }

  best(): void {
    if (this.take(cost.id)) return;
    for (const scope of scopesOf(this.view, this.element)) {
      const within = (option: Option): Option => ({
        ...option,
        locator: { ...option.locator, within: scope.locator },
        cost: option.cost + cost.scoped + scope.cost,
      });
      const options = scope.element === this.element ? [scope.asOption] : this.own.map(within);
      const lucky = this.item && !lineage(scope.element).includes(this.item);
      this.queue.push(
        ...options.map((option) => ({ ...option, cost: option.cost + (lucky ? cost.luck / 2 : 0) })),
      );
      this.queue.sort((a, b) => a.cost - b.cost);
      if (this.take(cost.className)) return;
    }
    if (!this.take(cost.position)) this.byPosition();
  }

  alternatives(): void {
    while (this.found.length < mostLocators && this.take(cost.fleeting));
  }

  /** Keeps the next option that works and is of a new kind, if one costs less than ceiling. */
  private take(ceiling: number): boolean {
    while (this.queue[0] && this.queue[0].cost < ceiling) {
      const option = this.queue.shift() as Option;
      if (this.found.some(({ locator }) => locator.by === option.locator.by)) continue;
      const found = find(this.view, option.locator, 2);
      if (found.length === 1 && found[0] === this.element) {
        this.found.push({ ...option, locator: this.loosened(option) });
        return true;
      }
      if (
        option.locator.by !== "role" &&
        !option.locator.visible &&
        found.some((other) => !isVisible(other))
      ) {
        this.queue.push({
          ...option,
          locator: { ...option.locator, visible: true },
          cost: option.cost + cost.hiddenTwin,
        });
        this.queue.sort((a, b) => a.cost - b.cost);
      }
    }
    return false;
  }

  /** Drops "exact" where it adds nothing. One word, or an item's text, is too easily part of another. */
  private loosened({ locator, text }: Option): Locator {
    if (!locator.exact || this.item || !text?.includes(" ")) return locator;
    const loose = { ...locator, exact: undefined };
    return findsOnly(this.view, loose, this.element) ? loose : locator;
  }

  private byPosition(): void {
    for (const { locator } of this.own.filter((option) => option.cost < cost.fleeting)) {
      const nth = find(this.view, locator).indexOf(this.element);
      if (nth >= 0) {
        this.found.push({ locator: { ...locator, nth }, cost: cost.position });
        return;
      }
    }
  }
}

interface Scope {
  element: Element;
  locator: Locator;
  /** What searching inside it adds. */
  cost: number;
  asOption: Option;
}

/** The ancestors that can be named on their own, nearest first. An item may be its own scope. */
function* scopesOf(view: View, element: Element): Generator<Scope> {
  let left = mostScopes;
  for (const at of lineage(element)) {
    if (at === document.body || left === 0) return;
    const repeated = isItem(at) || (isRepeated(at) && !stableId(at) && !at.matches(controls));
    const option = (repeated && asItem(view, at, element)) || (at !== element && asRegion(view, at));
    if (!option) continue;
    left--;
    yield { element: at, locator: option.locator, cost: option.cost / 4, asOption: option };
  }
}

/** Every item of the same kind as this one, in the whole page. */
export function itemsLike(item: Element): Option {
  const role = roleOf(item);
  if (/^(row|listitem|article)$/.test(role))
    return { locator: { by: "role", value: role }, cost: cost.soleRole };
  const testId = item.getAttribute("data-testid");
  if (testId && !/\d/.test(testId)) return { locator: { by: "testid", value: testId }, cost: cost.soleRole };
  return { locator: { by: "css", value: kindOf(item) }, cost: cost.className };
}

function asItem(view: View, item: Element, target: Element): Option | undefined {
  const kind = itemsLike(item);
  if (kind.locator.by === "css" && !isItem(item) && stableClasses(item).length === 0) return undefined;
  // A wrapper that has only the target's own words says nothing more about it.
  if (item !== target && view.text(item).trim() === view.text(target).trim()) return undefined;
  const works = (locator: Locator) => findsOnly(view, locator, item);
  const having = (has_text: string): Locator => ({ ...kind.locator, has_text });
  const [key, ...otherKeys] = keysOf(item).slice(0, 3);
  if (!key) return undefined;
  let locator = [having(key)].find(works);
  const within = locator ? undefined : listOf(view, item);
  if (within) locator = [{ ...having(key), within }].find(works);
  // "Item 1" is part of "Item 10", but no longer once the text that follows it is added.
  const whole = shorten(squeeze(view.text(item)));
  if (!isFleeting(whole) && !item.querySelector("textarea,[contenteditable]")) otherKeys.push(whole);
  locator ??= otherKeys.map(having).find(works);
  return locator && { locator, cost: kind.cost };
}

/** A locator of the nearest ancestor that can be named. */
export function listOf(view: View, item: Element): Locator | undefined {
  for (const at of lineage(item).slice(1, 6)) {
    const option = at === document.body ? undefined : asRegion(view, at);
    if (option) return option.locator;
  }
  return undefined;
}

function asRegion(view: View, region: Element): Option | undefined {
  if (
    !region.matches(regions) &&
    !region.shadowRoot &&
    !stableId(region) &&
    stableClasses(region).length === 0
  ) {
    return undefined;
  }
  if (region.matches("td,th,tr,li,a,button,label")) return undefined;
  const options = optionsFor(view, region, { inItem: false }).filter(
    ({ locator, cost: price }) =>
      locator.by !== "text" &&
      (price < cost.tag ||
        (price === cost.tag && region.matches("form,table,:not(:defined),:not(div,span,p)"))),
  );
  const plain = options.slice(0, 4).find((option) => findsOnly(view, option.locator, region));
  if (plain) return plain;
  const title = region.querySelector(`${headings},legend,caption`);
  const has_text = title ? shorten(squeeze(view.text(title))) : "";
  const locator: Locator = { by: "css", value: kindOf(region), has_text };
  return has_text && !isFleeting(has_text) && findsOnly(view, locator, region)
    ? { locator, cost: cost.className }
    : undefined;
}

/** A chain of children from the nearest stable id, or from the top of the element's own tree. */
export function pathTo(view: View, element: Element): Locator {
  const steps: string[] = [];
  for (let at: Element | null = element; at; at = at.parentElement) {
    const id = stableId(at) && `#${CSS.escape(stableId(at))}`;
    if (at === document.body || (id && view.select(id).length === 1)) {
      steps.unshift(id || "body");
      break;
    }
    const { index, alone } = placeOf(at);
    steps.unshift(CSS.escape(at.localName) + (alone ? "" : `:nth-of-type(${index})`));
  }
  const root = element.getRootNode();
  const path: Locator = { by: "css", value: steps.join(" > ") };
  if (!(root instanceof ShadowRoot)) return path;
  path.within = pathTo(view, root.host);
  const found = find(view, path);
  return found.length > 1 ? { ...path, nth: found.indexOf(element) } : path;
}

/** The element's place among the siblings with its tag, counted from 1. */
function placeOf(element: Element): { index: number; alone: boolean } {
  let index = 1;
  for (let other = element.previousElementSibling; other; other = other.previousElementSibling) {
    if (other.localName === element.localName) index++;
  }
  return { index, alone: index === 1 && element.matches(":only-of-type") };
}
