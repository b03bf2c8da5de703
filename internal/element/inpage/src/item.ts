// Items: the rows, entries and cards that a page repeats.

import { closest, contains, dialogs, headings, lineage, shownTexts } from "./dom";
import { stableClasses, stablePart } from "./stable";

const declaredItems = "tbody>tr,li,article,[role=row],[role=listitem],[role=article],[data-id],[data-key]";
const buttons = "button,[role=button]";

/** Containers that were seen to hold several like items, though a filter may since have left one. */
export const knownLists = new WeakSet<Element>();

/** What an element has in common with the other items of its list, as a CSS selector. */
export function kindOf(element: Element): string {
  const [first] = stableClasses(element);
  return CSS.escape(element.localName) + (first ? `.${CSS.escape(first)}` : "");
}

/** The neighbours of the same kind and build. */
function likeNeighbours(element: Element): Element[] {
  return [element.previousElementSibling, element.nextElementSibling].filter(
    (other): other is Element =>
      other?.localName === element.localName &&
      other.firstElementChild?.localName === element.firstElementChild?.localName &&
      kindOf(other) === kindOf(element),
  );
}

export const isRepeated = (element: Element): boolean => likeNeighbours(element).length > 0;

/** A row that no tag declares is known by a button that its neighbour repeats. A form's fields have none. */
export function isPlainRow(element: Element): boolean {
  if (element.childElementCount < 2) return false;
  const lastButton = (row: Element) => [...row.querySelectorAll(buttons)].at(-1)?.textContent?.trim();
  const neighbours = likeNeighbours(element);
  const own = neighbours.length > 0 ? lastButton(element) : undefined;
  return own !== undefined && neighbours.some((other) => lastButton(other) === own);
}

export function isItem(element: Element): boolean {
  return element.matches(declaredItems) || (!!element.parentElement && knownLists.has(element.parentElement));
}

/** The item that an element is, or is in. A dialog belongs to none. */
export function itemOf(element: Element): Element | undefined {
  const found = lineage(element).find((at) => isItem(at) || at.matches(dialogs));
  return found && isItem(found) ? found : undefined;
}

/** The texts that may tell an item from the others, likeliest first. */
export function keysOf(item: Element): string[] {
  const rank = ({ text, holder }: { text: string; holder: Element }) => {
    const inside = (selector: string) => {
      const found = closest(holder, selector);
      return found !== undefined && found !== item && contains(item, found);
    };
    if (inside(buttons)) return 4;
    if (!/\p{L}{2}/u.test(text)) return 3;
    if (stablePart(text, true) !== text) return 2;
    return inside(`${headings},th`) ? 0 : 1;
  };
  const texts = shownTexts(item, 8).sort((a, b) => rank(a) - rank(b));
  return [...new Set(texts.map(({ text }) => shorten(stablePart(text, true))).filter(Boolean))];
}

const longestText = 80;

/** The start of a long text, up to the end of a word. */
export function shorten(text: string): string {
  if (text.length <= longestText) return text;
  return text.slice(0, longestText - 20).replace(/\s\S*$|[\ud800-\udbff]$/, "");
}
