// Judgements of what will be the same the next time that the page is opened.

import { attribute } from "./dom";

const generatedName = [
  /\d{3}|^\d|[-_:]\d+$/, // a counter or a record's id
  /[:«»]|^_r_/, // useId in React, and utility classes with variants
  /^(css|sc|jsx|jss|svelte|emotion|ember|ext-gen|yui|gwt-uid|radix|headlessui|react-aria|ng-tns|_ng)[-_\d]/,
  /[a-z]\d+[a-z]+\d|\d[a-z]+\d+[a-z]/i, // a hash
  /[a-z][A-Z]{2,}[a-z]|[A-Z][a-z][A-Z][a-z]?[A-Z]/, // a hash of letters
  /(^|_)_(?=[a-z-]*[\dA-Z])[\w-]{5,8}$/, // the suffix of a CSS module
];

/** Whether an id, a class or a test id looks made by a program. */
export function looksGenerated(name: string): boolean {
  return name.length > 60 || generatedName.some((pattern) => pattern.test(name));
}

const stateClass =
  /(^|[-_])(active|selected|current|open(ed)?|closed|show(n|ing)?|hidden|visible|hover(ed)?|focus(ed)?|disabled|checked|expanded|collapsed|dragging|loading|odd|even|fade|in|enter|leave|dirty|pristine|touched|(in)?valid)($|[-_])|^(is|has|ng|v)-/i;
const utilityClass =
  /^-?([mp][trblxyse]?|[wh]|d|z|gap|bg|text|font|flex|grid|col|items|justify|align|border|rounded|shadow|min|max|space|overflow|cursor|transition)(-|$)|^(block|inline|relative|absolute|fixed|clearfix)$|[^\w-]/;

/** The classes that say what an element is, and not how it looks or what state it is in. */
export function stableClasses(element: Element): string[] {
  return attribute(element, "class")
    .split(/\s+/)
    .filter((name) => name && !stateClass.test(name) && !utilityClass.test(name) && !looksGenerated(name));
}

export function stableId(element: Element): string {
  const id = attribute(element, "id");
  return looksGenerated(id) ? "" : id;
}

const month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?";
const moment = [
  "\\d{1,2}:\\d\\d(?::\\d\\d)?(?: ?[ap]\\.?m\\b\\.?)?",
  "\\d{1,4}[-/.]\\d\\d?[-/.]\\d{2,4}",
  `\\b${month} \\d{1,4}(?!\\d)(?:, \\d{4})?|\\b\\d\\d?(?:st|nd|rd|th)? ${month}(?: \\d{4}|\\b)`,
  "\\b(?:\\d+|an?|a few) ?[a-z]+ ago\\b|\\bjust now\\b",
].join("|");
const identifier = "#\\d+|\\d{5,}|\\b(?=[a-f-]*\\d)[\\da-f-]{8,}\\b";

const moments = new RegExp(moment, "i");
const fleeting = new RegExp(`${moment}|${identifier}|\\(\\d+\\)`, "i");
const fleetingOrNumber = new RegExp(`${fleeting.source}|\\b\\d[\\d.,]*\\b`, "i");
const filler = /^([a-z]{2}|the|and|ago|for|from)$/i;
const iconGlyphs = /\p{Co}/u;

export function tellsTime(text: string): boolean {
  return moments.test(text);
}

/** Whether a text holds a time, an id or a count in brackets. */
export function isFleeting(text: string): boolean {
  return fleeting.test(text);
}

/**
 * The longest stretch of a text with no time, id, count or icon in it. In an item of a list a plain
 * number stays, since it is often all that tells one item from the next.
 */
export function stablePart(text: string, keepNumbers: boolean): string {
  const parts = text
    .split(keepNumbers ? fleeting : fleetingOrNumber)
    .flatMap((part) => part.split(iconGlyphs));
  if (parts.length === 1) return text;
  const trimmed = parts.map((part) => part.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, ""));
  const longest = trimmed.reduce((best, part) => (part.length > best.length ? part : best));
  return /\p{L}{2}/u.test(longest) && !filler.test(longest) ? longest : "";
}
