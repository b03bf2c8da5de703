// The rules of a page's style sheets that show one element while the pointer is over another.

import type { Root } from "../../../element/inpage/src/dom";

const reveals: Record<string, (value: string) => boolean> = {
  display: (value) => value !== "none",
  visibility: (value) => value === "visible",
  opacity: (value) => value === "1",
  "pointer-events": (value) => value !== "none",
  "max-height": (value) => Number.parseFloat(value) !== 0,
  height: (value) => value === "auto",
  left: (value) => /^(auto|0px|100%)$/.test(value),
};

const known = new WeakMap<CSSStyleSheet, { length: number; selectors: string[] }>();

/** One selector for all that hovering shows just now, and whether every sheet could be read. */
export function hoverSelector(root: Root): { selector: string; complete: boolean } {
  const selectors: string[] = [];
  let complete = true;
  for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) {
    try {
      const rules = sheet.cssRules;
      if (known.get(sheet)?.length !== rules.length) {
        known.set(sheet, { length: rules.length, selectors: [...selectorsIn(rules, "")] });
      }
      selectors.push(...(known.get(sheet)?.selectors ?? []));
    } catch {
      complete = false; // a sheet from another origin
    }
  }
  // :is() skips a selector that it cannot use, such as one for a pseudo-element.
  return { selector: `:is(${selectors.join()})`, complete };
}

function* selectorsIn(rules: CSSRuleList, parent: string): Generator<string> {
  for (const rule of rules) {
    if (rule instanceof CSSImportRule && rule.styleSheet) yield* selectorsIn(rule.styleSheet.cssRules, "");
    const own = rule instanceof CSSStyleRule ? rule.selectorText.replaceAll("&", `:is(${parent})`) : parent;
    if (own.includes(":hover") && "style" in rule && revealsSomething(rule.style as CSSStyleDeclaration)) {
      yield* own.split(/,(?![^(]*\))/).filter((selector) => /(?<!\\):hover\S*\s+\S/.test(selector.trim()));
    }
    if ("cssRules" in rule) yield* selectorsIn(rule.cssRules as CSSRuleList, own);
  }
}

function revealsSomething(style: CSSStyleDeclaration): boolean {
  return Object.entries(reveals).some(([property, shows]) => {
    const value = style.getPropertyValue(property);
    return value !== "" && shows(value);
  });
}
