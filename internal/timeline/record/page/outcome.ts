// Picks, from all that differs in a page, the few changes that a person would call the outcome.

import { closest, isVisible } from "../../../element/inpage/src/dom";
import { containing, find } from "../../../element/inpage/src/find";
import { Fingerprinter } from "../../../element/inpage/src/fingerprint";
import { itemOf, keysOf, shorten } from "../../../element/inpage/src/item";
import { itemsLike, locate, pathTo } from "../../../element/inpage/src/locate";
import type { Locator } from "../../../element/inpage/src/model";
import { roleOf } from "../../../element/inpage/src/role";
import { isFleeting, stablePart, tellsTime } from "../../../element/inpage/src/stable";
import type { View } from "../../../element/inpage/src/view";
import { isSecret } from "./fields";
import type { Difference, Recount, Sight } from "./survey";
import type { Change } from "./wire";

/** The kinds of news, weightiest first, with how many of each are told at once. */
const quotas = {
  message: 3,
  dialog: 1,
  echo: 2, // text that repeats what was typed
  heading: 2,
  rewritten: 3,
  gone: 2,
  state: 2,
  value: 2,
  text: 2,
  control: 1,
};
type News = keyof typeof quotas;

const mostChanges = 8;
const mostCounts = 2;
/** How many candidates of one kind are tried, so that a page of look-alikes costs no more than another. */
const mostTries = 6;
const longestValue = 200;

const busyText = /^(loading|saving|sending|submitting|processing|please wait)\b.{0,20}$/i;
const busyElements = "[aria-busy=true],[role=progressbar]";

export class Outcomes {
  /** What the user typed lately, secrets aside. */
  private typed: string[] = [];
  private readonly keys = new WeakMap<Element, number>();
  private lastKey = 0;
  /** By path: in which action's time a text last changed its numbers, and whether it is known to be restless. */
  private readonly ticks = new Map<string, { turn: number; restless: boolean }>();
  private turn = 0;

  /** Marks the start of an action. */
  nextTurn(): void {
    this.turn++;
  }

  remember(typed: string): void {
    if (typed.trim().length < 2 || typed.length > longestValue) return;
    this.typed = [typed, ...this.typed.filter((earlier) => !typed.startsWith(earlier))].slice(0, 5);
  }

  /** In a new document everything has appeared, so only its headings and messages are news. */
  choose(view: View, differences: Difference[], recounts: Recount[], isNew: boolean): Change[] {
    const sorted = this.sort(withoutRedraws(differences));
    if (isNew && (sorted.has("heading") || sorted.has("message"))) sorted.delete("text");
    if (isNew) sorted.delete("control");
    const fingerprinter = new Fingerprinter(view);
    const changes: Change[] = [];
    for (const [news, quota] of Object.entries(quotas) as [News, number][]) {
      const room = Math.min(mostChanges, changes.length + quota);
      for (const difference of (sorted.get(news) ?? []).slice(0, mostTries)) {
        if (changes.length >= room) break;
        if ((news === "text" || news === "control") && isDetail(difference)) continue;
        const change = difference.now ? this.shown(view, difference) : this.gone(view, difference);
        if (!change || (news !== "message" && isByPosition(change))) continue;
        if (difference.now) change.target.fingerprint = fingerprinter.of(difference.element);
        changes.push(change);
      }
    }
    return [
      ...changes,
      ...recounts.slice(0, mostCounts).flatMap((recount) => this.counted(view, recount) ?? []),
    ];
  }

  private sort(differences: Difference[]): Map<News, Difference[]> {
    const echoes = this.typed.map(containing);
    const sorted = new Map<News, Difference[]>();
    const doubtful: [News, Difference][] = [];
    const add = (news: News, difference: Difference) => {
      if (!sorted.get(news)?.push(difference)) sorted.set(news, [difference]);
    };
    for (const difference of differences) {
      const news = newsOf(difference, echoes);
      if (!news || (sorted.get(news)?.length ?? 0) >= mostTries) continue;
      const { text } = (difference.now ?? difference.before) as Sight;
      if (text && (isFleeting(text) || !/\p{L}{2}/u.test(text))) doubtful.push([news, difference]);
      else add(news, difference);
    }
    for (const [news, difference] of doubtful) add(news, difference);
    return sorted;
  }

  private shown(view: View, { element, before, now }: Difference): Change | undefined {
    if (!now || !isVisible(element) || closest(element, busyElements)) return undefined;
    const change = (kind: Change["kind"], more: Partial<Change>): Change => ({
      key: this.keyOf(element),
      kind,
      target: { locators: locate(view, element, { one: true, textChanges: kind === "text" }) },
      live: now.live || undefined,
      ...more,
    });
    const clock = tellsTime(now.text) && !now.live ? true : undefined;
    if (!before)
      return change("appeared", { text: now.text, restless: clock && !stablePart(now.text, false) });
    if (before.text !== now.text) {
      const tick = this.tick(view, element, before.text, now.text);
      if (tick === "known") return undefined;
      return change("text", { text: now.text, before: before.text, restless: tick === "found" || undefined });
    }
    if (before.checked !== now.checked)
      return change("state", { text: now.checked ? "checked" : "unchecked" });
    if (before.disabled !== now.disabled)
      return change("state", { text: now.disabled ? "disabled" : "enabled" });
    if (isSecret(element) || (now.value ?? "").length > longestValue) return undefined;
    return change("value", { text: now.value });
  }

  /** Notices a text that changes by itself: a time, or numbers that change twice for one action. */
  private tick(view: View, element: Element, before: string, now: string): "found" | "known" | undefined {
    const isClock =
      tellsTime(before) && tellsTime(now) && stablePart(before, false) === stablePart(now, false);
    if (!isClock && before.replace(/\d+/g, "") !== now.replace(/\d+/g, "")) return undefined;
    const path = pathTo(view, element).value;
    const last = this.ticks.get(path);
    // This frame does not see the actions in another.
    const seesActions = window === top && !(document.activeElement instanceof HTMLIFrameElement);
    const restless = isClock || !!last?.restless || (seesActions && last?.turn === this.turn);
    this.ticks.set(path, { turn: this.turn, restless });
    return last?.restless ? "known" : restless ? "found" : undefined;
  }

  private gone(view: View, { element, before }: Difference): Change | undefined {
    if (!before) return undefined;
    const part = shorten(stablePart(before.text, true));
    if (before.kind !== "dialog" && !part) return undefined;
    const locator: Locator =
      before.kind === "dialog"
        ? { by: "role", value: roleOf(element) }
        : { by: "text", value: part, exact: part === before.text || undefined };
    const left = find(view, locator, 20);
    if (left.length === 20 || left.some(isVisible)) return undefined;
    if (left.length > 1) locator.visible = true;
    return { key: this.keyOf(element), kind: "vanished", target: { locators: [locator] }, text: before.text };
  }

  private counted(view: View, { list, item, count }: Recount): Change | undefined {
    if (item === list) return undefined;
    const [within] = locate(view, list, { one: true, textless: true });
    const every: Locator = { ...itemsLike(item).locator, within };
    const locator = [every, { ...every, visible: true }].find((one) => find(view, one).length === count);
    return locator && { key: this.keyOf(list), kind: "count", target: { locators: [locator] }, count };
  }

  private keyOf(element: Element): number {
    if (!this.keys.has(element)) this.keys.set(element, ++this.lastKey);
    return this.keys.get(element) as number;
  }
}

function newsOf({ before, now }: Difference, echoes: ((text: string) => boolean)[]): News | undefined {
  const sight = (now ?? before) as Sight;
  if (busyText.test(sight.text)) return undefined;
  if (sight.kind === "dialog") return "dialog";
  // A message goes away by itself, and a button with the thing that it was part of.
  if (!now) return sight.live || sight.kind === "field" || sight.kind === "control" ? undefined : "gone";
  if (before?.text === now.text) return before.value === now.value ? "state" : "value";
  if (now.live) return /[\p{L}\p{N}]/u.test(now.text) ? "message" : undefined;
  if (before) return "rewritten";
  if (echoes.some((echo) => echo(now.text))) return "echo";
  return now.kind === "field" ? "control" : now.kind;
}

/**
 * Leaves out what was only drawn again: an element that gave way to another with the same text. Of several
 * such it cannot be told which is the new one.
 */
function withoutRedraws(differences: Difference[]): Difference[] {
  const identity = (sight: Sight) => `${sight.kind} ${sight.text}`;
  const came = new Set<string>();
  const went = new Set<string>();
  for (const { before, now } of differences) {
    if (before?.text === now?.text) continue;
    if (before) went.add(identity(before));
    if (now) came.add(identity(now));
  }
  return differences.filter(({ before, now }) => {
    if (before && now) return true;
    return now ? now.live || !went.has(identity(now)) : !came.has(identity(before as Sight));
  });
}

/** A new item is told by its name, and not by its buttons and badges too. */
function isDetail({ element, now }: Difference): boolean {
  const item = itemOf(element);
  const key = item && keysOf(item)[0];
  return !!key && !now?.text.includes(key);
}

/** What has no name of its own is not worth a check that any new sibling would break. */
function isByPosition({ target }: Change): boolean {
  return target.locators.some(
    (locator) => locator.nth !== undefined || locator.value.includes(":nth-of-type("),
  );
}
