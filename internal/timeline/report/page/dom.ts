// Every string reaches the page as a text node or an attribute's value, and never as markup.

import type { Row } from "./model";

export type Child = Node | string | false | undefined | 0;

/** Makes an element. Its classes follow the tag, as in "span.badge.failed". */
export function el(selector: string, ...children: Child[]): HTMLElement {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  for (const child of children) if (child) element.append(child);
  return element;
}

export function set<T extends HTMLElement>(element: T, attributes: Record<string, string>): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function button(selector: string, onClick: () => void, ...children: Child[]): HTMLElement {
  const element = set(el(`button${selector}`, ...children), { type: "button" });
  element.addEventListener("click", onClick);
  return element;
}

export function addressOf(row: Row, event?: number): string {
  return `#${encodeURIComponent(row.id)}${event === undefined ? "" : `/${event}`}`;
}

export function link(selector: string, address: string, ...children: Child[]): HTMLElement {
  return set(el(`a${selector}`, ...children), { href: address });
}

const marks = new Map(Object.entries({ passed: "✓", failed: "✕", crashed: "!", flaky: "↻", skipped: "–" }));

/** A status has a shape as well as a colour. */
export function mark(status: string): HTMLElement {
  return set(el("span.mark", marks.get(status) ?? "•"), {
    "data-status": status,
    role: "img",
    "aria-label": status,
  });
}

export const badge = (status: string) => set(el("span.badge", status), { "data-status": status });

export function card(title: string, note: string, ...children: Child[]): HTMLElement {
  return el("section.card", el("header", el("h3", title), note && el("p.quiet", note)), ...children);
}

export function duration(ms: number): string {
  if (ms >= 60_000) return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
  if (ms >= 1000) return `${(ms / 1000).toFixed(ms >= 10_000 ? 1 : 2)} s`;
  return `${ms >= 10 ? Math.round(ms) : Number(ms.toFixed(1))} ms`;
}

export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function place(element: HTMLElement, start: number, length: number, whole: number): HTMLElement {
  element.style.left = `${(100 * start) / (whole || 1)}%`;
  element.style.width = `${(100 * length) / (whole || 1)}%`;
  return element;
}

/** Marks round times along a span. */
export function axis(whole: number, scale = 1): HTMLElement {
  const visible = Math.max(whole / scale, 1);
  const magnitude = 10 ** Math.floor(Math.log10(visible / 6));
  const step = magnitude * ([1, 2, 5].find((factor) => visible / (factor * magnitude) <= 7) ?? 10);
  const ticks = set(el(".axis"), { "aria-hidden": "true" });
  for (let at = 0; at < whole - visible / 20; at += step)
    ticks.append(place(el("span", duration(at)), at, 0, whole));
  return ticks;
}

/** Lists a page of items at a time, since a browser lays out thousands slowly. It starts with `least`. */
export function paged<T>(items: T[], size: number, render: (item: T) => HTMLElement, least = 0): HTMLElement {
  const list = el("ul.rows");
  let shown = 0;
  const show = (until: number) => {
    for (const item of items.slice(shown, until)) list.append(el("li", render(item)));
    shown = Math.min(until, items.length);
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    more.hidden = shown === items.length;
  };
  const more = button(".more", () => {
    const next = shown;
    show(shown + size);
    list.children[next]?.querySelector<HTMLElement>("a, summary")?.focus();
  });
  show(Math.max(size, least));
  return el("", list, more);
}

/** Buttons of which any may be on. With none on, everything is shown. */
export function toggles(
  label: string,
  totals: Map<string, number>,
  chosen: Set<string>,
  changed: () => void,
) {
  const group = set(el(".toggles"), { role: "group", "aria-label": label });
  for (const [name, total] of totals) {
    const flip = () => {
      if (!chosen.delete(name)) chosen.add(name);
      toggle.ariaPressed = String(chosen.has(name));
      changed();
    };
    const toggle = button(".toggle", flip, `${name} `, el("b", total.toLocaleString("en")));
    group.append(set(toggle, { "data-status": name, "data-kind": name, "aria-pressed": "false" }));
  }
  return group;
}

export function searchBox(label: string, changed: (words: string[]) => void): HTMLElement {
  const input = set(el("input") as HTMLInputElement, {
    type: "search",
    placeholder: label,
    "aria-label": label,
  });
  input.addEventListener("input", () => changed(input.value.toLowerCase().split(/\s+/).filter(Boolean)));
  return input;
}
