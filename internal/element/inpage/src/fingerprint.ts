import {
  attribute,
  cut,
  dialogs,
  headings,
  isInputButton,
  parentOf,
  shownTexts,
  testIdAttributes,
} from "./dom";
import { isItem, isPlainRow, keysOf } from "./item";
import type { Fingerprint } from "./model";
import { nameOf } from "./name";
import { roleOf } from "./role";
import type { View } from "./view";

const longestText = 120;
const piecesOfText = 8;
const nameBudget = 2_000;

/** Takes fingerprints. What neighbours have in common is worked out once, so a whole page is quick. */
export class Fingerprinter {
  private readonly text = remembered((element) =>
    shownTexts(element, piecesOfText)
      .map(({ text }) => text)
      .join(" "),
  );
  private readonly context = remembered((element) => this.ownContext(element) || this.contextAround(element));
  private readonly xpath = remembered((element) => this.above(element, this.xpath) + this.step(element));
  private readonly idXPath = remembered((element) => {
    const id = attribute(element, "id");
    return id && !id.includes("'")
      ? `//*[@id='${id}']`
      : this.above(element, this.idXPath) + this.step(element);
  });
  private readonly places = new Map<Element, number>();

  constructor(private readonly view: View) {}

  of(element: Element): Fingerprint {
    const given = (text: string) => cut(text, longestText) || undefined;
    const own = (name: string) => given(attribute(element, name));
    const classes = attribute(element, "class").split(/\s+/).filter(Boolean).slice(0, 12);
    const box = element.getBoundingClientRect();
    return {
      tag: element.localName,
      type:
        element instanceof HTMLInputElement || element instanceof HTMLButtonElement
          ? element.type
          : undefined,
      role: given(roleOf(element)),
      name: given(this.name(element)),
      id: own("id"),
      field_name: own("name"),
      test_id: testIdAttributes.map(own).find(Boolean),
      classes: classes.length > 0 ? classes : undefined,
      href: own("href"),
      alt: own("alt"),
      title: own("title"),
      placeholder: own("placeholder"),
      text: given(isInputButton(element) ? element.value : this.text(element)),
      near: given(this.near(element)),
      context: given(this.contextAround(element)),
      xpath: this.xpath(element),
      id_xpath: this.idXPath(element),
      box: {
        x: Math.round(box.x + scrollX),
        y: Math.round(box.y + scrollY),
        width: Math.round(box.width),
        height: Math.round(box.height),
      },
    };
  }

  private name(element: Element): string {
    let text = "";
    this.view.limited(nameBudget, () => {
      const name = nameOf(this.view, element);
      if (!name.typed) text = name.text;
    });
    return text;
  }

  /** The text of the nearest neighbours that have any. */
  private near(element: Element): string {
    const own = this.text(element);
    let at = element;
    for (let parent = parentOf(at), levels = 4; parent && levels > 0; parent = parentOf(at), levels--) {
      const beside = [at.previousElementSibling, at.nextElementSibling].map((other) =>
        other ? this.text(other) : "",
      );
      const text =
        parent.childElementCount <= piecesOfText ? this.text(parent).replace(own, "") : beside.join(" ");
      if (text.trim()) return text.replace(/ +/g, " ").trim();
      at = parent;
    }
    return "";
  }

  private contextAround(element: Element): string {
    return this.above(element, this.context);
  }

  private ownContext(element: Element): string {
    if (isItem(element)) return keysOf(element)[0] ?? "";
    if (!element.matches(`${dialogs},form,fieldset,section`)) {
      return isPlainRow(element) ? (keysOf(element)[0] ?? "") : "";
    }
    const title = element.querySelector(`${headings},legend`);
    return this.name(element) || (title ? this.text(title) : "");
  }

  private above(element: Element, read: (element: Element) => string): string {
    const parent = parentOf(element);
    return parent ? read(parent) : "";
  }

  private step(element: Element): string {
    if (!this.places.has(element)) {
      const counts = new Map<string, number>();
      for (let at = element.parentNode?.firstElementChild; at; at = at.nextElementSibling) {
        const place = (counts.get(at.localName) ?? 0) + 1;
        counts.set(at.localName, place);
        this.places.set(at, place);
      }
    }
    return `/${element.localName}[${this.places.get(element) ?? 1}]`;
  }
}

function remembered(compute: (element: Element) => string): (element: Element) => string {
  const known = new Map<Element, string>();
  return (element) => {
    const value = known.get(element) ?? compute(element);
    known.set(element, value);
    return value;
  };
}
