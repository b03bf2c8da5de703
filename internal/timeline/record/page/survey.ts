// What the page shows, kept up to date by looking again only where it changed.

import {
  dialogs,
  holdsTyping,
  isInputButton,
  isRendered,
  lineage,
  squeeze,
} from "../../../element/inpage/src/dom";
import { knownLists } from "../../../element/inpage/src/item";
import type { View } from "../../../element/inpage/src/view";
import { isField, isToggle, passwords } from "./fields";

/** Something shown: a run of text, a control or a dialog. */
export interface Sight {
  kind: "text" | "heading" | "control" | "field" | "dialog";
  text: string;
  live: boolean;
  disabled?: boolean;
  checked?: boolean;
  value?: string;
}

export interface Difference {
  element: Element;
  before?: Sight;
  now?: Sight;
}

export interface Recount {
  list: Element;
  item: Element;
  count: number;
}

const longestText = 200;
const longestMessage = 400;
/** Beyond this many sights, looking at the whole page again would delay the next click. */
const smallPage = 1_500;

const ignored = new Set(["script", "style", "noscript", "template", "head", "svg", "iframe", "option"]);
const listTags = new Set(["ul", "ol", "tbody"]);
const liveClass =
  /toast|snack|flash|alert|notification|notice|messagelist|error|success|warning|invalid-feedback/i;

interface Context {
  live: boolean;
  /** An ancestor's text already has this element's. */
  quoted: boolean;
}

export class Survey {
  private readonly sights = new Map<Element, Sight>();
  private readonly lists = new Map<Element, { item: Element; count: number }>();
  /** The elements that the update in progress has looked at, or found hidden. */
  private readonly looked = new Set<Element>();
  /** The outermost elements that were hidden when last looked at. */
  readonly hidden = new Set<Element>();

  get isSmall(): boolean {
    return this.sights.size < smallPage;
  }

  /** Takes a field's content as known, because the user gave it. */
  accept(element: Element): void {
    const sight = this.sights.get(element);
    if (sight) this.sights.set(element, { ...sight, ...stateOf(element) });
  }

  /** Looks again under the roots, but not under what is skipped. */
  update(view: View, roots: Iterable<Element>, skipped: Set<Element>): Difference[] {
    const found = new Map<Element, Sight>();
    const outermost = this.outermost(roots);
    for (const root of outermost) {
      const above = lineage(root).slice(1);
      if (above.some((at) => skipped.has(at) || ignored.has(at.localName) || holdsTyping(at))) continue;
      const live = above.some((at) => isLive(view, at));
      this.look(view, root, { live, quoted: false }, found, skipped);
    }
    const differences: Difference[] = [];
    for (const [element, before] of this.sights) {
      if (found.has(element)) continue;
      if (element.isConnected && !this.looked.has(element)) {
        // A field's value and a checkbox's state change without a mutation.
        if (before.kind === "field") found.set(element, { ...before, ...stateOf(element) });
        continue;
      }
      this.sights.delete(element);
      differences.push({ element, before });
    }
    for (const [element, now] of found) {
      const before = this.sights.get(element);
      this.sights.set(element, now);
      if (!before || !same(before, now)) differences.push({ element, before, now });
    }
    for (const element of this.hidden) if (!element.isConnected) this.hidden.delete(element);
    this.looked.clear();
    return differences;
  }

  /** A change inside a run of text is a change of the whole run. */
  private outermost(roots: Iterable<Element>): Element[] {
    const widened = new Set<Element>();
    for (const root of roots) {
      if (!root.isConnected) continue;
      widened.add(lineage(root).findLast((at) => this.sights.get(at)?.text) ?? root);
    }
    return [...widened].filter((root) => !lineage(root).some((at) => at !== root && widened.has(at)));
  }

  private look(
    view: View,
    element: Element,
    around: Context,
    found: Map<Element, Sight>,
    skipped: Set<Element>,
  ) {
    if (ignored.has(element.localName) || skipped.has(element)) return;
    if (this.sights.has(element)) this.looked.add(element);
    if (element instanceof HTMLInputElement && element.type === "password") passwords.add(element);
    if (!isRendered(element)) {
      if (!this.hidden.has(element)) for (const inside of view.select("*", element)) this.looked.add(inside);
      this.hidden.add(element);
      return;
    }
    this.hidden.delete(element);
    const live = around.live || isLive(view, element);
    const sight = sightOf(view, element, live, around.quoted);
    if (sight) found.set(element, sight);
    if (sight?.kind === "field" || holdsTyping(element)) return;
    if (!this.lists.has(element) && isList(element)) this.count(element);
    const context = { live, quoted: around.quoted || !!sight?.text };
    for (const parent of element.shadowRoot ? [element.shadowRoot, element] : [element]) {
      for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
        this.look(view, child, context, found, skipped);
      }
    }
  }

  /** The lists, among these containers, that have gained or lost items. */
  recount(containers: Iterable<Element>): Recount[] {
    const recounts: Recount[] = [];
    for (const list of containers) {
      const before = this.lists.get(list);
      const now = before && list.isConnected && this.count(list);
      if (!now || now.count === before.count) continue;
      knownLists.add(list);
      recounts.push({ list, ...now });
    }
    for (const list of this.lists.keys()) if (!list.isConnected) this.lists.delete(list);
    return recounts;
  }

  private count(list: Element): { item: Element; count: number } {
    const known = this.lists.get(list)?.item;
    const model = known && known !== list ? known : (list.firstElementChild ?? list);
    const items = [...list.children].filter(
      (child) => child.localName === model.localName && isRendered(child),
    );
    const counted = { item: items[0] ?? model, count: items.length };
    this.lists.set(list, counted);
    return counted;
  }
}

function isList(element: Element): boolean {
  if (listTags.has(element.localName)) return true;
  const first = element.firstElementChild;
  const second = first?.nextElementSibling;
  if (!first?.firstElementChild || second?.localName !== first.localName || element.localName === "tr")
    return false;
  return !!first.classList[0] && first.classList[0] === second.classList[0];
}

function isLive(view: View, element: Element): boolean {
  if (!element.hasAttributes()) return element.localName === "output";
  const says =
    element.matches("[role=alert],[role=status],[aria-live=polite],[aria-live=assertive],output") ||
    liveClass.test(element.getAttribute("class") ?? "");
  return says && element !== document.body && squeeze(view.text(element)).length <= longestMessage;
}

function sightOf(view: View, element: Element, live: boolean, quoted: boolean): Sight | undefined {
  const tag = element.localName;
  if (tag === "select" || isField(element) || isToggle(element)) {
    return { kind: "field", text: "", live: false, ...stateOf(element) };
  }
  const role = element.getAttribute("role");
  if ((tag === "dialog" || role) && element.matches(dialogs))
    return { kind: "dialog", text: "", live: false };
  if (holdsTyping(element) || tag === "body") return undefined;
  const isButton = tag === "button" || role === "button" || isInputButton(element);
  const isHeading = /^h[1-6]$/.test(tag) || role === "heading";
  if (!isButton && !isHeading && (quoted || !hasOwnText(element))) return undefined;
  if (element.firstElementChild && element.querySelector("select,textarea,[contenteditable]"))
    return undefined;
  const text = squeeze(view.text(element));
  if (text.length > (live ? longestMessage : longestText)) return undefined;
  if (isButton) return { kind: "control", text, live: false, ...stateOf(element) };
  return text ? { kind: isHeading ? "heading" : "text", text, live } : undefined;
}

function hasOwnText(element: Element): boolean {
  for (let node = element.firstChild; node; node = node.nextSibling) {
    if (node instanceof Text && /\S/.test(node.data)) return true;
  }
  return false;
}

function stateOf(element: Element): Pick<Sight, "disabled" | "checked" | "value"> {
  return {
    disabled: element.matches(":disabled,[aria-disabled=true]"),
    checked: isToggle(element) ? element.checked : undefined,
    value: isField(element) ? element.value : undefined,
  };
}

function same(a: Sight, b: Sight): boolean {
  return a.text === b.text && a.disabled === b.disabled && a.checked === b.checked && a.value === b.value;
}
