// The ways to name one element by what it has itself, each with its cost. None is checked here.

import { attribute, holdsTyping, isInputButton, squeeze, testIdAttributes } from "./dom";
import { labelsOf } from "./find";
import { shorten } from "./item";
import type { Locator } from "./model";
import { nameOf } from "./name";
import { isPresentational, roleOf } from "./role";
import { isFleeting, looksGenerated, stableClasses, stableId, stablePart } from "./stable";
import type { View } from "./view";

/** Cheapest wins. What a person sees comes first, and position last because any new sibling shifts it. */
export const cost = {
  role: 10,
  label: 14,
  placeholder: 20,
  testId: 24,
  alt: 28,
  text: 30,
  soleRole: 34, // a dialog, an alert or a landmark, with no name
  title: 36,
  cellRole: 40,
  id: 50,
  fieldName: 54,
  bareRole: 58,
  attribute: 62,
  className: 70,
  type: 80,
  tag: 90,
  source: 95, // an address may hold an id that does not look like one
  position: 500,
  // What is added to the above.
  scoped: 8,
  partOfText: 5,
  hiddenTwin: 12,
  number: 45,
  luck: 100,
  fleeting: 200,
} as const;

export interface Option {
  locator: Locator;
  cost: number;
  /** The words that it relies on. */
  text?: string;
}

export interface Circumstances {
  inItem: boolean;
  /** The element's text is what a test will check, so it should not also be how the element is found. */
  textChanges?: boolean;
}

const soleRoles =
  /^(alert|alertdialog|dialog|status|log|tooltip|menu|main|navigation|banner|contentinfo|complementary|search|searchbox|tabpanel)$/;
const cellRoles = /^(cell|gridcell|rowheader)$/;
/** Roles whose name is the text of many things together. */
const wordyRoles = /^(row|generic|document)$/;
/** These have no role in ARIA, and only Playwright gives them one. */
const roleless =
  "input:is([type=password],[type=file],[type=color],[type^=date],[type=time],[type=month],[type=week])";
const tellingAttributes = [
  "data-action",
  "data-role",
  "data-name",
  "data-title",
  "for",
  "href",
  "src",
  "type",
];

export function optionsFor(view: View, element: Element, circumstances: Circumstances): Option[] {
  const options = [...wordedOptions(view, element, circumstances), ...markupOptions(element)];
  return options.sort((a, b) => a.cost - b.cost);
}

function wordedOptions(view: View, element: Element, { inItem, textChanges }: Circumstances): Option[] {
  const options: Option[] = [];
  const offer = (base: number, text: string, make: (text: string) => Locator) => {
    if (!text) return;
    const part = shorten(stablePart(text, inItem));
    if (part && part !== text)
      options.push({ locator: make(part), cost: base + cost.partOfText, text: part });
    if (shorten(text) !== text) return;
    const doubt = isFleeting(text) ? cost.fleeting : part === text ? 0 : cost.number;
    options.push({ locator: { ...make(text), exact: true }, cost: base + doubt, text });
  };
  const small = element.getElementsByTagName("*").length <= 30;
  const text = small && isPlainText(element) ? squeeze(view.text(element)) : "";
  const textDoubt = textChanges ? cost.luck : 0;

  const role = roleOf(element);
  if (role && !isPresentational(role) && !wordyRoles.test(role)) {
    const name =
      small || soleRoles.test(role) || element.matches("form,section,fieldset,table,select")
        ? nameOf(view, element)
        : undefined;
    const base = cellRoles.test(role) ? cost.cellRole : element.matches(roleless) ? cost.title : cost.role;
    if (name && !name.typed) {
      offer(base + (name.text === text ? textDoubt : 0), name.text, (name) => ({
        by: "role",
        value: role,
        name,
      }));
    }
    options.push({
      locator: { by: "role", value: role },
      cost: soleRoles.test(role) ? cost.soleRole : cost.bareRole,
    });
  }
  // A label that wraps a select or a textarea has the options or the content in its text.
  const wrapped = element.matches("label select,label textarea") && !element.hasAttribute("aria-label");
  const [label = ""] = wrapped ? [] : labelsOf(view, element);
  offer(cost.label, squeeze(label), (value) => ({ by: "label", value }));
  offer(cost.text + textDoubt, text, (value) => ({ by: "text", value }));
  for (const by of ["placeholder", "alt", "title"] as const) {
    offer(cost[by], attribute(element, by), (value) => ({ by, value }));
  }
  return options;
}

function isPlainText(element: Element): boolean {
  if (isInputButton(element)) return true;
  if (holdsTyping(element) || element.matches("select,html,body,iframe")) return false;
  return !element.querySelector("select,textarea,[contenteditable]");
}

function markupOptions(element: Element): Option[] {
  const options: Option[] = [];
  const css = (value: string, price: number) => options.push({ locator: { by: "css", value }, cost: price });
  const tag = CSS.escape(element.localName);
  for (const name of testIdAttributes) {
    const value = attribute(element, name);
    if (!value) continue;
    const locator: Locator = { by: "testid", value, attribute: name === "data-testid" ? undefined : name };
    options.push({ locator, cost: cost.testId + (looksGenerated(value) ? cost.fleeting : 0) });
  }
  const id = stableId(element);
  if (id) css(`#${CSS.escape(id)}`, cost.id);
  const name = attribute(element, "name");
  if (name && !looksGenerated(name)) {
    css(tag + equals("name", name), cost.fieldName);
    const value = element.matches("[type=radio],[type=checkbox],button") ? attribute(element, "value") : "";
    if (value)
      css(
        tag + equals("name", name) + equals("value", value),
        cost.fieldName + (/\d/.test(value) ? cost.fleeting : 1),
      );
  }
  for (const name of tellingAttributes) {
    const value = attribute(element, name);
    if (
      !/^[^\d?]{2,60}$/.test(value) ||
      value
        .replace(/^\w+:\/\//, "")
        .split("/")
        .some(looksGenerated)
    )
      continue;
    css(
      tag + equals(name, value),
      name === "src" ? cost.source : name === "type" ? cost.type : cost.attribute,
    );
  }
  if (element.hasAttribute("contenteditable")) css("[contenteditable]", cost.attribute);
  const classes = stableClasses(element).map((name) => `.${CSS.escape(name)}`);
  for (const one of classes.slice(0, 3)) css(tag + one, cost.className);
  if (classes.length > 1) css(tag + classes.slice(0, 3).join(""), cost.className + 1);
  css(tag, cost.tag);
  return options;
}

function equals(name: string, value: string): string {
  return `[${name}="${value.replace(/["\\]/g, "\\$&").replace(/[\n\r\f]/g, (c) => `\\${c.charCodeAt(0).toString(16)} `)}"]`;
}
