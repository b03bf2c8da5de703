// A hover is an action only if it showed something, and the user then used that or stopped to read it.

import {
  closest,
  contains,
  controls,
  dialogs,
  isVisible,
  lineage,
  parentOf,
  type Root,
  shownTexts,
} from "../../../element/inpage/src/dom";
import { targetOf } from "../../../element/inpage/src/target";
import { hoverSelector } from "./hoverrules";
import type { Watcher } from "./watcher";
import { after, draft, report } from "./wire";

/** A script that answers a hover does so at once, or after a delay of its own. */
const promptMs = 50;
const delayedMs = 900;
/** For this long after an action, what appears late is the action's doing. */
const aftermathMs = 800;
const readingMs = 700;
const nearPx = 40;
const trailLength = 30;

interface Visit {
  element: Element;
  time: number;
}

export class Hovers {
  /** Where the pointer has been since the last action, the latest last. */
  private trail: Visit[] = [];
  /** What a script showed, with the visit that it answered. */
  private readonly shown = new Map<Element, Visit>();
  /** What an earlier Hover action showed, and is still shown. */
  private readonly recorded = new Set<Element>();
  private lastRecorded?: Visit;
  private place = "";
  private timer = 0;

  constructor(private readonly watcher: Watcher) {
    watcher.onMutation = (records) => this.mutated(records);
    watcher.hoverShown = () => this.passing();
  }

  over(event: PointerEvent, element: Element): void {
    const place = `${event.screenX} ${event.screenY}`;
    // The page also moves under a pointer that is at rest.
    if (place === this.place || event.buttons !== 0) return;
    this.place = place;
    // What this visit shows can be told only if it is known what was hidden.
    if (this.watcher.survey.isSmall) this.watcher.flush();
    const visit = { element, time: Date.now() };
    this.trail = [...this.trail.slice(-trailLength), visit];
    for (const known of [this.shown, this.recorded]) {
      for (const shown of known.keys()) if (!isVisible(shown)) known.delete(shown);
    }
    if (this.watcher.isSettled && !hoverSelector(document).complete)
      this.attribute(this.watcher.survey.hidden, visit);
    clearTimeout(this.timer);
    this.timer = after(readingMs, () => this.linger(visit));
  }

  moved(event: PointerEvent): void {
    this.place = `${event.screenX} ${event.screenY}`;
  }

  /** Records the hovers without which an element could not be used, outermost first. */
  leadTo(element: Element): void {
    clearTimeout(this.timer);
    for (const at of lineage(element).reverse()) {
      if (this.recorded.has(at)) continue;
      const byStyle = at.matches(hoverSelector(at.getRootNode() as Root).selector);
      const visit = this.shown.get(at) ?? (byStyle ? this.visitThatShowed(at) : undefined);
      if (visit?.element.isConnected) this.record(visit, at);
    }
    this.trail = [];
    this.shown.clear();
  }

  /** What is shown by hovers that are not actions, at least so far. */
  private passing(): Element[] {
    const byStyle = document.querySelectorAll(hoverSelector(document).selector);
    return [...byStyle, ...this.shown.keys()].filter((element) => !this.recorded.has(element));
  }

  private mutated(records: MutationRecord[]): void {
    const visit = this.trail.at(-1);
    if (!visit || records.length > 100) return;
    const now = Date.now();
    const idle = now - this.watcher.actedAt > aftermathMs;
    const candidates = new Set<Element>();
    if (now - visit.time > delayedMs || this.watcher.actedAt > visit.time) return;
    for (const { type, target, addedNodes } of records) {
      for (const node of addedNodes) if (node instanceof Element) candidates.add(node);
      if (type !== "attributes") continue;
      for (const hidden of this.watcher.survey.hidden) if (target.contains(hidden)) candidates.add(hidden);
    }
    const prompt = now - visit.time <= promptMs;
    this.attribute(
      [...candidates].filter((element) => prompt || idle || element.matches("[role=tooltip]")),
      visit,
    );
    if (this.shown.size === 0) return;
    clearTimeout(this.timer);
    this.timer = after(readingMs, () => this.linger(visit));
  }

  private attribute(candidates: Iterable<Element>, visit: Visit): void {
    for (const element of candidates) {
      if (this.shown.has(element) || this.recorded.has(element) || contains(element, visit.element)) continue;
      // A portal's wrapper has no area of its own.
      const body = [element, element.firstElementChild].find((part) => part && isVisible(part));
      if (body && isBeside(body, visit.element) && !body.matches(`${dialogs},[role=alert],[role=status]`)) {
        this.shown.set(element, visit);
      }
    }
  }

  /** The pointer has rested, so a tooltip that it brought up is being read. */
  private linger(visit: Visit): void {
    if (this.trail.at(-1) !== visit || !visit.element.matches(":hover")) return;
    for (const element of this.passing()) {
      const words = shownTexts(element, 4).some(({ text }) => /\p{L}{2}/u.test(text));
      if (!words || contains(element, visit.element)) continue;
      this.record(visit, element);
      this.watcher.revisit(element);
    }
  }

  /** The last thing that the pointer was on, next to what a style shows, before it went there. */
  private visitThatShowed(shown: Element): Visit | undefined {
    const outside = this.trail.filter((visit) => !contains(shown, visit.element));
    for (const host of lineage(shown).slice(1, 4)) {
      if (host === document.body) break;
      const visits = outside.filter((visit) => contains(host, visit.element) && isVisible(visit.element));
      const visit = visits.findLast(({ element }) => !contains(element, shown)) ?? visits.at(-1);
      if (visit) return visit;
    }
    const host = parentOf(shown);
    return host ? { element: host, time: Date.now() - 1 } : undefined;
  }

  private record(visit: Visit, shown: Element): void {
    this.recorded.add(shown);
    if (this.lastRecorded === visit) return;
    this.lastRecorded = visit;
    const inner = closest(visit.element, "svg") ?? visit.element;
    report(draft({ kind: "hover", target: targetOf(closest(inner, controls) ?? inner) }, visit.time));
  }
}

function isBeside(shown: Element, trigger: Element): boolean {
  const a = shown.getBoundingClientRect();
  const b = trigger.getBoundingClientRect();
  if (a.width * a.height > (innerWidth * innerHeight) / 2) return false;
  const gap = Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom);
  const row = trigger.closest("tr,li");
  return gap <= nearPx || !!row?.contains(shown) || shown.matches("[role=tooltip],[role=menu]");
}
