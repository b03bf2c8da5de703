// What Go can call. See inpage.go.

import { controls, isVisible } from "./dom";
import { find as findIn } from "./find";
import { Fingerprinter } from "./fingerprint";
import type { Fingerprint, Locator } from "./model";
import { cost, optionsFor } from "./options";
import { View } from "./view";

export { targetOf } from "./target";

export function candidates(): Element[] {
  const marked = `${controls},img,svg,canvas,iframe,label,[role],[contenteditable],[tabindex],[onclick],[draggable=true],[data-testid]`;
  const hasText = (element: Element) =>
    [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== "");
  return new View()
    .select("*")
    .filter((element) => (element.matches(marked) || hasText(element)) && isVisible(element));
}

export function fingerprints(elements: Element[]): Fingerprint[] {
  const fingerprinter = new Fingerprinter(new View());
  return elements.map((element) => fingerprinter.of(element));
}

export function ownLocators(element: Element): { locator: Locator; cost: number }[] {
  const options = optionsFor(new View(), element, { inItem: false });
  return options
    .filter((option) => option.cost < cost.fleeting)
    .map(({ locator, cost }) => ({ locator, cost }));
}

export function find(locator: Locator): Element[] {
  return findIn(new View(), locator);
}
